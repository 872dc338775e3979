"""Problems as files state them: what formats read and write, and what problems build instances from.

Indices count from 0, and a file's conventions are already applied. Each `objective` is exact and shares
nothing with the search code, so it can check a solver's answer.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

import lsopt
from lsopt_plugins.weights import BLOCK, Exact, Weights, exact_sum, simplest

__all__ = ["Clauses", "DenseQuadratic", "Exact", "Graph", "Landscape", "Polynomial", "Quadratic", "Weights"]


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
        return simplest(exact_sum(self.tables[np.arange(self.n), columns]) / self.n)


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
        return simplest(Fraction(self.offset) + self.weights.total(np.where(linear, first, first * second)))


@dataclass(frozen=True)
class DenseQuadratic:
    """A Quadratic that has an entry for every (i, j), held as a matrix with no list of indices."""

    n: int
    weights: Weights
    """[n·n], row after row. (i, j) and (j, i) both count."""
    offset: Exact = 0
    spin: bool = False

    @property
    def matrix(self) -> np.ndarray:
        """`weights.values` as [n, n]."""
        return self.weights.values.reshape(self.n, self.n)

    def sparse(self) -> Quadratic:
        """The same model as a list of the entries that are not zero."""
        entries = np.argwhere(self.matrix)
        weights = Weights(self.matrix[entries[:, 0], entries[:, 1]], self.weights.denominator)
        return Quadratic(self.n, entries, weights, self.offset, self.spin)

    def objective(self, bits: ArrayLike) -> Exact:
        """The energy."""
        state = _checked(bits, self.n)
        state = 2 * state - 1 if self.spin else state
        counted = np.flatnonzero(state)
        diagonal = Weights(self.matrix.diagonal(), self.weights.denominator)
        # The sum below has x[i]·x[i] on the diagonal, which for a spin is not x[i].
        total = Fraction(self.offset) + diagonal.total(state) - diagonal.total(state * state)
        for rows in np.array_split(counted, len(counted) ** 2 // BLOCK + 1):
            values = self.matrix[rows].take(counted, axis=1).ravel()
            signs = np.outer(state[rows], state[counted]).ravel()
            total += Weights(values, self.weights.denominator).total(signs)
        return simplest(total)


def is_dense(n: int, entries: int) -> bool:
    """Whether a matrix with this many entries other than zero is better held whole than as lists."""
    return n >= 128 and entries >= n * n / 4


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
