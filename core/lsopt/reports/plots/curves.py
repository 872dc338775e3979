"""Learning curves and anytime curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from lsopt.errors import InputError, unknown
from lsopt.reports.anytime import NOT_RECORDED, courses
from lsopt.reports.comparison import Entry
from lsopt.reports.plots import canvas

Panels = Mapping[str, list[Entry]]
MAX_CURVES = 32
_LEARNING_AXES = {
    "episodes": "Training episodes",
    "generation": "Generation",
    "moves": "Training moves",
    "seconds": "Training time",
}
_ANYTIME_AXES = {
    "moves": "Moves",
    "evaluations": "Neighbour evaluations",
    "seconds": "Time, at the mean pace",
}
_POINTS = 150
_DASHES = ("-", "--", "-.", (0, (4, 1, 1, 1, 1, 1)))


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray | None
    """None for a level line."""
    y: np.ndarray
    spread: np.ndarray | None = None


def learning(panels: Panels, x: str = "episodes") -> Figure:
    """Mean validation scores over seeds, in a band of one standard deviation. A search is a level line."""
    if x not in _LEARNING_AXES:
        raise unknown("axis of learning curves", x, _LEARNING_AXES)
    found = {title: [learning_curve(entry, x) for entry in entries] for title, entries in panels.items()}
    found = {title: row for title, row in found.items() if any(c and c.x is not None for c in row)}
    if not found:
        raise InputError("There is no learning curve: these results hold no trained policy.")
    return _figure(found, _LEARNING_AXES[x], x, dict.fromkeys(found, "Validation score"))


def learning_curve(entry: Entry, x: str) -> Curve | None:
    validations = [run.validation for run in entry.runs if len(run.validation.get("score", ()))]
    if not validations:
        return None
    if not entry.setting("network"):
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


def anytime(panels: Panels, x: str = "moves") -> Figure:
    """The best score so far, averaged over the instances that all methods of a panel recorded."""
    if x not in _ANYTIME_AXES:
        raise unknown("axis of anytime curves", x, _ANYTIME_AXES)
    found, labels = {}, {}
    for title, entries in panels.items():
        recorded = [[list(courses(run.test)) for run in entry.recorded() if run.test] for entry in entries]
        if shared := min((len(episodes) for runs in recorded for episodes in runs), default=0):
            found[title] = [
                _anytime_curve(entry.name, [course for episodes in runs for course in episodes[:shared]], x)
                for entry, runs in zip(entries, recorded, strict=True)
            ]
            labels[title] = f"Best score so far, mean of {shared:,} instance{'s' * (shared > 1)}"
    if not found:
        raise InputError(NOT_RECORDED)
    return _figure(found, _ANYTIME_AXES[x], x, labels)


def _anytime_curve(name: str, episodes: list[Any], x: str) -> Curve | None:
    if not episodes:
        return None
    longest = max((getattr(course, x) for course in episodes), key=lambda spent: spent[-1])
    grid = longest[np.unique(np.linspace(0, len(longest) - 1, 4 * _POINTS).astype(int))]
    best = [course.best[np.searchsorted(getattr(course, x), grid, "right") - 1] for course in episodes]
    return Curve(name, grid, np.mean(best, axis=0))


def _figure(
    found: Mapping[str, list[Curve | None]], x_label: str, x: str, y_labels: dict[str, str]
) -> Figure:
    most = max(sum(map(bool, row)) for row in found.values())
    if most > MAX_CURVES:
        raise InputError(
            f"That would be {most:,} curves in one panel, and {MAX_CURVES} fit. Pass fewer files."
        )
    figure, parts = canvas.panels(len(found), 3.9 + 0.1 * most)
    names = dict.fromkeys(curve.name for row in found.values() for curve in row if curve)
    # One panel keeps a colour for an entry without a curve, so that the plots of a page agree.
    places = {name: i for i, name in enumerate(names)} if len(found) > 1 else {}
    for part, (title, row) in zip(parts, found.items(), strict=True):
        axes, shown = part.subplots(), [(places.get(c.name, i), c) for i, c in enumerate(row) if c]
        handles = [_draw(axes, curve, place) for place, curve in shown]
        canvas.title(axes, title)
        axes.set(xlabel=x_label, ylabel=y_labels[title], xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter("s") if x == "seconds" else EngFormatter(sep=""))
        _focus(axes, [curve for _, curve in shown])
        labels = [canvas.shortened(curve.name) for _, curve in shown]
        columns = 3 if max(map(len, labels)) < 26 else 2
        canvas.legend(part, handles, labels, loc="outside lower center", ncols=columns)
    return figure


def _draw(axes: Any, curve: Curve, place: int) -> Any:
    turn, colour = divmod(place, len(canvas.COLOURS))
    style = {"color": canvas.COLOURS[colour], "linewidth": 1.5}
    if curve.x is None:
        return axes.axhline(curve.y[0], linestyle=":", **style)
    if curve.spread is not None:
        low, high = curve.y - curve.spread, curve.y + curve.spread
        axes.fill_between(curve.x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    marker = "o" if len(curve.x) < 5 else ""
    return axes.plot(curve.x, curve.y, linestyle=_DASHES[turn % len(_DASHES)], marker=marker, **style)[0]


def _focus(axes: Any, curves: list[Curve]) -> None:
    """Cut off the first steep rise, which would squeeze the differences at the end."""
    low = min(curve.y[len(curve.y) // 8 :].min() for curve in curves)
    high = max((curve.y + (0 if curve.spread is None else curve.spread)).max() for curve in curves)
    if high > low:
        axes.set_ylim(max(axes.get_ylim()[0], low - 0.15 * (high - low)), high + 0.05 * (high - low))
