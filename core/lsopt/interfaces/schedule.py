"""The interface of step-size schedules, which any trainer may use."""

from abc import ABC, abstractmethod

from lsopt.interfaces.plugin import Plugin


class Schedule(Plugin, ABC):
    """A factor for a step size, from the progress of a run.

    Example:
        >>> import lsopt
        >>> lsopt.create(lsopt.Schedule, "h3").factor(0.7, 25, 100)
        0.75
    """

    kind = "schedule"

    @abstractmethod
    def factor(self, score: float, generation: int, generations: int) -> float:
        """Scale the step size of one generation.

        Args:
            score: The mean return of the current point.
            generation: The generation, from 0.
            generations: How many there will be.

        Returns:
            A finite number from 0 up.
        """
