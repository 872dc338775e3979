"""How long an episode may run."""

import re
from dataclasses import dataclass

import numpy as np

from lsopt.interfaces.options import Option

UNLIMITED = 1 << 53
_COUNT = Option(None, "", minimum=1, maximum=UNLIMITED, type=int | None)
_SECONDS = Option(None, "", above=0, maximum=1e9, type=float | None)
_WORK = Option(None, "", minimum=1, maximum=UNLIMITED, type=float | None)
_STEP_OVERHEAD = 32  # what a step that scores all N moves costs beyond N, in the same units


@dataclass(frozen=True)
class Budget:
    """Limits per episode; the first one reached ends it. With none, the problem's default steps apply.

    Example:
        >>> Budget(steps="4n", seconds=2).steps
        '4N'
    """

    steps: int | str | None = None
    """A number, or a multiple of the instance's size such as "4N"."""
    evaluations: int | None = None
    seconds: float | None = None
    work: float | None = None
    """Counted work. A unit stands for about a nanosecond, and unlike seconds it repeats exactly."""

    def __post_init__(self) -> None:
        multiple = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)?n", str(self.steps).strip().lower())
        if multiple and float(multiple[1] or 1) > 0:
            steps = f"{float(multiple[1] or 1):.12g}N"
        else:
            steps = _COUNT.parse("The number of steps, unless a multiple such as 4N,", self.steps)
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "evaluations", _COUNT.parse("The number of evaluations", self.evaluations))
        object.__setattr__(self, "seconds", _SECONDS.parse("The time limit", self.seconds))
        object.__setattr__(self, "work", _WORK.parse("The amount of work", self.work))

    @property
    def counts_steps(self) -> bool:
        """Whether steps are one of the limits: they were given, or nothing was."""
        return self.steps is not None or self == Budget()

    def steps_for(self, sizes: np.ndarray, defaults: np.ndarray) -> np.ndarray:
        """The step limit on each instance."""
        if isinstance(self.steps, str):
            return np.ceil(float(self.steps[:-1]) * sizes).astype(np.int64)
        if self == Budget():
            return defaults
        if self.steps is None and self.evaluations:
            # A search may flip every bit for one evaluation. The cap only ends one that has stopped looking.
            return np.minimum(self.evaluations * sizes.astype(float), UNLIMITED).astype(np.int64)
        return np.full(len(sizes), self.steps or UNLIMITED, dtype=np.int64)

    def expected_steps(self, sizes: np.ndarray, defaults: np.ndarray) -> np.ndarray:
        """About how many steps of scoring all moves cost as much as the counted limits allow."""
        steps = np.minimum(self.steps_for(sizes, defaults), self.evaluations or UNLIMITED)
        return (
            steps if self.work is None else np.minimum(steps, np.ceil(self.work / (sizes + _STEP_OVERHEAD)))
        )
