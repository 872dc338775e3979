"""Draws panels of curves, one for each method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter, PercentFormatter

from lsopt.errors import InputError
from lsopt.reports.plots import canvas
from lsopt.reports.plots.palette import Palette

MAX_CURVES = 32
_DEPTH = 6  # the vertical axis spans at least this many times the range of the final scores


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray | None
    """None for a level line."""
    y: np.ndarray
    spread: np.ndarray | None = None
    """Half the height of its band."""


@dataclass(frozen=True)
class Panel:
    title: str
    curves: list[Curve]
    x_label: str
    y_label: str
    unit: str = ""
    """Of the horizontal axis: "s", "%" or none."""
    log: bool = False
    shares: bool = False
    """Whether the curves are cumulative shares, which rise in steps from 0 to 1."""


def figure(panels: list[Panel], palette: Palette) -> Figure:
    most = max(len(panel.curves) for panel in panels)
    if most > MAX_CURVES:
        raise InputError(
            f"That would be {most:,} curves in one panel, and {MAX_CURVES} fit. Choose some with --only."
        )
    labels = canvas.labels(curve.name for panel in panels for curve in panel.curves)
    made, parts = canvas.panels(len(panels), 3.9 + 0.1 * most)
    for part, panel in zip(parts, panels, strict=True):
        axes = part.subplots()
        handles = [_draw(axes, curve, panel, palette[curve.name]) for curve in panel.curves]
        canvas.title(axes, panel.title)
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
        _horizontal(axes, panel)
        if panel.shares:
            axes.set_ylim(0, 1.02)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            _focus(axes, panel)
        own = [labels[curve.name] for curve in panel.curves]
        canvas.legend(part, handles, own, loc="outside lower center", ncols=_legend_columns(own))
    return made


def _legend_columns(labels: list[str]) -> int:
    longest = max(map(len, labels))
    return 4 if longest < 18 else 3 if longest < 26 else 2


def _draw(axes: Any, curve: Curve, panel: Panel, style: dict[str, Any]) -> Any:
    if curve.x is None:
        return axes.axhline(curve.y[0], color=style["color"], linestyle=":", linewidth=1.5)
    if curve.spread is not None:
        low, high = curve.y - curve.spread, curve.y + curve.spread
        axes.fill_between(curve.x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    marker = "o" if len(curve.x) < 5 and not panel.shares else ""
    drawstyle = "steps-post" if panel.shares else "default"
    return axes.plot(curve.x, curve.y, marker=marker, drawstyle=drawstyle, linewidth=1.5, **style)[0]


def _horizontal(axes: Any, panel: Panel) -> None:
    if panel.log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
        low, high = axes.get_xlim()
        if high < 100 * low:  # too short for the powers of ten alone to be read
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif panel.unit != "%":
        axes.set_xlim(0, None)
    formatters = {"s": EngFormatter("s"), "%": PercentFormatter(1), "": EngFormatter(sep="")}
    axes.xaxis.set_major_formatter(formatters[panel.unit])


def _halfway(curves: list[Curve]) -> float:
    """The height of the median curve in the middle of a logarithmic axis."""
    drawn = [(curve.x, curve.y) for curve in curves if curve.x is not None]
    middle = np.sqrt(min(x[0] for x, _ in drawn) * max(x[-1] for x, _ in drawn))
    return float(np.median([np.interp(middle, x, y) for x, y in drawn]))


def _focus(axes: Any, panel: Panel) -> None:
    """Cut off the first steep rise, which would squeeze the differences at the end."""
    curves = panel.curves
    high = max((curve.y + (0 if curve.spread is None else curve.spread)).max() for curve in curves)
    if panel.log:  # it is there to show the rise, so only what lies far below goes, such as penalties
        finals = [curve.y[-1] for curve in curves]
        low = min(_halfway(curves), max(finals) - _DEPTH * np.ptp(finals))
    else:
        low = min(curve.y[len(curve.y) // 8 :].min() for curve in curves)
    if high > low:
        bottom = max(axes.get_ylim()[0], low - 0.15 * (high - low))
        axes.set_ylim(bottom, high + 0.05 * (high - bottom))
