"""`lsopt.plot`: strategy plots, learning curves and anytime curves."""

import contextlib
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lsopt.errors import InputError, unknown
from lsopt.files import PathLike, claim, write_file
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.reports import iohprofiler
from lsopt.reports.comparison import Entry, Group, Sources, baseline_of, gather
from lsopt.reports.plots import canvas, curves, strategy
from lsopt.results.result import Result

_OPTIONS = {"strategy": ("problem", "seed", "window", "synthetic"), "learning": (), "anytime": ("ioh",)}


def plot(
    kind: str,
    sources: Sources,
    *,
    out: PathLike | None = None,
    x: str | None = None,
    problem: str | None = None,
    seed: int | None = None,
    window: str | None = None,
    synthetic: bool = False,
    ioh: PathLike | None = None,
    force: bool = False,
    progress: Observer = ignore,
) -> Figure:
    """Draw a strategy, learning or anytime plot, and write it to `out`. The arguments are `lsopt plot`'s."""
    if kind not in _OPTIONS:
        raise unknown("kind of plot", kind, _OPTIONS)
    given = {"problem": problem, "seed": seed, "window": window, "synthetic": synthetic or None, "ioh": ioh}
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
            draw = curves.learning if kind == "learning" else curves.anytime
            for reason in left_out:
                progress(Progress(note=f"Left out: {reason}"))
            for group in groups:
                baseline_of(group)
            figure = draw(_panels(groups), x) if x else draw(_panels(groups))
            for name in _without_curves(kind, groups):
                progress(Progress(note=f"Left out: {name} holds no {kind} curve."))
            if ioh is not None:
                iohprofiler.export(groups, Path(ioh), force)
        if out is not None:
            write_file(Path(out), canvas.encoded(figure, suffix[1:]))
    return figure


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


def _panels(groups: list[Group]) -> dict[str, list[Entry]]:
    counts = Counter(group.title for group in groups)
    return {
        group.title + (f" (set {number})" if counts[group.title] > 1 else ""): group.entries
        for number, group in enumerate(groups, 1)
    }


def _without_curves(kind: str, groups: list[Group]) -> list[str]:
    entries = [entry for group in groups for entry in group.entries if not entry.carried]
    if kind == "learning":
        return [entry.name for entry in entries if not any(run.validation for run in entry.runs)]
    return [entry.name for entry in entries if not any(r.settings.testing.record for r in entry.results)]
