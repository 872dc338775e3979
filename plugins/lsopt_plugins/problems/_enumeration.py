"""The best solutions of a small instance, by summing its objective exactly for all of them at once.

Solution number k has bit i of k as its bit i. The sums form a table whose row is given by the high bits and
whose column by the low ones, so that a product of two matrices adds up many terms.
"""

from collections.abc import Callable, Iterable

import numpy as np

from lsopt_plugins.problems._terms import Digits, Terms

MAX_BITS = 20
_TERMS_AT_ONCE = 1024
_SECONDS_PER_SOLUTION, _SECONDS_PER_PRODUCT, _SECONDS_PER_LOOKUP = 1.5e-8, 1e-10, 8e-9


def best_of_terms(terms: Terms, sign: int, count: int, seconds: float) -> np.ndarray | None:
    """The `count` solutions at which `sign` times the sum is highest, or None if that takes too long."""
    n, size = terms.n, len(terms.weights)
    digits = Digits(size)
    layers = list(digits.of(sign * terms.weights, terms.hard))
    if len(layers) * 2**n * (_SECONDS_PER_SOLUTION + size * _SECONDS_PER_PRODUCT) > seconds:
        return None
    powers = 1 << terms.bit.astype(np.int64)
    masks = np.bincount(terms.term, powers, size).astype(np.int32)
    wanted = None if terms.wanted is None else np.bincount(terms.term, powers * terms.wanted, size)
    high, low = _halves(n)

    def factors(half: np.ndarray, part: slice) -> np.ndarray:
        """[half solution, term]: the part of each term that the bits of this half decide."""
        mask = masks[part] & half[-1]
        if wanted is None:
            return 1.0 - 2 * (np.bitwise_count(~half[:, None] & mask) & 1)
        return ((half[:, None] & mask) == (wanted[part].astype(np.int32) & mask)).astype(np.float64)

    def add(table: np.ndarray, layer: np.ndarray) -> None:
        for first in range(0, size, _TERMS_AT_ONCE):
            part = slice(first, first + _TERMS_AT_ONCE)
            table += (factors(high, part) * layer[part]) @ factors(low, part).T

    return _best(n, count, digits, layers, add)


def best_of_tables(links: np.ndarray, tables: np.ndarray, count: int, seconds: float) -> np.ndarray | None:
    """Likewise for a sum of tables, where `links[t, b]` is the bit that gives bit b of table t's index."""
    n, digits = len(links), Digits(len(links))
    layers = list(digits.of(tables))
    if len(layers) * 2**n * (_SECONDS_PER_SOLUTION + n * _SECONDS_PER_LOOKUP) > seconds:
        return None
    powers = 1 << np.arange(links.shape[1])
    high, low = ((half[:, None, None] >> links & 1) @ powers for half in _halves(n))

    def add(table: np.ndarray, layer: np.ndarray) -> None:
        for t, values in enumerate(layer):
            table += values[high[:, t, None] + low[:, t]]

    return _best(n, count, digits, layers, add)


def _halves(n: int) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the solutions whose low bits are zero, and of those whose high bits are."""
    columns = 1 << n // 2
    return np.arange(0, 1 << n, columns, dtype=np.int32), np.arange(columns, dtype=np.int32)


def _best(
    n: int,
    count: int,
    digits: Digits,
    layers: Iterable[np.ndarray],
    add: Callable[[np.ndarray, np.ndarray], None],
) -> np.ndarray:
    count = min(count, 1 << n)
    table = np.zeros([len(half) for half in _halves(n)])
    for place, layer in enumerate(layers):
        if place:
            table = digits.carried(table - table.ravel()[_highest(table, count)].min())
        add(table, layer)
    return (_highest(table, count)[:, None] >> np.arange(n) & 1).astype(np.int8)


def _highest(table: np.ndarray, count: int) -> np.ndarray:
    return np.array([table.argmax()]) if count == 1 else np.argpartition(table.ravel(), -count)[-count:]
