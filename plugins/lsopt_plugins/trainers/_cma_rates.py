"""The weights and learning rates of CMA-ES, which follow from the dimension and the population alone.

Equation numbers are those of Hansen's tutorial (2016). Tests hold the results to the `cmaes` library.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rates:
    weights: np.ndarray
    """The weight of each candidate, the best first. Those of the better half, the parents, sum to 1."""
    effective_parents: float
    """μ_eff: the number of equally weighted parents whose mean would have the same variance."""
    sigma_path: float
    """c_σ: how fast the path that controls the step size forgets."""
    covariance_path: float
    """c_c: how fast the path of the rank-one update forgets."""
    rank_one: float
    """c_1"""
    rank_mu: float
    """c_μ"""


def usual_population(dimension: int) -> int:
    return 4 + math.floor(3 * math.log(dimension))  # 48


@functools.lru_cache(maxsize=8)
def full_rates(n: int, population: int) -> Rates:
    """For a full covariance. The worse half has negative weights, which shrink it in their directions."""
    raw = np.array([math.log((population + 1) / 2) - math.log(rank) for rank in range(1, population + 1)])
    parents, others = (_effective_count(half) for half in np.split(raw, [population // 2]))
    rank_one = _rank_one_rate(n, parents)
    rank_mu = min(1 - rank_one - 1e-8, 2 * (parents - 2 + 1 / parents) / ((n + 2) ** 2 + parents))  # 58
    negative_total = min(
        1 + rank_one / rank_mu,  # 50
        1 + 2 * others / (parents + 2),  # 51
        (1 - rank_one - rank_mu) / (n * rank_mu),  # 52
    )
    scales = np.where(raw >= 0, 1 / raw[raw > 0].sum(), negative_total / -raw[raw < 0].sum())  # 53
    return Rates(
        weights=scales * raw,
        effective_parents=parents,
        sigma_path=(parents + 2) / (n + parents + 5),  # 55
        covariance_path=(4 + parents / n) / (n + 4 + 2 * parents / n),  # 56
        rank_one=rank_one,
        rank_mu=rank_mu,
    )


@functools.lru_cache(maxsize=8)
def diagonal_rates(n: int, population: int) -> Rates:
    """For a diagonal covariance, which has fewer entries and so learns faster (Ros and Hansen 2008)."""
    raw = np.log((population // 2 + 1) / np.arange(1, population + 1)).clip(min=0)
    parents = _effective_count(raw)
    alone, together = 2 / (n + math.sqrt(2)) ** 2, min(1, (2 * parents - 1) / ((n + 2) ** 2 + parents))
    return Rates(
        weights=raw / raw.sum(),
        effective_parents=parents,
        sigma_path=(parents + 2) / (n + parents + 3),
        covariance_path=4 / (n + 4),
        rank_one=_rank_one_rate(n, parents),
        rank_mu=(n + 2) / 3 * (alone / parents + (1 - 1 / parents) * together),
    )


def _effective_count(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _rank_one_rate(n: int, parents: float) -> float:
    return 2 / ((n + 1.3) ** 2 + parents)  # 57
