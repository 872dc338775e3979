"""Sorts results into groups that may be compared, and joins the seeds of each method."""

import contextlib
import dataclasses
import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.defaults import default
from lsopt.data.fingerprints import digest
from lsopt.errors import InputError, LsoptError
from lsopt.files import PathLike
from lsopt.interfaces.search import LocalSearch
from lsopt.results import storage
from lsopt.results.naming import resolved, terms
from lsopt.results.result import Result, Run
from lsopt.results.settings import Settings
from lsopt.text import printable

Sources = PathLike | Result | Iterable[PathLike | Result]
"""Results, result files, or folders of them."""
_OF_THE_METHOD = ("encoder", "network", "head", "optimizer", "search", "init_digest", "generations", "batch")
_CONDITIONS = {
    "step_limits": "steps",
    "evaluations": "evaluations",
    "time_limit": "time limit",
    "work": "work",
    "restarts": "starts per instance",
    "test_seed": "seed of the starts",
}


@dataclass
class Entry:
    """One method, with the runs of all its files."""

    name: str
    recipe: dict[str, Any]
    results: list[Result] = field(default_factory=list)
    carried: bool = False
    """Whether it is the baseline inside another method's file."""

    @functools.cached_property
    def runs(self) -> list[Run]:
        return distinct_runs(self.results)

    @functools.cached_property
    def scores(self) -> np.ndarray:
        """[run, instance, start]."""
        return np.array([run.test.scores for run in self.runs if run.test])

    def setting(self, key: str) -> Any:
        return next((result.settings[key] for result in self.results if key in result.settings), None)

    def recorded(self) -> list[Run]:
        """The runs that have trajectories, which are read only now."""
        if self.carried:
            runs = [whole(result).baseline or result.runs[0] for result in self.results]
        else:
            runs = distinct_runs(whole(result) for result in self.results if result.settings.testing.record)
        return [run for run in runs if run.test and run.test.trajectories]


@dataclass
class Group:
    """Methods that met the same instances, from the same starts, with the same budget."""

    source: str
    instances: str
    count: int
    conditions: dict[str, Any]
    entries: list[Entry] = field(default_factory=list)

    @property
    def budget(self) -> str:
        given = self.conditions
        limits = [f"{given['evaluations']:,} evaluations"] if "evaluations" in given else []
        limits += [f"{given['time limit']:g} s on {given['device']}"] if "time limit" in given else []
        limits += [f"{given['work']:,.0f} units of work"] if "work" in given else []
        return " or ".join(([f"{given['steps']} steps"] if "steps" in given else []) + limits)

    @property
    def title(self) -> str:
        return f"{self.source}, {self.budget}"

    def apart_from(self, other: "Group") -> str:
        """Why the two cannot be compared."""
        if self.instances != other.instances:
            return "other test instances"
        mine, theirs = self.conditions, other.conditions
        keys = [key for key in mine | theirs if mine.get(key) != theirs.get(key)]
        return "; ".join(f"{key} {mine.get(key, 'unset')}, not {theirs.get(key, 'unset')}" for key in keys)


def whole(result: Result) -> Result:
    """A result with all that a brief reading of its file left out."""
    return storage.load(result.path) if result.path and result.method is None else result


def distinct_runs(results: Iterable[Result]) -> list[Run]:
    """The runs by seed. A copy of a file, or a second test of one policy, adds no seed."""
    runs: dict[tuple[int, bytes], Run] = {}
    for result in results:
        for run in result.runs:
            runs.setdefault((run.seed, run.weights.tobytes()), run)
    return [runs[key] for key in sorted(runs)]


def gather(sources: Sources, unfinished: bool = False) -> tuple[list[Group], list[str]]:
    """The groups, and a sentence on each file that was left out."""
    groups: dict[tuple, Group] = {}
    entries: dict[tuple, Entry] = {}
    left_out = []
    for source in _each(sources):
        try:
            result = source if isinstance(source, Result) else storage.load(source, brief=True)
            group, entry = _placed(result, unfinished)
        except InputError as error:
            left_out.append(printable(error))
            continue
        ground = (group.instances, *group.conditions.items())
        key = (ground, entry.name, *entry.recipe.items())
        if key not in entries:
            entries[key] = entry
            groups.setdefault(ground, group).entries.append(entry)
        entries[key].results.append(result)
    if not groups:
        raise InputError(" ".join(["There is no finished result file (*.h5) to read.", *left_out[:5]]))
    for group in groups.values():
        _tell_namesakes_apart(group.entries)
    return sorted(groups.values(), key=lambda group: _natural(group.title)), left_out


def baseline_of(group: Group) -> Entry | None:
    """The tuned baseline search: an entry, or else the copy that a run carries, which is added as one."""
    search = default(LocalSearch, "baseline")
    tuned = [
        entry
        for entry in group.entries
        if search and entry.recipe.get("optimizer") == search.spec and entry.runs[0].cost.episodes
    ]
    if tuned:
        return max(tuned, key=lambda entry: entry.scores.mean())
    carriers = [(r, r.baseline) for entry in group.entries for r in entry.results if r.baseline]
    if not carriers:
        return None
    carrier, run = max(carriers, key=lambda pair: pair[1].test.scores.mean() if pair[1].test else -np.inf)
    label = carrier.settings.baseline or "baseline"
    fingerprints = {split: prints for split, prints in carrier.fingerprints.items() if split != "validation"}
    result = dataclasses.replace(
        carrier, settings=Settings(), fingerprints=fingerprints, runs=[run], baseline=None
    )
    group.entries.append(Entry(printable(f"tuned {label}"), {"optimizer": label}, [result], carried=True))
    return group.entries[-1]


def _each(sources: Sources) -> Iterator[Path | Result]:
    seen = set()
    for source in [sources] if isinstance(sources, str | os.PathLike | Result) else sources:
        if isinstance(source, Result):
            yield source
            continue
        path = Path(source)
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        files = [path]
        if path.is_dir():
            files = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() in (".h5", ".hdf5")]
        for file in files:
            if (real := file.resolve()) not in seen:
                seen.add(real)
                yield file


def _placed(result: Result, unfinished: bool) -> tuple[Group, Entry]:
    where = result.path or "A result"
    if result.status != "complete" and not unfinished:
        raise InputError(f"{where} is unfinished.")
    try:
        if result.status == "complete":
            _check_scores(result)
        return _group_of(result), Entry(printable(result.name), _recipe(result))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{where} is damaged: {type(error).__name__}: {error}") from error


def _check_scores(result: Result) -> None:
    shape = (len(result.fingerprints["test"]), result.settings.testing.restarts)
    for run in [*result.runs, *filter(None, [result.baseline])] if result.runs else [None]:
        if not (run and run.test and run.test.scores.shape == shape and np.isfinite(run.test.scores).all()):
            raise ValueError("it lacks a finite score for each instance and start.")


def _group_of(result: Result) -> Group:
    settings, fingerprints = result.settings, result.fingerprints["test"]
    conditions = {words: settings[key] for key, words in _CONDITIONS.items() if key in settings}
    if not settings.budget.counts_steps:
        del conditions["steps"]  # only a bound that follows from the others
    if settings.budget.seconds:
        conditions["device"] = printable(result.device)
    source = settings.data.test_source()
    return Group(printable(source), digest(fingerprints), len(fingerprints), conditions)


def _recipe(result: Result) -> dict[str, Any]:
    """What makes two results runs of one method."""
    recipe = {key: result.settings[key] for key in _OF_THE_METHOD if key in result.settings}
    with contextlib.suppress(LsoptError):  # the method's package need not be installed
        recipe = resolved(recipe)
    seen = {split: digest(prints)[:6] for split, prints in result.fingerprints.items() if split != "test"}
    return recipe | dict(sorted(seen.items()))


def _tell_namesakes_apart(entries: list[Entry]) -> None:
    by_name = defaultdict(list)
    for entry in entries:
        by_name[entry.name].append(entry)
    for namesakes in (found for found in by_name.values() if len(found) > 1):
        own = [terms(entry.recipe) for entry in namesakes]
        shared = set(own[0]).intersection(*own)
        for entry, its in zip(namesakes, own, strict=True):
            if particular := [term for term in its if term not in shared]:
                entry.name += printable(f" ({', '.join(particular)})")


def _natural(text: str) -> list[Any]:
    """A key by which n=64 comes before n=128."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]{1,18})", text))]
