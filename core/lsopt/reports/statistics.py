"""Intervals and paired tests on scores [seed, instance, start].

Instances and training seeds are both samples: a method's mean would differ on other instances, and with
other seeds. The two sources of error are added as in a two-way analysis of variance with random effects.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special  # its distributions, since scipy.stats takes five times as long to import

TESTS = {"t": "t-test", "wilcoxon": "Wilcoxon signed-rank test"}
SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Mean:
    """A mean with its standard error, which has no degree of freedom if there is a single episode."""

    value: float
    stderr: float
    degrees: float

    @property
    def half_width(self) -> float | None:
        """Half of Student's 95% interval."""
        return float(special.stdtrit(self.degrees, 0.975) * self.stderr) if self.degrees else None

    @property
    def p(self) -> float | None:
        """The two-sided p-value of the t-test against zero."""
        if not self.degrees:
            return None
        if not self.stderr:
            return float(self.value == 0)
        return float(2 * special.stdtr(self.degrees, -abs(self.value) / self.stderr))


def mean(scores: np.ndarray, minus: np.ndarray | None = None) -> Mean:
    """The mean of one method, or its paired lead over another. With one seed, this is the paired t-test."""
    methods = [_samples(scores)] if minus is None else [_samples(scores), -_samples(minus)]
    by_instance = np.sum([samples.mean(axis=0) for samples in methods], axis=0)
    count = len(by_instance)
    # Each source of error is its part of the mean's variance, and the degrees of freedom of that part.
    sources = [(by_instance.var(ddof=1) / count, count - 1.0)] if count > 1 else []
    seeded = [(_seed_variance(samples), len(samples) - 1) for samples in methods if len(samples) > 1]
    if of_seeds := sum(part for part, _ in seeded):
        welch = 1 / sum((part / of_seeds) ** 2 / degrees for part, degrees in seeded)
        sources.append((of_seeds, welch))
    variance = sum(part for part, _ in sources)
    # A harmonic mean: Satterthwaite's rule trusts a few seeds too much when they agree by chance.
    degrees = variance / sum(part / degrees for part, degrees in sources) if variance else count - 1
    return Mean(float(by_instance.mean()), float(np.sqrt(variance)), float(degrees))


def half_widths(means: list[Mean]) -> np.ndarray | None:
    """`Mean.half_width` of many at once."""
    degrees, errors = np.array([(each.degrees, each.stderr) for each in means]).T
    return special.stdtrit(degrees, 0.975) * errors if degrees.all() else None


def paired_p(scores: np.ndarray, other: np.ndarray, test: str = "t") -> float | None:
    """The two-sided p-value of the difference between two methods."""
    by_t = mean(scores, other).p
    if test == "t" or by_t is None:
        return by_t
    from scipy.stats import wilcoxon

    differences = _samples(scores).mean(axis=0) - _samples(other).mean(axis=0)
    by_ranks = float(wilcoxon(differences).pvalue) if differences.any() else 1.0
    # Ranks over instances cannot see that another seed would have moved all instances together.
    return max(by_ranks, by_t) if max(len(scores), len(other)) > 1 else by_ranks


def _samples(scores: np.ndarray) -> np.ndarray:
    """[seed, sample]. Starts on one instance count as one sample, unless there is no other instance."""
    return scores.mean(axis=2) if scores.shape[1] > 1 else scores[:, 0]


def _seed_variance(samples: np.ndarray) -> float:
    """What the seeds add to the variance of the mean, beyond the noise that the instances already show."""
    seeds, count = samples.shape
    by_seed = samples.mean(axis=1)
    noise = (samples - by_seed[:, None]).var(axis=0, ddof=1).sum() / max(1, count - 1)
    return max(0.0, float(by_seed.var(ddof=1) - noise / count)) / seeds


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's (1979) step-down adjustment, which SciPy lacks. None stands for no test."""
    tested = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for before, (p, place) in enumerate(tested):
        adjusted[place] = highest = min(1.0, max(highest, p * (len(tested) - before)))
    return adjusted


def mean_ranks(values: np.ndarray) -> tuple[list[float], float | None]:
    """From values [method, problem]: each method's mean rank, and the p-value of Friedman's test."""
    methods, problems = values.shape
    ranks = np.array([_ranks(-column) for column in values.T])
    means, middle = ranks.mean(axis=0), (methods + 1) / 2
    if methods < 3 or problems < 2 or not np.ptp(ranks):
        return means.tolist(), None
    # Dividing by the ranks' own sum of squares corrects for ties.
    chi_square = (methods - 1) * problems**2 * ((means - middle) ** 2).sum() / ((ranks - middle) ** 2).sum()
    return means.tolist(), float(special.chdtrc(methods - 1, chi_square))


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 1 for the lowest. Equal values share the mean of their ranks."""
    ascending = np.sort(values)
    return (ascending.searchsorted(values, "left") + ascending.searchsorted(values, "right") + 1) / 2
