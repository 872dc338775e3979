"""`lsopt.plot`: scores, learning curves, anytime curves, ECDFs and strategy plots."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lsopt.errors import InputError, unknown
from lsopt.files import PathLike, claim, write_file
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.reports import iohprofiler
from lsopt.reports.anytime import NOT_RECORDED
from lsopt.reports.best_known import Given
from lsopt.reports.comparison import Sources, baseline_of, gather
from lsopt.reports.groups import Entry, Group
from lsopt.reports.plots import canvas, curves, scores, strategy
from lsopt.reports.plots.learning import learning_panel
from lsopt.reports.plots.palette import Palette
from lsopt.reports.plots.progress import anytime_panel, ecdf_panel
from lsopt.reports.ranking import Rules, Table
from lsopt.reports.standings import tables_of
from lsopt.results.result import Result

_OPTIONS = {
    "strategy": ("x", "problem", "seed", "window", "synthetic"),
    "scores": ("only", "relative", "best-known"),
    "learning": ("x", "only"),
    "anytime": ("x", "only", "linear", "relative", "best-known", "ioh"),
    "ecdf": ("x", "only", "linear", "best-known"),
}


def plot(
    kind: str,
    sources: Sources,
    *,
    out: PathLike | None = None,
    x: str | None = None,
    only: str | Sequence[str] = (),
    linear: bool = False,
    relative: bool | None = None,
    best_known: Given | None = None,
    problem: str | None = None,
    seed: int | None = None,
    window: str | None = None,
    synthetic: bool = False,
    ioh: PathLike | None = None,
    force: bool = False,
    progress: Observer = ignore,
) -> Figure:
    """Draw a figure of results, with a panel for each table of their leaderboard.

    Args:
        kind: "scores", "learning", "anytime", "ecdf" or "strategy".
        sources: Results, result files or folders. A strategy plot takes results and shipped policies.
        out: A .png, .svg or .pdf file to write.
        x: What the horizontal axis shows, such as "evaluations" or "seconds".
        only: The names of the methods to draw. They keep the colours that they have among all.
        linear: Whether an anytime plot or an ECDF has a linear axis, not a logarithmic one.
        relative: Whether scores are relative to each instance's best. By default, as on the leaderboard.
        best_known: Best known objectives, as for `leaderboard`. By default the best found stand in.
        problem: For a strategy plot, another problem to play on.
        seed: For a strategy plot, another start.
        window: For a strategy plot, the steps to show, such as "10:30".
        synthetic: For a strategy plot, whether to use evenly spaced inputs, not an episode's.
        ioh: For an anytime plot, a folder for its data in IOHprofiler's format.
        force: Whether to overwrite files.
        progress: Is told of each file and method that is left out.

    Returns:
        The Matplotlib figure.

    Example:
        >>> lsopt.plot("anytime", "results", x="evaluations", out="anytime.pdf")
    """
    if kind not in _OPTIONS:
        raise unknown("kind of plot", kind, _OPTIONS)
    only = [only] if isinstance(only, str) else list(only)
    given: dict[str, Any] = {"x": x, "only": only or None, "linear": linear or None, "relative": relative}
    given |= {"best-known": best_known, "ioh": ioh, "problem": problem, "seed": seed, "window": window}
    given |= {"synthetic": synthetic or None}
    for name, value in given.items():
        if value is not None and name not in _OPTIONS[kind]:
            raise InputError(f"--{name} has no meaning for {kind} plots.")
    suffix = Path(out or "").suffix.lower()
    if out is not None and suffix[1:] not in canvas.FORMATS:
        raise unknown(f"ending of {Path(out).name},", suffix, (f".{name}" for name in canvas.FORMATS))
    with contextlib.nullcontext() if out is None else claim(Path(out), force), canvas.styled():
        if kind == "strategy":
            steps = _steps(window)
            traces = [strategy.traced(result, problem, seed) for result in _policies(sources)]
            figure = strategy.figure(
                [strategy.synthetic(t, x) for t in traces] if synthetic else traces, x, steps
            )
        else:
            groups, left_out = gather(sources, unfinished=kind == "learning")
            for reason in left_out:
                progress(Progress(note=f"Left out: {reason}"))
            comparison = _Comparison(groups, only, progress)
            if kind == "learning":
                figure = comparison.learning(x)
            else:
                tables = tables_of(groups, Rules(), best_known=best_known, relative=relative)
                figure = comparison.tested(kind, tables, x, log=not linear)
            if ioh is not None:
                iohprofiler.export(groups, Path(ioh), force)
        if out is not None:
            write_file(Path(out), canvas.encoded(figure, suffix[1:]))
    return figure


class _Comparison:
    """Draws the chosen methods of some groups, and names those that have nothing to draw."""

    def __init__(self, groups: list[Group], only: list[str], progress: Observer) -> None:
        for group in groups:
            baseline_of(group)
        names = {entry.name for group in groups for entry in group.entries}
        if strange := [name for name in only if name not in names]:
            raise unknown("method", strange[0], names)
        self.groups, self.only, self.progress, self.palette = groups, only, progress, Palette(names)

    def learning(self, x: str | None) -> Figure:
        panels = [learning_panel(group.title, self._chosen(group), x) for group in self.groups]
        if not any(panels):
            raise InputError("There is no learning curve: no policy here was trained on its test problem.")
        return self._curves(panels, "learning curve on")

    def tested(self, kind: str, tables: list[Table], x: str | None, log: bool) -> Figure:
        if kind == "scores":
            return self._scores([table for table in tables if self._chosen(table.group)])
        if kind == "ecdf" and not any(
            entry.recorded_results for table in tables for entry in table.group.entries
        ):
            x = x or "gap"
        make = anytime_panel if kind == "anytime" else ecdf_panel
        panels = [make(table.title, self._chosen(table.group), table.scale, x, log) for table in tables]
        if not any(panel and panel.curves for panel in panels):
            raise InputError(NOT_RECORDED)
        return self._curves(panels, "recorded episode of")

    def _scores(self, tables: list[Table]) -> Figure:
        for table in tables:
            for entry in self._chosen(table.group)[scores.MAX_ROWS :]:
                self.progress(Progress(note=f"Left out: {entry.name} has no room on {table.title}."))
        return scores.figure(tables, self.palette, self.only, titled=True)

    def _chosen(self, group: Group) -> list[Entry]:
        return [entry for entry in group.entries if not self.only or entry.name in self.only]

    def _curves(self, panels: list[curves.Panel | None], lacking: str) -> Figure:
        for group, panel in zip(self.groups, panels, strict=True):
            drawn = {curve.name for curve in panel.curves} if panel else set()
            for entry in self._chosen(group):
                if entry.name not in drawn:
                    self.progress(Progress(note=f"Left out: {entry.name} has no {lacking} {group.title}."))
        return curves.figure([panel for panel in panels if panel and panel.curves], self.palette)


def _policies(sources: Any) -> list[Result]:
    results = []
    for source in [sources] if isinstance(sources, str | os.PathLike | Result) else sources:
        found = Trained.find(source)
        if found.result is None:
            raise InputError(f"{source} is a local search: it has no network to plot.")
        results.append(found.result)
    if not results:
        raise InputError("Name at least one result file or shipped policy.")
    return results


def _steps(window: str | None) -> slice:
    match = re.fullmatch(r"\s*([0-9]{0,9}):([0-9]{0,9})\s*", window or ":")
    if not match:
        raise InputError(f"--window must be FIRST:LAST, such as 10:30, not {window!r}.")
    return slice(int(match[1] or 0), int(match[2]) + 1 if match[2] else None)
