"""Methods that may be compared, each with the runs of all its files."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lsopt.results import storage
from lsopt.results.result import Result, Run, Test
from lsopt.results.settings import Settings
from lsopt.text import printable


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

    @property
    def tests(self) -> list[Test]:
        return [run.test for run in self.runs if run.test]

    @functools.cached_property
    def scores(self) -> np.ndarray:
        """[seed, instance, start]."""
        return np.array([test.scores for test in self.tests])

    @functools.cached_property
    def feasible(self) -> np.ndarray:
        """[seed, instance, start]: whether an episode broke no hard constraint."""
        everywhere = np.ones(self.scores.shape[1:], bool)
        return np.array([everywhere if test.feasible is None else test.feasible for test in self.tests], bool)

    @property
    def is_policy(self) -> bool:
        return self.results[0].settings.method.network is not None

    @property
    def reads_structure(self) -> bool:
        return any(result.settings.method.reads_structure for result in self.results)

    @property
    def published(self) -> float | None:
        return next((r.settings.published for r in self.results if r.settings.published is not None), None)

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(printable(r.settings.remark) for r in self.results if r.settings.remark))

    @property
    def has_learning_curve(self) -> bool:
        """Whether it was validated on this problem. A shipped policy's curve may be from another."""
        here = any(_trained_here(result.settings) for result in self.results)
        return here and any(len(run.validation.get("score", ())) for run in self.runs)

    @property
    def recorded_results(self) -> list[Result]:
        return [result for result in self.results if result.settings.testing.record]

    def recorded(self) -> list[Run]:
        """The runs that have trajectories, which are read only now."""
        if self.carried:
            runs = [whole(result).baseline or result.runs[0] for result in self.recorded_results]
        else:
            runs = distinct_runs(map(whole, self.recorded_results))
        return [run for run in runs if run.test and run.test.trajectories]


@dataclass
class Group:
    """Methods that met the same instances, from the same starts, with the same budget."""

    source: str
    """The problem: its name in a suite, its spec, or the path of its files."""
    budget: str
    instances: str
    """Their fingerprint."""
    count: int
    conditions: dict[str, Any]
    entries: list[Entry] = field(default_factory=list)
    distinction: str = ""
    """What sets it apart from other groups of the same problem and budget."""

    @property
    def title(self) -> str:
        return f"{self.source}, {self.budget}" + (f" ({self.distinction})" if self.distinction else "")

    @property
    def results(self) -> list[Result]:
        return [result for entry in self.entries for result in entry.results]

    @property
    def sense(self) -> str | None:
        return self.results[0].settings.testing.sense

    @property
    def from_files(self) -> bool:
        data = self.results[0].settings.data
        return data.test is not None or data.problem is None

    @functools.cached_property
    def names(self) -> list[str]:
        """Of the instances: their files where those are known, or else their numbers."""
        if (stored := self._stored("names")) is not None:
            return [printable(name.decode(errors="replace")) for name in stored]
        return (
            [self.source] if self.from_files and self.count == 1 else [str(i + 1) for i in range(self.count)]
        )

    @property
    def unlike_sizes(self) -> bool:
        if (sizes := self._stored("sizes")) is not None:
            return bool(np.ptp(sizes))
        return " to " in self.conditions.get("steps", "")  # the only trace of sizes in older files

    def _stored(self, name: str) -> np.ndarray | None:
        found = (getattr(test, name) for entry in self.entries for test in entry.tests)
        return next((array for array in found if array is not None), None)

    @property
    def machines(self) -> list[str]:
        found = {(result.device, result.versions.get("processor")) for result in self.results}
        return sorted(printable(", ".join(filter(None, machine))) for machine in found)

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


def _trained_here(settings: Settings) -> bool:
    return settings.training.trained_on in (None, settings.data.train or settings.data.problem_label)
