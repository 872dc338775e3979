"""Progress reports from a long job."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """A report from a job under way. One with a `note` carries nothing else.

    Example:
        `lsopt.run(progress=lambda report: print(report.stage, report.done, report.total))`
    """

    stage: str = ""
    done: int = 0
    total: int = 0
    score: float | None = None
    """The best so far: a validation score, or in `solve` an objective."""
    seconds_left: float | None = None
    note: str = ""


Observer = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The observer of a job that nobody watches."""
