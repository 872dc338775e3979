"""A control task that is given as environments with Gymnasium's interface."""

import functools
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from lsopt.engine.episode import OUT_OF_BUDGET, TERMINATED
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.problem import ControlProblem, Instance, State
from lsopt.interfaces.slots import HostSlots
from lsopt.primitives import random_bits

_USUAL_STEPS = 1000
_SEEDS = 1 << 31  # environments hand their seed to `np.random.seed`, or to a C int


class _Sizes(NamedTuple):
    observation: int
    actions: int
    steps: int


def import_gymnasium() -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError("This needs Gymnasium. In lsopt's folder, run: pip install '.[gym]'") from None
    return gymnasium


class HostControlProblem(ControlProblem):
    """A task whose episodes run in Gymnasium environments, with vector observations and discrete actions.

    Example:
        >>> class Acrobot(lsopt.HostControlProblem):
        ...     name = "acrobot"
        ...     def make(self, gymnasium):
        ...         return gymnasium.make("Acrobot-v1")
    """

    compiled = False
    at_once = 256

    @abstractmethod
    def make(self, gymnasium: Any) -> Any:
        """Make one environment. Its time limit is the default budget: as `--steps`, it is a truncation.

        Args:
            gymnasium: The module, which is imported only when it is needed.

        Returns:
            A new environment.
        """

    @functools.cached_property
    def _sizes(self) -> _Sizes:
        gymnasium = import_gymnasium()
        with self.make(gymnasium) as environment:
            observations, actions = environment.observation_space, environment.action_space
            limit = getattr(environment.spec, "max_episode_steps", None)
        if not isinstance(observations, gymnasium.spaces.Box) or len(observations.shape) != 1:
            raise InputError(f"{self.label} must have vector observations, not {observations}.")
        if not isinstance(actions, gymnasium.spaces.Discrete):
            raise InputError(f"{self.label} must have discrete actions, not {actions}.")
        return _Sizes(observations.shape[0], int(actions.n), limit or _USUAL_STEPS)

    def generate(self, rng: np.random.Generator) -> Instance:
        return Instance(self._sizes.observation, {"salt": rng.integers(1 << 62)})

    @property
    def identity(self) -> str:
        return self.spec

    def moves(self, instance: Instance) -> int:
        return self._sizes.actions

    def steps(self, instance: Instance) -> int:
        return self._sizes.steps

    def return_scale(self, instance: Instance) -> float:
        return 1 / self.steps(instance)

    def state(self, instance: Instance) -> State:
        return {"seed": (np.uint64, 1)}

    def reset(self, p: Fields) -> None:
        p.seed[0] = random_bits(p) ^ np.uint64(p.salt)

    def step(self, p: Fields, move: int) -> float:
        return 0.0

    def _environment(self, slots: HostSlots, row: int) -> Any:
        return slots.resource(row, lambda: self.make(import_gymnasium()))

    def host_begin(self, slots: HostSlots, rows: np.ndarray) -> None:
        seeds = slots.read("p.seed")[:, 0] % _SEEDS
        starts = [self._environment(slots, row).reset(seed=int(seeds[row]))[0] for row in rows]
        slots.write("p.observation", rows, starts)

    def host_advance(self, slots: HostSlots, rows: np.ndarray) -> None:
        moves, outcomes = slots.read("p.last_move")[:, 0], []
        for row in rows:
            environment = self._environment(slots, row)
            outcomes.append(environment.step(int(environment.action_space.start + moves[row]))[:4])
        observations, rewards, terminated, truncated = map(np.array, zip(*outcomes, strict=True))
        slots.write("p.observation", rows, observations)
        slots.write("p.value", rows, rewards)
        slots.write("p.score", rows, slots.read("p.score")[rows, 0] + rewards.ravel())
        slots.write("p.done", rows, np.where(terminated, TERMINATED, np.where(truncated, OUT_OF_BUDGET, 0)))
