"""The interfaces of optimizers: trainers, and local searches, whose training is the tuning of a parameter."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from lsopt.agent import Agent
from lsopt.plugin import Plugin
from lsopt.problem import Instance, Problem

if TYPE_CHECKING:
    from lsopt.task import Task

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
    slack: float = 1.0
    """How many times the usual work an episode may take before the cut begins."""


class Optimizer(Plugin, ABC):
    """Proposes parameters and learns from their returns or episodes. It knows nothing of bits."""

    kind = "optimizer"
    follows_gradients: ClassVar[bool] = False
    """Whether it calls `task.record`, which needs a head that samples."""

    def plan(self, problem: Problem) -> Plan:
        return Plan(generations=300)

    def initialise(self, task: "Task") -> Memory:
        return {"policy": task.initial()}

    @abstractmethod
    def step(self, task: "Task", memory: Memory) -> dict[str, float] | None:
        """Run one generation and update `memory`. Return any figures to record as learning curves."""


class Trainer(Optimizer):
    """An optimizer of a network's parameters."""

    kind = "trainer"


class LocalSearch(Optimizer, Agent):
    """A hand-written policy. Its parameters, `p.params`, are tuned on training instances."""

    kind = "search"
    requires = frozenset({"bits"})
    parameters: ClassVar[tuple[str, ...]] = ()

    def grid(self, size: int) -> np.ndarray:
        """The candidates to tune among, [candidate, parameter], for instances of up to `size` bits."""
        return np.zeros((1, 0))

    def untuned(self, instance: Instance) -> np.ndarray:
        """The parameters for one instance when there is no time to tune, as in `solve`."""
        grid = self.grid(instance.size)
        return grid[len(grid) // 2]

    def plan(self, problem: Problem) -> Plan:
        # Searches are cheap, and a baseline tuned on a handful of episodes would flatter its rivals.
        return Plan(generations=4, batch=1000, validations=1, validation_starts=1, slack=12)

    def initialise(self, task: "Task") -> Memory:
        grid = self.grid(task.shape.size)
        return {"policy": grid[len(grid) // 2], "grid": grid, "totals": np.zeros(len(grid))}

    def step(self, task: "Task", memory: Memory) -> None:
        """Race the candidates: all survivors meet one more batch, and the best quarter goes on."""
        if len(memory["grid"]) > 1:
            totals = memory["totals"] + task.evaluate(memory["grid"])
            kept = np.argsort(-totals, kind="stable")[: max(4, len(totals) // 4)]
            memory.update(policy=memory["grid"][kept[0]], grid=memory["grid"][kept], totals=totals[kept])
