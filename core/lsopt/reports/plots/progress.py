"""How far methods get for what they spend: anytime curves, and empirical distributions (ECDFs)."""

import numpy as np

from lsopt.errors import unknown
from lsopt.reports import statistics
from lsopt.reports.anytime import Course, Recordings, recordings_of
from lsopt.reports.groups import Entry
from lsopt.reports.plots.curves import Curve, Panel
from lsopt.reports.scale import Scale

_AXES = {"moves": "Moves", "evaluations": "Evaluations", "seconds": "Time, at the mean pace"}
_POINTS = 150
_TARGETS = np.append(0, np.logspace(-3, 0, 25)[:-1])
"""How much of the way from the start to the best score is left at each target, in rising order."""


def anytime_panel(
    title: str, entries: list[Entry], scale: Scale, x: str | None = None, log: bool = True
) -> Panel | None:
    """The mean of the best score so far, in its 95% interval over instances and seeds."""
    x = x or "moves"
    if x not in _AXES:
        raise unknown("axis of anytime curves", x, _AXES)
    curves, recordings = [], recordings_of(entries)
    for name, seeds in recordings.items():
        grid, best = _best_so_far(seeds, x, log)
        if scale.is_relative:
            best = scale.of_instances(slice(best.shape[1])).relative(best)
        means = [statistics.mean(best[:, :, point, None]) for point in range(len(grid))]
        curves.append(Curve(name, grid, best.mean(axis=(0, 1)), statistics.half_widths(means)))
    if not curves:
        return None
    label = f"Best {'relative ' * scale.is_relative}score so far, {_instances(recordings)}"
    return Panel(title, curves, _AXES[x], label, "s" * (x == "seconds"), log)


def ecdf_panel(
    title: str, entries: list[Entry], scale: Scale, x: str | None = None, log: bool = True
) -> Panel | None:
    """The share of (episode, target) pairs that were reached, after Hansen et al. (2021).

    An instance's targets lie between its mean starting score and its best score, ever closer to the best.
    """
    x = x or "evaluations"
    if x == "gap":
        return _gap_panel(title, entries, scale)
    if x not in _AXES:
        raise unknown("axis of an ECDF", x, [*_AXES, "gap"])
    if not (recordings := recordings_of(entries)):
        return None
    starts = [[course.best[0] for course in episodes] for seeds in recordings.values() for episodes in seeds]
    low = np.mean(starts, axis=0)[:, None]
    high = scale.aim[: len(low), None]
    curves = []
    for name, seeds in recordings.items():
        grid, best = _best_so_far(seeds, x, log)
        left = np.divide(high - best, high - low, out=(best < high).astype(float), where=high > low)
        reached = 1 - np.searchsorted(_TARGETS, left - 1e-9) / len(_TARGETS)
        curves.append(Curve(name, grid, reached.mean(axis=(0, 1))))
    label = f"Targets reached, {_instances(recordings)}"
    return Panel(title, curves, _AXES[x], label, "s" * (x == "seconds"), log, shares=True)


def _gap_panel(title: str, entries: list[Entry], scale: Scale) -> Panel:
    """The share of all test episodes that ended within a gap. It needs no recording."""
    gaps = {entry.name: np.sort(scale.gaps(entry.scores)[entry.feasible]) for entry in entries}
    ends = [0.0, *(end for own in gaps.values() if len(own) for end in own[[0, -1]])]
    curves = []
    for entry in entries:
        own = gaps[entry.name]
        grid = np.unique([min(ends), *own[:: max(1, len(own) // 1000)], *own[-1:], max(ends)])
        curves.append(Curve(entry.name, grid, np.searchsorted(own, grid, "right") / entry.scores.size))
    label = f"Gap to the best {'found' if scale.known is None else 'known'} value"
    return Panel(title, curves, label, "Episodes within the gap", "%", shares=True)


def _best_so_far(seeds: list[list[Course]], x: str, log: bool) -> tuple[np.ndarray, np.ndarray]:
    """Points of the horizontal axis, and the best scores [seed, instance, point] there."""
    spent = np.unique(np.concatenate([getattr(course, x) for episodes in seeds for course in episodes]))
    if log:  # it has no place for the start, at which nothing is spent
        spent = spent[spent > 0] if spent[-1] else np.ones(1)
    evenly = (np.geomspace if log else np.linspace)(spent[0], spent[-1], _POINTS)
    grid = spent[np.unique(np.searchsorted(spent[:-1], evenly))]
    return grid, np.array([[course.best_at(x, grid) for course in episodes] for episodes in seeds])


def _instances(recordings: Recordings) -> str:
    count = len(next(iter(recordings.values()))[0])
    return f"{count:,} instance{'s' * (count > 1)}"
