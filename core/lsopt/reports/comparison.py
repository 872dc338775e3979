"""Sorts results into groups that may be compared, and joins the seeds of each method."""

import contextlib
import dataclasses
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.defaults import default
from lsopt.data.fingerprints import digest
from lsopt.errors import InputError, LsoptError
from lsopt.files import PathLike, visible_files
from lsopt.interfaces.search import LocalSearch
from lsopt.reports.groups import Entry, Group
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
        terms_of_test = (group.instances, *group.conditions.items())
        key = (terms_of_test, entry.name, *entry.recipe.items())
        if key not in entries:
            entries[key] = entry
            groups.setdefault(terms_of_test, group).entries.append(entry)
        entries[key].results.append(result)
    if not groups:
        raise InputError(" ".join(["There is no finished result file (*.h5) to read.", *left_out[:5]]))
    for group in groups.values():
        _tell_namesakes_apart(group.entries)
        named = (result.settings.suite_problem for result in group.results)
        group.source = printable(next(filter(None, named), group.source))
    ordered = sorted(groups.values(), key=lambda group: _natural(group.title))
    _tell_groups_apart(ordered)
    return ordered, left_out


def baseline_of(group: Group) -> Entry | None:
    """The tuned baseline search: an entry, or else the copy that a run carries, which is added as one."""
    if added := [entry for entry in group.entries if entry.carried]:
        return added[0]
    search = default(LocalSearch, "baseline")
    tuned = [
        entry
        for entry in group.entries
        if search and entry.recipe.get("optimizer") == search.spec and entry.runs[0].cost.episodes
    ]
    if tuned:
        return max(tuned, key=lambda entry: (entry.feasible.mean(), entry.scores.mean()))
    carriers = [(r, r.baseline) for entry in group.entries for r in entry.results if r.baseline]
    if not carriers:
        return None
    carrier, run = max(carriers, key=_merit)
    label = carrier.settings.baseline or "baseline"
    fingerprints = {split: prints for split, prints in carrier.fingerprints.items() if split != "validation"}
    settings = Settings(data=carrier.settings.data, testing=carrier.settings.testing)
    result = dataclasses.replace(
        carrier, settings=settings, fingerprints=fingerprints, runs=[run], baseline=None
    )
    name = printable(f"tuned {label}")
    name += " (stored with a run)" * any(entry.name == name for entry in group.entries)
    group.entries.append(Entry(name, {"optimizer": label}, [result], carried=True))
    return group.entries[-1]


def _merit(carried: tuple[Result, Run]) -> tuple[float, float, int]:
    """Of several copies of the baseline the best is taken, and of equal ones the one that was recorded."""
    carrier, run = carried
    assert run.test
    feasible = 1.0 if run.test.feasible is None else run.test.feasible.mean()
    return feasible, run.test.scores.mean(), carrier.settings.testing.record or 0


def _each(sources: Sources) -> Iterator[Path | Result]:
    seen = set()
    for source in [sources] if isinstance(sources, str | os.PathLike | Result) else sources:
        if isinstance(source, Result):
            yield source
            continue
        path = Path(source)
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        for file in visible_files(path):
            if file != path and file.suffix.lower() not in (".h5", ".hdf5"):
                continue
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
        described = ((run.test.feasible, shape), (run.test.names, shape[:1]), (run.test.sizes, shape[:1]))
        if any(array is not None and array.shape != needed for array, needed in described):
            raise ValueError("its scores are not those of its instances.")


def _group_of(result: Result) -> Group:
    settings, fingerprints = result.settings, result.fingerprints["test"]
    conditions = {words: settings[key] for key, words in _CONDITIONS.items() if key in settings}
    if not settings.budget.counts_steps:
        del conditions["steps"]  # only a bound that follows from the others
    if settings.budget.seconds:
        conditions["device"] = printable(result.device)
        if processor := result.versions.get("processor"):
            conditions["processor"] = printable(processor)
    source = printable(settings.data.test_source())
    return Group(
        source, printable(settings.describe_budget()), digest(fingerprints), len(fingerprints), conditions
    )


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


def _tell_groups_apart(groups: list[Group]) -> None:
    by_title = defaultdict(list)
    for group in groups:
        by_title[group.title].append(group)
    for namesakes in (found for found in by_title.values() if len(found) > 1):
        own = [[f"{key} {value}" for key, value in g.conditions.items()] for g in namesakes]
        counts_tell = len({g.count for g in namesakes}) == len({g.instances for g in namesakes})
        for group, its in zip(namesakes, own, strict=True):
            its.append(f"{group.count:,} instances" if counts_tell else f"instances {group.instances[:8]}")
        shared = set(own[0]).intersection(*own)
        for group, its in zip(namesakes, own, strict=True):
            group.distinction = ", ".join(term for term in its if term not in shared)


def _natural(text: str) -> list[Any]:
    """A key by which n=64 comes before n=128."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]{1,18})", text))]
