"""How near a method comes to the best known values, how often it reaches them, and at what cost."""

from dataclasses import dataclass

import numpy as np

from lsopt.reports.anytime import Recordings
from lsopt.reports.groups import Entry
from lsopt.reports.scale import Scale


@dataclass(frozen=True)
class Attainment:
    """One method against the best known values. Its fields are those of a leaderboard's row."""

    gap: float | None = None
    success: float | None = None
    target_evaluations: float | None = None
    target_seconds: float | None = None


def attainment(entry: Entry, scale: Scale, tolerance: float, recordings: Recordings | None) -> Attainment:
    """The cost of a target is the expected running time (Hansen et al. 2012): all costs over the successes.

    A recorded episode costs nothing after it has reached the target. Any other counts whole.
    """
    successes = scale.reached(entry.scores, tolerance) & entry.feasible
    gap = float(scale.gaps(entry.scores).mean()) if entry.feasible.all() else None
    if recordings is None:
        tests = entry.tests
        hits, spent = successes.sum(), np.sum([(test.evaluations, test.seconds) for test in tests], axis=0)
    else:
        hits, spent = 0, np.zeros(2)
        for episodes in recordings[entry.name]:
            for instance, course in enumerate(episodes):
                own = scale.of_instances(slice(instance, instance + 1))
                reached = own.reached(course.best[None], tolerance)[0]
                hit = reached.any() and course.feasible
                step = reached.argmax() if hit else -1
                hits, spent = hits + hit, spent + np.array([course.evaluations[step], course.seconds[step]])
    costs = (spent / hits).tolist() if hits else (None, None)
    return Attainment(gap, float(successes.mean()), *costs)
