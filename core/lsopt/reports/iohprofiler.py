"""Recorded episodes in the format of IOHprofiler, which IOHanalyzer and iohinspector read."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.errors import InputError
from lsopt.files import claim, write_file
from lsopt.reports.anytime import NOT_RECORDED, Course, courses
from lsopt.reports.groups import Entry, Group
from lsopt.text import slug

_FORMAT_VERSION = "0.3.15"


def export(groups: list[Group], folder: Path, force: bool) -> None:
    """Write a folder for each method. Each group is a function, and each recorded episode a run."""
    files: dict[Path, str] = {}
    homes: dict[str, Path] = {}
    for function, group in enumerate(groups, 1):
        for entry in group.entries:
            # Numbered, since two names may have one slug.
            home = homes.setdefault(entry.name, folder / f"{len(homes) + 1}-{slug(entry.name)}")
            files |= {home / name: text for name, text in _files(function, group, entry)}
    if not files:
        raise InputError(NOT_RECORDED)
    if not force and folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Choose another --ioh, or pass --force to write into it.")
    for path, text in files.items():
        with claim(path, force):
            write_file(path, text.encode())


def _files(function: int, group: Group, entry: Entry) -> Iterator[tuple[str, str]]:
    by_size: dict[int, list[tuple[dict[str, Any], str]]] = defaultdict(list)
    for run in entry.recorded():
        for instance, course in enumerate(courses(run.test) if run.test else (), 1):
            by_size[course.size].append(_run(instance, course))
    stem, scenarios = f"f{function}_{slug(group.source)}", []
    for size, runs in sorted(by_size.items()):
        path = f"data_{stem}/IOHprofiler_f{function}_DIM{size}.dat"
        scenarios.append({"dimension": size, "path": path, "runs": [summary for summary, _ in runs]})
        yield path, "".join(lines for _, lines in runs)
    # No experiment_attributes: iohinspector evaluates their text as Python.
    index = {
        "version": _FORMAT_VERSION,
        "suite": "lsopt",
        "function_id": function,
        "function_name": group.title,
        "maximization": True,
        "algorithm": {"name": entry.name, "info": str(entry.recipe.get("optimizer", ""))},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": scenarios,
    }
    if scenarios:
        yield f"IOHprofiler_{stem}.json", json.dumps(index)


def _run(instance: int, course: Course) -> tuple[dict[str, Any], str]:
    """A run's summary, and its lines: the start, each improvement and the end."""
    # Readers take a count of 1 for the start of a run, so each step counts at least one evaluation.
    spent = 1 + np.maximum(course.evaluations.round(), np.arange(len(course.best))).astype(np.int64)
    steps = np.unique([0, *(1 + np.flatnonzero(np.diff(course.best))), len(spent) - 1])
    lines = "".join(f"{spent[step]} {float(course.best[step])!r}\n" for step in steps)
    best = {
        "evals": int(spent[course.best.argmax()]),
        "y": float(course.best.max()),
        "x": [] if course.solution is None else course.solution.tolist(),
    }
    return {"instance": instance, "evals": int(spent[-1]), "best": best}, f"evaluations raw_y\n{lines}"
