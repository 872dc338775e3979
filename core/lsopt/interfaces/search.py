"""The interface of local searches, whose training is the tuning of their parameters."""

from typing import ClassVar

import numpy as np

from lsopt.interfaces.agent import Agent
from lsopt.interfaces.optimizer import Memory, Optimizer, Plan
from lsopt.interfaces.problem import Instance, Problem
from lsopt.interfaces.task import Task


class LocalSearch(Optimizer, Agent):
    """A hand-written policy. Its parameters, `p.params`, are tuned on training instances.

    Example:
        >>> import lsopt
        >>> class Greedy(lsopt.LocalSearch):
        ...     name = "greedy"
        ...
        ...     def choose(self, p, s):
        ...         lsopt.looked(p, p.n)
        ...         return lsopt.argbest(p, p.gains)
    """

    kind = "search"
    requires = frozenset({"bits"})
    fits_budget = True
    parameters: ClassVar[tuple[str, ...]] = ()
    bounds: ClassVar[dict[str, tuple[float | None, float | None]]] = {}
    """The range in which a trainer keeps a parameter: `{"noise": (0, 1), "rate": (0, None)}`.

    One that is not listed has the range and type of the option of its name, or else is free.
    """

    def grid(self, size: int) -> np.ndarray:
        """List the values of `parameters` to tune among.

        Args:
            size: The most bits of an instance.

        Returns:
            [candidate, parameter]
        """
        return np.zeros((1, 0))

    def untuned(self, instance: Instance) -> np.ndarray:
        """Choose the parameters when there is no time to tune, as in `solve`.

        Args:
            instance: The instance to search.

        Returns:
            One number for each name in `parameters`. By default, the middle row of `grid`.
        """
        grid = self.grid(instance.size)
        return grid[len(grid) // 2]

    def plan(self, problem: Problem) -> Plan:
        # Searches are cheap, and a baseline tuned on a handful of episodes would flatter its rivals.
        return Plan(generations=4, batch=1000, validations=1, validation_starts=1, relative_speed=12)

    def initialise(self, task: Task) -> Memory:
        grid = self.grid(task.shape.size)
        return {"policy": grid[len(grid) // 2], "grid": grid, "totals": np.zeros(len(grid))}

    def step(self, task: Task, memory: Memory) -> None:
        """Race the candidates: all survivors meet one more batch, and the best quarter goes on."""
        if len(memory["grid"]) > 1:
            totals = memory["totals"] + task.evaluate(memory["grid"])
            kept = np.argsort(-totals, kind="stable")[: max(4, len(totals) // 4)]
            memory.update(policy=memory["grid"][kept[0]], grid=memory["grid"][kept], totals=totals[kept])
