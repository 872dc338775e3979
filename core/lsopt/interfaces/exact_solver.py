"""The interface of complete solvers, such as a SAT solver, that help the local search of `solve`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class ExactTurn:
    """What an exact solver starts from, and how long it may go on. The first limit reached ends the turn.

    Example:
        >>> turn = ExactTurn(np.zeros(3, np.int8), True, seconds=0.5, work=None, should_stop=lambda: False)
        >>> turn.should_stop()
        False
    """

    bits: np.ndarray
    """The best solution so far."""
    feasible: bool
    seconds: float | None
    work: int | None
    """A counted limit, in units of about a nanosecond. Without `seconds`, the turn must repeat exactly."""
    should_stop: Callable[[], bool]
    """True after Ctrl-C, or once the whole budget's time is up. Any thread may call it."""


@dataclass(frozen=True)
class ExactAnswer:
    """What a turn has found.

    Example:
        >>> ExactAnswer(proof="optimal").bits is None  # nothing beats the turn's own bits
        True
    """

    bits: np.ndarray | None = None
    """A solution, if one was found. `solve` scores it, and keeps it if it is better."""
    proof: Literal["optimal", "infeasible"] | None = None
    """That nothing beats `bits`, or else the turn's bits; or that no solution is feasible."""


class ExactSolver(ABC):
    """Takes turns with the local search on one instance, in plain Python. See `BitProblem.exact_solver`.

    Example:
        >>> class AllOnes(ExactSolver):
        ...     name = "all-ones"
        ...
        ...     def improve(self, turn):
        ...         return ExactAnswer(np.ones_like(turn.bits))
    """

    name: str
    """How `solve` calls it when it says what it used."""
    setup_work: float = 0.0
    """Roughly the nanoseconds that it needs before it can help. If they are many, `solve` tries without."""

    @abstractmethod
    def improve(self, turn: ExactTurn) -> ExactAnswer:
        """Look for better bits or a proof. What it learns may be kept for the next turn.

        Args:
            turn: The best solution so far, and the limits of this turn.

        Returns:
            What it has found, which may be nothing.
        """

    def close(self) -> None:
        """Free what it holds. Called once, when the search ends."""
