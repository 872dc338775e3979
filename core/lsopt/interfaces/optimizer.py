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
    """An optimizer's default budget. `--generations` and `--batch` override it.

    Example:
        >>> Plan(generations=100, batch=50).validations
        20
    """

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
    """What `--optimizer` names: a Trainer, or a LocalSearch that tunes itself.

    It proposes parameters and learns from their returns or episodes, and knows nothing of bits.

    Example:
        >>> import lsopt
        >>> [lsopt.create(lsopt.Optimizer, name).kind for name in ("cma-es", "tabu")]
        ['trainer', 'search']
    """

    kind = "optimizer"
    follows_gradients: ClassVar[bool] = False
    """Whether it calls `task.record`, which needs a head that samples."""

    def plan(self, problem: Problem) -> Plan:
        """Choose the budget of a run in which the user sets none.

        Args:
            problem: The problem that is trained on, or the first of several.

        Returns:
            The plan.
        """
        return Plan(generations=300)

    def initialise(self, task: Task) -> Memory:
        """Start a run. A resumed one does not call this.

        Args:
            task: The run: it draws batches, and says where training stands.

        Returns:
            The memory, whose entry "policy" holds the first parameters.
        """
        return {"policy": task.initial()}

    @abstractmethod
    def step(self, task: Task, memory: Memory) -> dict[str, float] | None:
        """Run one generation.

        Args:
            task: The run: it draws batches, and says where training stands.
            memory: To be updated in place. Nothing that changes may be kept on `self`.

        Returns:
            Figures to record as learning curves, or None.
        """


class Trainer(Optimizer):
    """An optimizer of a network's parameters.

    Example:
        >>> import lsopt
        >>> class Jitter(lsopt.Trainer):
        ...     name = "jitter"
        ...
        ...     def step(self, task, memory):
        ...         tried = task.rng.normal(memory["policy"], 0.1, (8, len(memory["policy"])))
        ...         memory["policy"] = tried[task.evaluate(tried).argmax()]
    """

    kind = "trainer"
