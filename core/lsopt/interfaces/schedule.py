"""The interface of step-size schedules, which any trainer may use."""

from abc import ABC, abstractmethod

from lsopt.interfaces.plugin import Plugin


class Schedule(Plugin, ABC):
    """A factor for a step size, from the progress of a run."""

    kind = "schedule"

    @abstractmethod
    def factor(self, score: float, generation: int, generations: int) -> float:
        """A number of at least zero, for the current point's mean return and a generation counted from 0."""
