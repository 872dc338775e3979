"""A leaderboard table as a picture: each mean with its interval, beside the published value."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from lsopt.reports.plots import canvas

if TYPE_CHECKING:
    from lsopt.reports.ranking import Table

MAX_ROWS = 50


def figure(table: "Table") -> Figure:
    rows = table.rows[:MAX_ROWS]
    made, (panel,) = canvas.panels(1, 1.2 + 0.22 * len(rows))
    axes, places = panel.subplots(), np.arange(len(rows))
    means, widths = [row.mean for row in rows], [row.interval or 0 for row in rows]
    marks = {
        "Mean, 95% interval": axes.errorbar(means, places, xerr=widths, fmt="o", ms=4, c=canvas.COLOURS[0])
    }
    if any(row.published is not None for row in rows):
        published = np.array([row.published for row in rows], float)
        label = (
            "Published (see the notes)" if any(row.notes and row.published for row in rows) else "Published"
        )
        (marks[label],) = axes.plot(published, places, "D", ms=5, mfc="none", c=canvas.COLOURS[1])
    for row in table.rows:
        if row.name == table.reference:
            marks[canvas.shortened(row.name, 24)] = axes.axvline(row.mean, c=canvas.FAINT, ls="--", lw=1)
    axes.set_yticks(places, [canvas.shortened(row.name) for row in rows], fontsize=8.5)
    axes.set(xlabel="Test score", ylim=(len(rows) - 0.4, -0.6))
    canvas.legend(panel, list(marks.values()), list(marks), loc="outside lower center", ncols=3)
    return made
