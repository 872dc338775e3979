"""Drawing and updating on a `cmaes` strategy's own numbers, as whole matrix products.

The library does cubic work per candidate and builds an n × n matrix for each. Tests hold these steps to its.
Equation numbers are those of Hansen's tutorial (2016).
"""

import math
from typing import Any

import numpy as np


def ask(strategy: Any, rng: Any) -> np.ndarray:
    """A whole population."""
    normals = rng.standard_normal((strategy.population_size, strategy.dim))
    decomposition = strategy._eigen_decomposition()
    if isinstance(decomposition, tuple):
        axes, lengths = decomposition
        return strategy._mean + strategy._sigma * (normals * lengths) @ axes.T
    return strategy._mean + strategy._sigma * normals * decomposition


def tell(es: Any, candidates: np.ndarray, returns: np.ndarray) -> None:
    """Update a strategy with a full covariance toward higher returns."""
    axes, lengths = es._eigen_decomposition()
    steps = (candidates[np.argsort(-returns, kind="stable")] - es._mean) / es._sigma
    whitened, parents = steps @ axes / lengths, es._weights[: es._mu]
    move = parents @ steps[: es._mu]
    es._g += 1
    es._mean = es._mean + es._cm * es._sigma * move  # 42
    es._p_sigma = _cumulated(
        es._p_sigma, axes @ (parents @ whitened[: es._mu]), es._c_sigma, es._mu_eff
    )  # 43
    reach = np.linalg.norm(es._p_sigma) / es._chi_n
    es._sigma = min(1e32, es._sigma * math.exp(min(100, es._c_sigma / es._d_sigma * (reach - 1))))  # 44
    steady = reach / math.sqrt(1 - (1 - es._c_sigma) ** (2 * es._g + 2)) < 1.4 + 2 / (es.dim + 1)
    es._pc = _cumulated(es._pc, steady * move, es._cc, es._mu_eff)  # 45
    weights = es._weights * np.where(es._weights < 0, es.dim / (np.square(whitened).sum(1) + 1e-8), 1)  # 46
    kept = 1 - es._c1 * (1 - (not steady) * es._cc * (2 - es._cc)) - es._cmu * es._weights.sum()
    directions = np.vstack([es._pc, steps])
    es._C = kept * es._C + directions.T * np.append(es._c1, es._cmu * weights) @ directions  # 47
    # C moves very slowly, so generations share a decomposition, as they do in Hansen's own code.
    if es._g % max(1, int(0.5 / (es.dim * (es._c1 + es._cmu)))) == 0:
        es._B = es._D = None


def _cumulated(path: np.ndarray, move: np.ndarray, rate: float, parents: float) -> np.ndarray:
    return (1 - rate) * path + math.sqrt(rate * (2 - rate) * parents) * move
