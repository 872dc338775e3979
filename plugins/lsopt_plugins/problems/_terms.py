"""Any model as a sum of weighted terms, and exact sums of its weights however far apart their sizes are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lsopt_plugins.models import Clauses, DenseQuadratic, Graph, Polynomial, Quadratic

_FLOAT_BITS = 53


@dataclass(frozen=True)
class Terms:
    """A model's objective, but for a constant and a positive factor. Each *entry* is one bit of one term."""

    n: int
    weights: np.ndarray
    """int64 or float64, one for each term."""
    term: np.ndarray
    bit: np.ndarray
    """Each entry's term, in rising order, and its bit. A term has a bit at most once."""
    wanted: np.ndarray | None = None
    """A term is 1 if each of its bits has the wanted value, or else 0. With None it multiplies spins."""
    hard: np.ndarray | None = None
    """The terms that are constraints, broken when they are 1."""

    @classmethod
    def of(cls, model: object) -> "Terms | None":
        model = model.sparse() if isinstance(model, DenseQuadratic) else model
        if isinstance(model, Graph):  # an edge is cut when the product of its spins is -1
            term = np.arange(len(model.edges)).repeat(2)
            return cls(model.n, -model.weights.values, term, model.edges.ravel())
        if isinstance(model, Quadratic):
            listed = np.ones(model.entries.shape, bool)
            listed[:, 1] = model.entries[:, 0] != model.entries[:, 1]
            term, bit = np.nonzero(listed)[0], model.entries[listed]
            return cls(model.n, model.weights.values, term, bit, None if model.spin else np.ones_like(bit))
        if isinstance(model, Polynomial):
            return cls(model.n, model.weights.values, _owners(model.starts), model.variables)
        return cls._of_clauses(model) if isinstance(model, Clauses) else None

    @classmethod
    def _of_clauses(cls, model: Clauses) -> "Terms":
        literals = np.sort(2 * (_owners(model.starts) * model.n + model.variables) + model.positive)
        literals = literals[np.diff(literals, prepend=-1) != 0]
        term, bit = np.divmod(literals >> 1, model.n)
        can_fail = np.ones(len(model.hard), bool)
        can_fail[term[1:][np.diff(literals >> 1) == 0]] = False  # it holds a literal and its negation
        kept = can_fail[term]
        weights, hard = model.weights.values * can_fail, model.hard & can_fail
        return cls(model.n, weights, term[kept], bit[kept], 1 - literals[kept] % 2, hard)


def _owners(starts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


@dataclass(frozen=True)
class Digits:
    """Writes weights in a base so small that sums of digits are exact in float64.

    Sums are then taken a digit at a time, the highest first. Once two of them differ by more than `margin`,
    the digits still to come cannot change their order.
    """

    count: int
    """The most weights that one sum adds or subtracts."""

    @property
    def margin(self) -> int:
        return 2 * self.count + 1

    @property
    def base(self) -> int:
        return 1 << (_FLOAT_BITS - 2 - self.margin.bit_length())

    def of(self, weights: np.ndarray, hard: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """The weights' signed digits as float64. Hard terms count below all the others together."""
        if hard is not None and hard.any():
            yield hard * -float(self.margin + 1)
        width = self.base.bit_length() - 1
        if weights.dtype.kind != "f":
            sizes = np.abs(weights.astype(np.int64))
            highest = max(0, int(sizes.max(initial=0)).bit_length() - 1) // width * width
            for shift in range(highest, -1, -width):
                yield ((sizes >> shift) % self.base * np.sign(weights)).astype(np.float64)
            return
        rest, shift = weights, math.frexp(np.abs(weights).max(initial=0))[1]
        while rest.any():
            shift -= width
            digits = np.trunc(np.ldexp(rest, -shift))
            rest = rest - np.ldexp(digits, shift)
            yield digits

    def carried(self, sums: np.ndarray) -> np.ndarray:
        """Sums in units of the next digit. Those beyond the margin keep only their side of zero."""
        return np.clip(sums, -self.margin, self.margin) * self.base
