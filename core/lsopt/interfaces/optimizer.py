"""The interface of optimizers, which propose parameters and learn from their returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.task import Task

Memory = dict[str, Any]
"""All that an optimizer knows between generations: arrays, numbers and nested dicts. It is checkpointed.

The entry "policy" holds the parameters that it proposes for validation.
"""


@dataclass(frozen=True)
class Plan:
    """An optimizer's default budget."""

    generations: int
    batch: int = 100
    """Training episodes per candidate and generation."""
    validations: int | None = 20
    """How often the proposed policy is validated in all, or None for every generation."""
    validation_starts: int = 10
    shrinks: bool = True
    """Whether the budget is cut on large instances, so that a first try stays short."""
    relative_speed: float = 1.0
    """How many times faster than a policy's its steps are. The cut begins on episodes that much larger."""


class Optimizer(Plugin, ABC):
    """Proposes parameters and learns from their returns or episodes. It knows nothing of bits."""

    kind = "optimizer"
    follows_gradients: ClassVar[bool] = False
    """Whether it calls `task.record`, which needs a head that samples."""

    def plan(self, problem: Problem) -> Plan:
        return Plan(generations=300)

    def initialise(self, task: Task) -> Memory:
        return {"policy": task.initial()}

    @abstractmethod
    def step(self, task: Task, memory: Memory) -> dict[str, float] | None:
        """Run one generation and update `memory`. Return any figures to record as learning curves."""


class Trainer(Optimizer):
    """An optimizer of a network's parameters."""

    kind = "trainer"
