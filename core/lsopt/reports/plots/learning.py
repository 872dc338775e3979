"""Learning curves: the validation score along training."""

import numpy as np

from lsopt.errors import unknown
from lsopt.reports.groups import Entry
from lsopt.reports.plots.curves import Curve, Panel

_AXES = {
    "episodes": "Training episodes",
    "generation": "Generation",
    "moves": "Training moves",
    "seconds": "Training time",
}
_POINTS = 150


def learning_panel(title: str, entries: list[Entry], x: str | None = None) -> Panel | None:
    """Means over seeds, in a band of one standard deviation. A search is a level line."""
    x = x or "episodes"
    if x not in _AXES:
        raise unknown("axis of learning curves", x, _AXES)
    curves = [_curve(entry, x) for entry in entries if entry.has_learning_curve]
    if all(curve.x is None for curve in curves):
        return None
    return Panel(title, curves, _AXES[x], "Validation score", "s" * (x == "seconds"))


def _curve(entry: Entry, x: str) -> Curve:
    validations = [run.validation for run in entry.runs if len(run.validation.get("score", ()))]
    if not entry.is_policy:
        return Curve(entry.name, None, np.mean([[points["score"][-1]] for points in validations], axis=0))
    length = min(len(points["score"]) for points in validations)
    # Thousands of noisy validations would hide the trend, so neighbours are averaged.
    edges = np.unique(np.linspace(0, length, _POINTS + 1).astype(int))
    spent, scores = (
        np.add.reduceat(np.array([points[key][:length] for points in validations], float), edges[:-1], axis=1)
        / np.diff(edges)
        for key in (x, "score")
    )
    spread = scores.std(axis=0, ddof=1) if len(scores) > 1 else None
    return Curve(entry.name, spent.mean(axis=0), scores.mean(axis=0), spread)
