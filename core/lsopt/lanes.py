"""Explicit SIMD for the few plugins that need it, such as networks.

A *vector* holds `width()` consecutive array elements: 16 on the CPU and on a GPU, and one in debug
mode, where the definitions below run as they stand. Vectors have the arithmetic and comparison
operators, and a plain number beside a vector takes the vector's type. State arrays are padded to whole
vectors, so a loop `for i in range(0, n, width())` may run past `n`; `inside` masks those lanes.
"""

import math
from typing import Any

import numpy as np

PADDING = 16
"""State arrays are padded to a multiple of this, the widest `width()`."""


def padded(length: int) -> int:
    """Round a length up to whole vectors.

    Args:
        length: A number of entries.

    Returns:
        The next multiple of PADDING.

    Example:
        >>> padded(20)
        32
    """
    return -(-length // PADDING) * PADDING


def width() -> int:
    """How many entries a vector holds.

    Returns:
        16 in compiled code, and 1 in plain Python.

    Example:
        >>> list(range(0, 3, width()))
        [0, 1, 2]
    """
    return 1


def load(array: Any, i: int) -> Any:
    """Read a vector.

    Args:
        array: A state array.
        i: The index of the first lane.

    Returns:
        The vector that starts at `array[i]`.

    Example:
        >>> load([5, 6], 1)
        6
    """
    return array[i]


def store(array: Any, i: int, vector: Any) -> None:
    """Write a vector.

    Args:
        array: A state array.
        i: The index of the first lane.
        vector: What to write from `array[i]` on.

    Example:
        `lanes.store(s.doubled, i, 2 * lanes.load(p.gains, i))`
    """
    array[i] = vector


def spread(number: Any) -> Any:
    """Make a vector of a number.

    Args:
        number: It gives the vector its type.

    Returns:
        A vector with `number` in every lane.

    Example:
        `sums = lanes.spread(np.float32(0))`
    """
    return number


def inside(i: int, n: int) -> Any:
    """Tell real entries from padding.

    Args:
        i: The index of the first lane.
        n: The number of real entries.

    Returns:
        The mask of the lanes whose index is below `n`.

    Example:
        >>> inside(2, 3), inside(3, 3)
        (True, False)
    """
    return i < n


def where(mask: Any, yes: Any, no: Any) -> Any:
    """Choose lane by lane.

    Args:
        mask: The result of a comparison of vectors.
        yes: A vector or a number, for the true lanes.
        no: The same, for the others.

    Returns:
        The vector of the choices.

    Example:
        >>> where(inside(3, 3), 7, 0)
        0
    """
    return yes if mask else no


def real(vector: Any) -> Any:
    """Convert a vector.

    Args:
        vector: Integers or floats.

    Returns:
        The same numbers as float32.

    Example:
        >>> real(3)
        np.float32(3.0)
    """
    return np.float32(vector)


def total(vector: Any) -> Any:
    """Add the lanes up. It is slow, so sum vectors in the loop and call this once after it.

    Args:
        vector: A vector.

    Returns:
        One number.

    Example:
        `mean = lanes.total(sums) / p.n`
    """
    return vector


def totals(array: Any, i: int, count: int) -> Any:
    """Take the `total` of several vectors at once.

    Args:
        array: A float32 array that holds them end to end.
        i: Where the first one starts.
        count: How many there are.

    Returns:
        A vector whose lane k is the total of the k-th, or zero from `count` on.

    Example:
        `lanes.store(s.means, 0, lanes.totals(s.sums, 0, 1) / np.float32(n))`
    """
    return array[i]


def running_total(vector: Any) -> Any:
    """Accumulate along the lanes.

    Args:
        vector: A float32 vector.

    Returns:
        Each lane plus all the lanes before it.

    Example:
        `lane = lanes.count(lanes.running_total(weights) <= threshold)`
    """
    return vector


def largest(vector: Any) -> Any:
    """Compare the lanes.

    Args:
        vector: A vector.

    Returns:
        The largest one, as a number.

    Example:
        `top = lanes.largest(lanes.load(p.gains, 0))`
    """
    return vector


def count(mask: Any) -> int:
    """Count the true lanes.

    Args:
        mask: The result of a comparison of vectors.

    Returns:
        Their number.

    Example:
        >>> count(load([5, -1], 0) > 0)
        1
    """
    return 1 if mask else 0


def first(mask: Any) -> int:
    """Find the first true lane.

    Args:
        mask: The result of a comparison of vectors.

    Returns:
        Its index, or `width()` if there is none.

    Example:
        >>> first(load([5, -1], 0) > 0)
        0
    """
    return 0 if mask else 1


def store_indices(array: Any, at: int, i: int, mask: Any) -> None:
    """Write `i + lane` for each true lane, packed. It may overwrite a whole vector.

    Args:
        array: An int32 state array.
        at: Where the first index goes.
        i: The index of the first lane.
        mask: The result of a comparison of vectors.

    Example:
        `lanes.store_indices(s.found, length, i, mask)` and then `length += lanes.count(mask)`
    """
    if mask:
        array[at] = i


def exp(x: Any) -> Any:
    """The exponential function, lane by lane.

    Args:
        x: A float32 vector.

    Returns:
        e^x, to a relative error of 1e-5.

    Example:
        >>> exp(np.float32(0))
        np.float32(1.0)
    """
    return np.float32(math.exp(min(x, np.float32(87))))


def reciprocal(x: Any) -> Any:
    """A fast division, lane by lane.

    Args:
        x: A float32 vector.

    Returns:
        1/x, to a relative error of 7e-5.

    Example:
        >>> reciprocal(np.float32(4))
        np.float32(0.25)
    """
    return np.float32(1) / x


def maximum(a: Any, b: Any) -> Any:
    """Compare lane by lane.

    Args:
        a: A vector. NaN in it stays NaN.
        b: A vector or a number.

    Returns:
        The larger of each two.

    Example:
        >>> maximum(-3, 0)
        0
    """
    return where(a < b, b, a)


def minimum(a: Any, b: Any) -> Any:
    """Compare lane by lane.

    Args:
        a: A vector. NaN in it stays NaN.
        b: A vector or a number.

    Returns:
        The smaller of each two.

    Example:
        >>> minimum(-3, 0)
        -3
    """
    return where(a > b, b, a)


def tanh(x: Any) -> Any:
    """The hyperbolic tangent, by a minimax rational fit, since that of libm does not vectorise.

    Args:
        x: A float32 vector.

    Returns:
        tanh(x), within 1e-4.

    Example:
        >>> round(float(tanh(np.float32(1))), 2)
        0.76
    """
    x = maximum(minimum(x, np.float32(5)), np.float32(-5))
    z = x * x
    above = z * np.float32(6.26689919) + np.float32(75.0051207)
    below = (z + np.float32(34.3779082)) * z + np.float32(79.1199834)
    return x * (above * reciprocal(below) + np.float32(0.051817992))
