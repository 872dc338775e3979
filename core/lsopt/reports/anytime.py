"""The best score so far along recorded episodes, against what had been spent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lsopt.reports.groups import Entry
from lsopt.results.result import Test

NOT_RECORDED = "No trajectory was recorded. Pass --record N to `lsopt run` or `lsopt eval`."


@dataclass(frozen=True)
class Course:
    """One episode. Arrays have an entry for the start and one for each step."""

    size: int
    best: np.ndarray
    moves: np.ndarray
    evaluations: np.ndarray
    """Where a file has only the episode's total, that is spread evenly over its steps."""
    seconds: np.ndarray
    """At the mean pace of the whole test: single steps are too short to time."""
    solution: np.ndarray | None
    feasible: bool

    def best_at(self, axis: str, spent: np.ndarray) -> np.ndarray:
        """The best score when so many moves, evaluations or seconds had been spent."""
        return self.best[np.maximum(np.searchsorted(getattr(self, axis), spent, "right") - 1, 0)]


Recordings = dict[str, list[list[Course]]]
"""Episodes by the name of their method, then by seed, then by instance."""


def recordings_of(entries: list[Entry]) -> Recordings:
    """The episodes of the methods that recorded any, on the instances that all of these recorded."""
    found = {
        entry.name: [list(courses(run.test)) for run in entry.recorded() if run.test] for entry in entries
    }
    shared = min((len(episodes) for seeds in found.values() for episodes in seeds), default=0)
    return {name: [episodes[:shared] for episodes in seeds] for name, seeds in found.items() if seeds}


def courses(test: Test) -> Iterator[Course]:
    """The recorded episodes, in the order of their instances."""
    kept = test.trajectories
    pace = test.seconds / test.scores.size / max(kept["steps"].mean(), 1)
    for index, (steps, size) in enumerate(zip(kept["steps"], kept["sizes"], strict=True)):
        best, moves = kept["scores"][index, : steps + 1], kept["moves"][index, :steps]
        flips, made = moves[moves >= 0], np.concatenate([[0], np.cumsum(moves >= 0)])
        if "flips" in kept:
            flips, made = kept["flips"][index], kept["flips_made"][index, : steps + 1]
        solution = None
        if "starts" in kept:
            changed = np.bincount(flips[: made[best.argmax()]], minlength=size)
            solution = (kept["starts"][index, :size] + changed) % 2
        evaluations = np.linspace(0, kept["evaluations"][index], steps + 1)
        if "evaluated" in kept:
            evaluations = kept["evaluated"][index, : steps + 1]
        feasible = test.feasible is None or bool(test.feasible[index, 0])
        yield Course(int(size), best, made, evaluations, pace * np.arange(steps + 1), solution, feasible)
