"""The interface of step-size schedules, which any trainer may use."""

import math
from abc import ABC, abstractmethod

from lsopt import registry
from lsopt.errors import InputError
from lsopt.plugin import Plugin


class Schedule(Plugin, ABC):
    """A factor for a step size, from the progress of a run."""

    kind = "schedule"

    @abstractmethod
    def factor(self, score: float, generation: int, generations: int) -> float:
        """A number of at least zero, for the current point's mean return and a generation counted from 0."""

    @staticmethod
    def parse_sum(text: str) -> list[tuple[float, "Schedule"]]:
        """The weights and schedules of a sum such as `0.5*h1+2*h3`."""
        terms = []
        for term in text.split("+"):
            written, _, name = term.rpartition("*")
            try:
                weight = float(written or 1)
            except ValueError:
                weight = math.nan
            if not 0 < weight < math.inf:
                raise InputError(f"In the schedule {text!r}, {written!r} is not a positive weight.")
            terms.append((weight, registry.create(Schedule, name)))
        return terms
