"""Explicit SIMD for the few plugins that need it, such as networks.

A *vector* holds `width()` consecutive array elements: 16 on the CPU, and one on a GPU or in debug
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
    """`length` rounded up to whole vectors."""
    return -(-length // PADDING) * PADDING


def width() -> int:
    """The number of lanes."""
    return 1


def load(array: Any, i: int) -> Any:
    """The vector that starts at `array[i]`."""
    return array[i]


def store(array: Any, i: int, vector: Any) -> None:
    """Write a vector from `array[i]` on."""
    array[i] = vector


def spread(number: Any) -> Any:
    """A vector with `number` in every lane."""
    return number


def inside(i: int, n: int) -> Any:
    """The mask of the lanes from index `i` on that lie below `n`."""
    return i < n


def where(mask: Any, yes: Any, no: Any) -> Any:
    """Choose lane by lane."""
    return yes if mask else no


def real(vector: Any) -> Any:
    """Convert to float32."""
    return np.float32(vector)


def total(vector: Any) -> Any:
    """The sum of the lanes."""
    return vector


def totals(array: Any, i: int, count: int) -> Any:
    """A vector whose lane k is the total of the k-th vector from `array[i]` on, or zero from `count` on."""
    return array[i]


def running_total(vector: Any) -> Any:
    """Each lane plus all the lanes before it."""
    return vector


def largest(vector: Any) -> Any:
    """The largest lane."""
    return vector


def count(mask: Any) -> int:
    """The number of true lanes."""
    return 1 if mask else 0


def first(mask: Any) -> int:
    """The index of the first true lane, or `width()` if there is none."""
    return 0 if mask else 1


def store_indices(array: Any, at: int, i: int, mask: Any) -> None:
    """Write `i + lane` for each true lane, packed, from `array[at]` on. It may overwrite a whole vector."""
    if mask:
        array[at] = i


def exp(x: Any) -> Any:
    """e^x of a float32 vector, to a relative error of 1e-5."""
    return np.float32(math.exp(min(x, np.float32(87))))


def reciprocal(x: Any) -> Any:
    """1/x of a float32 vector, to a relative error of 7e-5."""
    return np.float32(1) / x


def maximum(a: Any, b: Any) -> Any:
    """The larger of two; NaN in `a` stays NaN."""
    return where(a < b, b, a)


def minimum(a: Any, b: Any) -> Any:
    """The smaller of two; NaN in `a` stays NaN."""
    return where(a > b, b, a)


def tanh(x: Any) -> Any:
    """tanh of a float32 vector, within 1e-4: a minimax rational fit, since libm's does not vectorise."""
    x = maximum(minimum(x, np.float32(5)), np.float32(-5))
    z = x * x
    above = z * np.float32(6.26689919) + np.float32(75.0051207)
    below = (z + np.float32(34.3779082)) * z + np.float32(79.1199834)
    return x * (above * reciprocal(below) + np.float32(0.051817992))
