"""The best score so far along recorded episodes, against what had been spent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lsopt.results.result import Test

NOT_RECORDED = "No trajectory was recorded. Pass --record N to `lsopt run` or `lsopt eval`."


@dataclass(frozen=True)
class Course:
    """One episode. Arrays have an entry for the start and one for each step."""

    size: int
    best: np.ndarray
    moves: np.ndarray
    evaluations: np.ndarray
    """The episode's total, spread evenly over its steps."""
    seconds: np.ndarray
    """At the mean pace of the whole test: single steps are too short to time."""
    solution: np.ndarray | None


def courses(test: Test) -> Iterator[Course]:
    """The recorded episodes, in the order of their instances."""
    kept = test.trajectories
    pace = test.seconds / test.scores.size / max(kept["steps"].mean(), 1)
    for index, (steps, size) in enumerate(zip(kept["steps"], kept["sizes"], strict=True)):
        best, moves = kept["scores"][index, : steps + 1], kept["moves"][index, :steps]
        solution = None
        if "starts" in kept:
            flips = moves[: best.argmax()]
            solution = (kept["starts"][index, :size] + np.bincount(flips[flips >= 0], minlength=size)) % 2
        yield Course(
            int(size),
            best,
            np.concatenate([[0], np.cumsum(moves >= 0)]),
            np.linspace(0, kept["evaluations"][index], steps + 1),
            pace * np.arange(steps + 1),
            solution,
        )
