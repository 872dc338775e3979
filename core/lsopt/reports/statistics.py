"""Intervals and paired tests on scores [instance, start], with the instance as the unit."""

import numpy as np
from scipy import special

from lsopt.results.result import Estimate


def _degrees(scores: np.ndarray) -> int:
    """Like `Estimate.of`, this takes the starts as samples when there is one instance."""
    return (len(scores) if len(scores) > 1 else scores.size) - 1


def half_width(scores: np.ndarray) -> float | None:
    """Half of Student's 95% interval of the mean, or None for a single episode."""
    degrees = _degrees(scores)
    return float(special.stdtrit(degrees, 0.975) * Estimate.of(scores).stderr) if degrees else None


def paired_p(differences: np.ndarray) -> float | None:
    """The two-sided p-value of the paired t-test."""
    degrees, estimate = _degrees(differences), Estimate.of(differences)
    if not degrees:
        return None
    if not estimate.stderr:
        return float(estimate.mean == 0)
    return float(2 * special.stdtr(degrees, -abs(estimate.mean) / estimate.stderr))


def holm(p_values: list[float]) -> list[float]:
    """Holm's (1979) step-down adjustment, which SciPy lacks."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
