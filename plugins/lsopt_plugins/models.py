"""Problems as files state them: what formats read and write, and what problems build instances from.

Indices count from 0, and a file's conventions are already applied. Each `objective` is exact and shares
nothing with the search code, so it can check a solver's answer.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

import lsopt

Exact = int | Fraction

_INT64_MAX = 2**63 - 1
_MAX_PLACES = 18
FLOAT_DIGITS = 15
"""A decimal with at most this many significant digits can be recovered from the nearest float64."""


@dataclass(frozen=True)
class Weights:
    """The numbers `values / denominator`. Each value fits its type, but their sum may not."""

    values: np.ndarray
    """int64; or float64, with denominator 1, for numbers that have too many digits for that."""
    denominator: int = 1
    """A power of ten."""

    @classmethod
    def from_array(cls, numbers: ArrayLike) -> "Weights":
        """Hold a vector of integers or floats exactly, taking a float such as 0.1 as the decimal it shows."""
        given = np.asarray(numbers)
        floats = given.astype(np.float64, copy=False)
        if not np.isfinite(floats).all():
            raise lsopt.InputError("Weights must be finite numbers.")
        whole = floats == np.rint(floats)
        integers = given[whole]
        if integers.size and max(int(integers.max()), -int(integers.min())) > _INT64_MAX:
            return cls(floats.copy())
        digits = np.zeros(len(given), np.int64)
        digits[whole] = integers
        if whole.all():
            return cls(digits)
        places = np.zeros(len(given), np.int64)
        pending = np.flatnonzero(~whole)
        for place in range(1, _MAX_PLACES + 1):
            scaled = np.rint(floats[pending] * 10.0**place)
            if not pending.size or np.abs(scaled).max() >= 10**FLOAT_DIGITS:
                break
            digits[pending], places[pending] = scaled, place
            pending = pending[scaled / 10.0**place != floats[pending]]
        factors = 10 ** (places.max() - places)
        if pending.size or (np.abs(digits) > _INT64_MAX // factors).any():
            return cls(floats.copy())
        return cls(digits * factors, 10 ** int(places.max()))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def exact(self) -> bool:
        """Whether the values are integers."""
        return self.values.dtype.kind == "i"

    def floats(self) -> np.ndarray:
        """The numbers as float64, perhaps rounded."""
        return self.values / float(self.denominator)

    def doubled(self, chosen: np.ndarray) -> "Weights":
        """These weights, with those under the mask `chosen` counted twice."""
        factors = chosen + np.int8(1)
        if self.exact and np.abs(self.values[chosen]).max(initial=0) > _INT64_MAX // 2:
            return Weights(self.floats() * factors)
        return Weights(self.values * factors, self.denominator)

    def total(self, signs: np.ndarray) -> Exact:
        """The exact sum of the weights, each times its entry of `signs`: -1, 0 or 1."""
        terms = self.values * signs
        total = Fraction(_integer_sum(terms), self.denominator) if self.exact else _exact_sum(terms)
        return _simplest(total)


@dataclass(frozen=True)
class Landscape:
    """An NK landscape. Its objective is the mean of one table value per subfunction."""

    links: np.ndarray
    """[N, K+1] integers: the distinct variables that each subfunction reads, most significant bit first."""
    tables: np.ndarray
    """[N, 2^(K+1)] float64."""

    @property
    def n(self) -> int:
        return len(self.links)

    def objective(self, bits: ArrayLike) -> Exact:
        """The mean contribution."""
        columns = _checked(bits, self.n)[self.links] @ (1 << np.arange(self.links.shape[1])[::-1])
        return _simplest(_exact_sum(self.tables[np.arange(self.n), columns]) / self.n)


@dataclass(frozen=True)
class Graph:
    """A weighted graph, to be cut in two."""

    n: int
    edges: np.ndarray
    """[m, 2] integers. The two ends differ and come in either order; parallel edges add."""
    weights: Weights

    def objective(self, bits: ArrayLike) -> Exact:
        """The weight of the edges whose ends have different bits."""
        ends = _checked(bits, self.n)[self.edges]
        return self.weights.total(ends[:, 0] != ends[:, 1])


@dataclass(frozen=True)
class Quadratic:
    """A QUBO or Ising model: offset + Σ w·x[i]·x[j] over the entries, where (i, i) stands for w·x[i]."""

    n: int
    entries: np.ndarray
    """[m, 2] integers, in either order. Each counts once, and repeated ones add."""
    weights: Weights
    offset: Exact = 0
    spin: bool = False
    """Whether x is 2·bit - 1 and not the bit itself."""

    def objective(self, bits: ArrayLike) -> Exact:
        """The energy."""
        state = _checked(bits, self.n)
        first, second = (2 * state - 1 if self.spin else state)[self.entries].T
        linear = self.entries[:, 0] == self.entries[:, 1]
        return _simplest(Fraction(self.offset) + self.weights.total(np.where(linear, first, first * second)))


@dataclass(frozen=True)
class Polynomial:
    """A weighted sum of products of spins, where a spin is 2·bit - 1."""

    n: int
    starts: np.ndarray
    """[m+1] integers: term t multiplies `variables[starts[t]:starts[t+1]]`. An empty term is a constant."""
    variables: np.ndarray
    """Distinct within a term."""
    weights: Weights

    def objective(self, bits: ArrayLike) -> Exact:
        """The value of the polynomial."""
        negative_spins = _count_per_row(_checked(bits, self.n)[self.variables] == 0, self.starts)
        return self.weights.total(1 - 2 * (negative_spins % 2))


@dataclass(frozen=True)
class Clauses:
    """A MaxSAT formula. A clause may be empty, repeat a literal, or hold a literal and its negation."""

    n: int
    starts: np.ndarray
    """[m+1] integers: clause c has the literals at positions `starts[c]:starts[c+1]`."""
    variables: np.ndarray
    """Each literal's variable."""
    positive: np.ndarray
    """Booleans: the bit that makes each literal true."""
    weights: Weights
    """Zero for hard clauses. A soft clause's may be zero or negative."""
    hard: np.ndarray
    """[m] booleans."""

    def falsified(self, bits: ArrayLike) -> np.ndarray:
        """Which clauses have no true literal."""
        return _count_per_row(_checked(bits, self.n)[self.variables] == self.positive, self.starts) == 0

    def falsified_hard(self, bits: ArrayLike) -> int:
        """The number of falsified hard clauses: zero for a feasible solution."""
        return int((self.falsified(bits) & self.hard).sum())

    def objective(self, bits: ArrayLike) -> Exact:
        """The weight of the falsified soft clauses."""
        return self.weights.total(self.falsified(bits) & ~self.hard)


def _checked(bits: ArrayLike, n: int) -> np.ndarray:
    state = np.asarray(bits)
    if state.shape != (n,) or not ((state == 0) | (state == 1)).all():
        raise lsopt.InputError(f"A solution must be {n} bits, each 0 or 1.")
    return state.astype(np.int8)


def _count_per_row(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.diff(np.concatenate([[0], np.cumsum(flags)])[starts])


def _integer_sum(values: np.ndarray) -> int:
    # In two halves, neither of which can overflow.
    return (int((values >> 32).sum()) << 32) + int((values & 0xFFFFFFFF).sum())


def _exact_sum(floats: np.ndarray) -> Fraction:
    # Floats with one exponent add as integers, far faster than one Fraction each.
    mantissas, exponents = np.frexp(floats)
    integers = np.ldexp(mantissas, 53).astype(np.int64)
    total = Fraction(0)
    for exponent in np.unique(exponents).tolist():
        total += _integer_sum(integers[exponents == exponent]) * Fraction(2) ** (exponent - 53)
    return total


def _simplest(value: Fraction) -> Exact:
    return value.numerator if value.denominator == 1 else value
