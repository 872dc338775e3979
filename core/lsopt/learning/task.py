"""What an optimizer is given: batches of training episodes, and the account of what they cost."""

import contextlib
import functools
from collections.abc import Iterator

import numpy as np

from lsopt.engine.batch import Episodes, Keep, Rollouts
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.policy import Policy
from lsopt.interfaces.optimizer import Plan
from lsopt.interfaces.task import Differentiator, Recording, Task
from lsopt.learning.coordinates import Coordinates
from lsopt.results.result import Cost

RECORDING_BYTES = 64 << 20
_STARTING, _STEPPING, _DRAWING = range(3)


class TrainingTask(Task):
    """Runs a trainer's batches on an evaluator, and adds them to the cost of the run."""

    def __init__(
        self,
        evaluator: Evaluator,
        budget: Budget,
        plan: Plan,
        seed: int,
        cost: Cost,
        start: np.ndarray | None = None,
        coordinates: Coordinates | None = None,
    ) -> None:
        """Training begins at `start`, if given. With `coordinates`, the trainer tunes a search."""
        self._start, self._coordinates = start, coordinates
        self._evaluator, self._budget, self._seed, self._cost = evaluator, budget, seed, cost
        self.problems, self.shape = evaluator.instances.problems, evaluator.instances.shape
        self.torch_device = evaluator.device.torch_name
        self.generations, self.batch = plan.generations, plan.batch
        self.generation = 0
        self.rng = np.random.default_rng([seed, _STARTING])
        self.validation = None
        self.mean_return = np.nan
        self._draws = 0

    def begin_generation(self, generation: int) -> None:
        self.generation, self._draws, self.mean_return = generation, 0, np.nan
        self.rng = np.random.default_rng([self._seed, _STEPPING, generation])

    @property
    def _policy(self) -> Policy:
        assert isinstance(self._evaluator.agent, Policy)
        return self._evaluator.agent

    def initial(self) -> np.ndarray:
        if self._coordinates:
            return np.zeros(len(self._coordinates))
        if self._start is not None:
            return np.array(self._start, dtype=np.float64)
        return np.asarray(self._policy.network.initial(self.rng), dtype=np.float64)

    def evaluate(self, candidates: np.ndarray) -> np.ndarray:
        if self._coordinates:
            candidates = self._coordinates.parameters(candidates)
        return self._roll(np.asarray(candidates), self._draw(1), Keep()).returns.mean(axis=1)

    def record(self, params: np.ndarray, repeats: int = 1) -> Recording:
        from lsopt.learning.recording import recording_of

        episodes, instances = self._draw(repeats), self._evaluator.instances
        which = episodes.instances
        limits = self._budget.steps_for(instances.sizes[which], instances.steps[which])
        if self._budget.evaluations:  # each step of a policy evaluates all moves
            limits = np.minimum(limits, -(-self._budget.evaluations // instances.moves[which]))
        size = len(episodes) * int(limits.max()) * self._policy.feature_count * self.shape.stride * 4
        every = min(-(-size // RECORDING_BYTES), int(limits.min()))
        rollouts = self._roll(
            params[None], episodes, Keep(paths=True, features_every=every, steps=int(limits.max()))
        )
        return recording_of(rollouts, self._evaluator, which, limits, every)

    @functools.cached_property
    def differentiator(self) -> Differentiator:
        from lsopt.learning.gradients import ShardedDifferentiator

        return ShardedDifferentiator(self._policy, self.shape, self._evaluator.device)

    def _draw(self, repeats: int) -> Episodes:
        self._draws += 1
        which = np.sort(self.rng.integers(len(self._evaluator.instances), size=max(1, self.batch // repeats)))
        return Episodes.of(which, 1, _DRAWING, self._seed, self.generation, self._draws, repeats=repeats)

    def _roll(self, candidates: np.ndarray, episodes: Episodes, keep: Keep) -> Rollouts:
        with self.timed("rollout_seconds"):
            rollouts = self._evaluator.run(candidates, episodes, self._budget, keep)
        self._cost.episodes += rollouts.moves.size
        self._cost.moves += int(rollouts.moves.sum())
        self._cost.evaluations += int(rollouts.evaluations.sum())
        self.mean_return = float(rollouts.returns.mean())
        return rollouts

    @contextlib.contextmanager
    def timed(self, account: str) -> Iterator[None]:
        """Add the time of a block, less any compilation in it, to a field of the cost."""
        began = self._evaluator.device.clock()
        yield
        setattr(self._cost, account, getattr(self._cost, account) + self._evaluator.device.clock() - began)
