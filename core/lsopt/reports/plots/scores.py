"""Leaderboard tables as pictures: each mean with its interval, beside the published value."""

from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lsopt.reports.plots import canvas
from lsopt.reports.plots.palette import Palette
from lsopt.reports.ranking import Row, Table

MAX_ROWS = 50


def figure(tables: list[Table], palette: Palette, only: Collection[str] = (), titled: bool = False) -> Figure:
    shown = [[row for row in table.rows if not only or row.name in only][:MAX_ROWS] for table in tables]
    made, parts = canvas.panels(len(tables), 1.2 + 0.3 * titled + 0.22 * max(map(len, shown)))
    for part, table, rows in zip(parts, tables, shown, strict=True):
        axes = part.subplots()
        marks = _draw(axes, table, rows, palette)
        canvas.title(axes, table.title if titled else "", width=50)
        canvas.legend(part, list(marks.values()), list(marks), loc="outside lower center", ncols=3)
    return made


def _draw(axes: Any, table: Table, rows: list[Row], palette: Palette) -> dict[str, Any]:
    """Returns the marks for the legend."""
    relative, places = table.scale.is_relative, np.arange(len(rows))
    for place, row in enumerate(rows):
        width = (row.relative_interval if relative else row.interval) or 0
        axes.errorbar(row.measure, place, xerr=width, fmt="o", ms=4, c=palette[row.name]["color"])
    marks = {"Mean, 95% interval": Line2D([], [], marker="o", ms=4, c=canvas.INK)}
    if not relative and any(row.published is not None for row in rows):
        published = np.array([row.published for row in rows], float)
        label = "Published" + " (see the notes)" * any(bool(row.notes and row.published) for row in rows)
        (marks[label],) = axes.plot(published, places, "D", ms=5, mfc="none", c=canvas.INK)
    for row in rows:
        if row.name == table.reference:
            marks["Reference"] = axes.axvline(row.measure, c=canvas.FAINT, ls="--", lw=1)
    axes.set_yticks(places, list(canvas.labels(row.name for row in rows).values()), fontsize=8.5)
    axes.set(xlabel="Relative test score" if relative else "Test score", ylim=(len(rows) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=6)
    return marks
