"""The search distribution of CMA-ES, drawn from and updated in whole matrix products.

Equation numbers are those of Hansen's tutorial (2016). Tests hold the results to the `cmaes` library.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lsopt_plugins.trainers._cma_rates import Rates, diagonal_rates, full_rates

_TINY = 1e-8
_LARGEST_SIGMA = 1e32
_NAMES_IN_FIRST_RELEASE = {
    "population": "_popsize",
    "mean": "_mean",
    "sigma": "_sigma",
    "covariance": "_C",
    "sigma_path": "_p_sigma",
    "covariance_path": "_pc",
    "generation": "_g",
    "axes": "_B",
    "lengths": "_D",
}


@dataclass
class Strategy:
    """Candidates are drawn from the normal distribution with this `mean` and sigma² · covariance."""

    population: int
    mean: np.ndarray
    sigma: float
    covariance: np.ndarray
    """The whole matrix, or as a vector its diagonal."""
    sigma_path: np.ndarray
    covariance_path: np.ndarray
    generation: int = 0
    axes: np.ndarray | None = None
    """The eigenvectors of a whole matrix, as columns."""
    lengths: np.ndarray | None = None
    """The roots of the eigenvalues, or None if the covariance is due to be decomposed again."""

    @classmethod
    def around(cls, mean: np.ndarray, sigma: float, population: int, diagonal: bool) -> Self:
        n = len(mean)
        return cls(population, mean, sigma, np.ones(n) if diagonal else np.eye(n), np.zeros(n), np.zeros(n))

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        """From `vars` of a strategy, or from a checkpoint of lsopt 0.1.0, which has other names."""
        if "mean" not in stored:
            stored = {name: stored[old] for name, old in _NAMES_IN_FIRST_RELEASE.items() if old in stored}
        return cls(**stored)

    @property
    def rates(self) -> Rates:
        return (diagonal_rates if self.covariance.ndim == 1 else full_rates)(len(self.mean), self.population)

    def ask(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a population, [candidate, parameter]."""
        normals = rng.standard_normal((self.population, len(self.mean)))
        lengths = self._decompose()
        return self.mean + self._from_axes(self.sigma * (normals * lengths))

    def tell(self, candidates: np.ndarray, returns: np.ndarray) -> None:
        """Move the distribution toward the candidates with higher returns."""
        lengths, rates, n = self._decompose(), self.rates, len(self.mean)
        steps = (candidates[np.argsort(-returns, kind="stable")] - self.mean) / self.sigma
        whitened = (steps if self.axes is None else steps @ self.axes) / lengths
        parents = rates.weights[: self.population // 2]
        move = parents @ steps[: len(parents)]  # 41
        self.generation += 1
        self.mean = self.mean + self.sigma * move  # 42
        settled = self._adapt_sigma(self._from_axes(parents @ whitened[: len(parents)]))
        self.covariance_path = self._extend(self.covariance_path, settled * move, rates.covariance_path)  # 45
        shrinking = n / (np.square(whitened).sum(1) + _TINY)
        self._adapt_covariance(
            steps, rates.weights * np.where(rates.weights < 0, shrinking, 1), settled
        )  # 46

    def _adapt_sigma(self, whitened_move: np.ndarray) -> bool:
        """Lengthen the steps if successive ones agree. Return whether sigma is near its right size."""
        rates, n = self.rates, len(self.mean)
        self.sigma_path = self._extend(self.sigma_path, whitened_move, rates.sigma_path)  # 43
        length_by_chance = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        length = float(np.linalg.norm(self.sigma_path)) / length_by_chance
        damping = 1 + 2 * max(0, math.sqrt((rates.effective_parents - 1) / (n + 1)) - 1) + rates.sigma_path
        growth = math.exp(min(100, rates.sigma_path / damping * (length - 1)))
        self.sigma = min(_LARGEST_SIGMA, self.sigma * growth)  # 44
        warmed_up = math.sqrt(1 - (1 - rates.sigma_path) ** (2 * self.generation + 2))
        return length / warmed_up < 1.4 + 2 / (n + 1)

    def _adapt_covariance(self, steps: np.ndarray, weights: np.ndarray, settled: bool) -> None:
        """Equation 47."""
        rates = self.rates
        withheld = (not settled) * rates.covariance_path * (2 - rates.covariance_path)
        kept = 1 - rates.rank_one * (1 - withheld) - rates.rank_mu * rates.weights.sum()
        directions = np.vstack([self.covariance_path, steps])
        shares = np.append(rates.rank_one, rates.rank_mu * weights)
        if self.covariance.ndim == 1:
            self.covariance, self.lengths = kept * self.covariance + shares @ np.square(directions), None
            return
        self.covariance = kept * self.covariance + directions.T * shares @ directions
        # The matrix moves very slowly, so generations share a decomposition, as in Hansen's own code.
        if self.generation % max(1, int(0.5 / (len(self.mean) * (rates.rank_one + rates.rank_mu)))) == 0:
            self.lengths = self.axes = None

    def _extend(self, path: np.ndarray, move: np.ndarray, rate: float) -> np.ndarray:
        return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self.rates.effective_parents) * move

    def _from_axes(self, vectors: np.ndarray) -> np.ndarray:
        if self.axes is None:
            return vectors
        return self.axes @ vectors if vectors.ndim == 1 else vectors @ self.axes.T

    def _decompose(self) -> np.ndarray:
        """Bring `axes` and `lengths` up to date if that is due, and return the lengths."""
        if self.lengths is None and self.covariance.ndim == 1:
            self.lengths = _roots(self.covariance)
        elif self.lengths is None:
            variances, self.axes = np.linalg.eigh((self.covariance + self.covariance.T) / 2)
            self.lengths = _roots(variances)
            self.covariance = self.axes * self.lengths**2 @ self.axes.T  # without negative eigenvalues
        return self.lengths


def _roots(variances: np.ndarray) -> np.ndarray:
    return np.sqrt(np.where(variances < 0, _TINY, variances))
