"""Constrained problems, written as QUBOs with penalties in the usual way (Lucas 2014)."""

import numpy as np
from numpy.typing import ArrayLike

import lsopt
from lsopt_plugins.models import Quadratic, Weights
from lsopt_plugins.problems import _penalties, _sparse
from lsopt_plugins.problems._pairwise import PairwiseProblem
from lsopt_plugins.problems.qubo import QUBO

_LARGEST = 100  # costs, weights, values and coordinates are integers up to this


class _Terms:
    """A sum of terms over `n` bits, to be minimised."""

    def __init__(self, n: int) -> None:
        self._n, self._constant = n, 0
        self._parts: list[np.ndarray] = []

    def add(self, first: ArrayLike, second: ArrayLike, weights: ArrayLike) -> None:
        """Add weight·x[first]·x[second]. The arguments broadcast."""
        self._parts.append(np.stack(np.broadcast_arrays(first, second, weights), -1).reshape(-1, 3))

    def require(self, rows: np.ndarray, factors: ArrayLike, total: int, penalty: int) -> None:
        """For each row of bits, add penalty·(Σ factor·bit - total)²."""
        factors = np.broadcast_to(factors, rows.shape[1])
        first, second = np.triu_indices(rows.shape[1], 1)
        self.add(rows, rows, penalty * factors * (factors - 2 * total))
        self.add(rows[:, first], rows[:, second], 2 * penalty * factors[first] * factors[second])
        self._constant += len(rows) * penalty * total**2

    def model(self) -> Quadratic:
        terms = np.concatenate(self._parts)
        return Quadratic(self._n, terms[:, :2], Weights(terms[:, 2].copy()), self._constant)


class PenaltyProblem(PairwiseProblem):
    """Generates QUBOs whose objective, at a solution that keeps the constraints, is the problem's own."""

    format = "qbsolv"
    model_type = Quadratic
    penalty: int = lsopt.option(
        1, "The penalty, as a multiple of one that keeps the optimum feasible.", minimum=1, maximum=100_000
    )

    def build(self, model: Quadratic, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        return QUBO().build(model, sense)

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        return _penalties.SOLVERS


class Assignment(PenaltyProblem):
    """Give each of n workers one of n jobs, at the least cost. Bit w·n + j gives job j to worker w."""

    name = "assignment"
    n: int = lsopt.option(8, "The number of workers, and of jobs.", minimum=2, maximum=200)

    def generate(self, rng: np.random.Generator) -> Quadratic:
        bits, terms = np.arange(self.n**2).reshape(self.n, self.n), _Terms(self.n**2)
        terms.add(bits, bits, rng.integers(1, _LARGEST + 1, bits.shape))
        terms.require(np.concatenate([bits, bits.T]), 1, 1, self.penalty * (_LARGEST + 1))
        return terms.model()


class Tour(PenaltyProblem):
    """The shortest round trip through n cities of the plane. Bit c·n + t visits city c at time t."""

    name = "tour"
    n: int = lsopt.option(8, "The number of cities.", minimum=3, maximum=150)

    def generate(self, rng: np.random.Generator) -> Quadratic:
        bits, terms = np.arange(self.n**2).reshape(self.n, self.n), _Terms(self.n**2)
        places = rng.integers(0, _LARGEST + 1, (self.n, 2))
        here, there = np.nonzero(~np.eye(self.n, dtype=bool))
        distances = np.rint(np.hypot(*(places[here] - places[there]).T)).astype(np.int64)
        terms.add(bits[here], np.roll(bits, -1, axis=1)[there], distances[:, None])
        terms.require(np.concatenate([bits, bits.T]), 1, 1, self.penalty * (int(distances.max()) + 1))
        return terms.model()


class Knapsack(PenaltyProblem):
    """Pack the most valuable of n items, up to half their weight. The objective is minus the value.

    The first n bits are the items, and the others count the room that is left.
    """

    name = "knapsack"
    n: int = lsopt.option(50, "The number of items.", minimum=2, maximum=2000)

    def generate(self, rng: np.random.Generator) -> Quadratic:
        weights, values = rng.integers(1, _LARGEST + 1, (2, self.n))
        capacity = int(weights.sum()) // 2
        powers = 1 << np.arange(capacity.bit_length() - 1)
        factors = np.concatenate([weights, powers, [capacity - powers.sum()]])
        bits, terms = np.arange(len(factors)), _Terms(len(factors))
        terms.add(bits[: self.n], bits[: self.n], -values)
        terms.require(bits[None], factors, capacity, self.penalty * (_LARGEST + 1))
        return terms.model()


class Colouring(PenaltyProblem):
    """Colour a graph with the fewest edges between equal colours. Bit v·colours + c gives node v colour c."""

    name = "colouring"
    n: int = lsopt.option(20, "The number of nodes.", minimum=2, maximum=1_000_000)
    colours: int = lsopt.option(3, "The number of colours.", minimum=2, maximum=1000)
    degree: float = lsopt.option(6.0, "The mean degree; from n-1 on, the graph is complete.", above=0)

    def check(self) -> None:
        self.check_size(self.n * self.colours * (self.colours + min(self.degree, self.n)))

    def generate(self, rng: np.random.Generator) -> Quadratic:
        bits = np.arange(self.n * self.colours).reshape(self.n, self.colours)
        terms = _Terms(bits.size)
        edges = _sparse.random_pairs(rng, self.n, max(1, round(min(self.degree, self.n - 1) * self.n / 2)))
        terms.add(bits[edges[:, 0]], bits[edges[:, 1]], 1)
        most_clashes = int(np.bincount(edges.ravel()).max()) // self.colours  # in a node's best colour
        terms.require(bits, 1, 1, self.penalty * (most_clashes + 1))
        return terms.model()


class Portfolio(PenaltyProblem):
    """Hold an exact number of n assets, with the least risk minus return. Three factors drive the risk."""

    name = "portfolio"
    n: int = lsopt.option(64, "The number of assets.", minimum=2, maximum=4000)
    held: float = lsopt.option(0.25, "The share of them to hold.", above=0, maximum=1)

    def generate(self, rng: np.random.Generator) -> Quadratic:
        bits, terms = np.arange(self.n), _Terms(self.n)
        loadings = rng.integers(-6, 11, (self.n, 3))
        covariance = loadings @ loadings.T
        alone = np.diag(covariance) + rng.integers(1, _LARGEST + 1, self.n)
        alone -= rng.integers(1, 4 * _LARGEST + 1, self.n)  # the returns
        first, second = np.triu_indices(self.n, 1)
        terms.add(bits, bits, alone)
        terms.add(first, second, 2 * covariance[first, second])
        count = max(1, round(self.held * self.n))
        largest_gain = int(np.abs(alone).max() + 2 * count * np.abs(covariance).max())
        terms.require(bits[None], 1, count, self.penalty * (largest_gain + 1))
        return terms.model()
