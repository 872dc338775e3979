"""The test of one set of parameters: every start on every instance, re-scored exactly."""

from dataclasses import dataclass

import numpy as np

from lsopt.data.instances import Instances, generated
from lsopt.data.splits import Splits
from lsopt.engine.batch import Episodes, Keep, Rollouts
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import MAX_KEPT_BYTES, Evaluator
from lsopt.engine.selection import evaluator_for
from lsopt.errors import InputError, PluginError
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.problem import Instance
from lsopt.learning.feasibility import feasible, has_constraints
from lsopt.learning.request import Request
from lsopt.learning.trajectories import check_recording, trajectories
from lsopt.results.result import Test
from lsopt.results.settings import TestSettings

_TEST_KEY = 2 << 32
MAX_EPISODES = 10_000_000
_TALLY_BYTES = 40  # kept of each episode beside its bits


@dataclass(frozen=True)
class Protocol:
    """How methods are tested. Starts follow from the seed and an instance's place: all methods share them."""

    instances: Instances
    restarts: int
    budget: Budget
    seed: int = 0
    record: int = 0
    """The number of instances whose first episode is kept step by step."""

    def __post_init__(self) -> None:
        instances = self.instances
        _check_size(len(instances) * self.restarts, instances.shape.size)
        if self.record and self.budget.seconds:
            raise InputError("--record needs a budget in steps, evaluations or work, not a time limit.")
        if self.budget.counts_steps and not (self.budget.evaluations or self.budget.work):
            longest = int(self.budget.steps_for(instances.sizes, instances.steps).max())
            check_recording(min(self.record, len(instances)), longest)

    @classmethod
    def of(cls, splits: Splits, request: Request, seed: int) -> "Protocol":
        """The test that a request asks for. One that is too large is refused before it is generated."""
        problem = splits.problems("test")[0]
        restarts = request.restarts or problem.restarts
        if splits.generates("test") and request.test_instances:
            samples = generated(splits.generators, "test", len(splits.generators))
            _check_size(request.test_instances * restarts, samples.shape.size)
        return cls(splits["test"], restarts, request.budget, seed, request.record or 0)

    def settings(self) -> TestSettings:
        steps = np.unique(self.budget.steps_for(self.instances.sizes, self.instances.steps))
        step_limits = f"{steps[0]} to {steps[-1]}" if len(steps) > 1 else str(steps[0])
        return TestSettings(self.restarts, self.seed, self.record, self.instances.sense, step_limits)

    def test(self, agent: Agent, weights: np.ndarray, device: Device) -> Test:
        instances = self.instances
        evaluator = evaluator_for(agent, instances, device)
        over_bits = isinstance(instances.problems[0], BitProblem)
        episodes = Episodes.of(np.arange(len(instances)), self.restarts, _TEST_KEY, self.seed)
        rollouts = evaluator.run(weights[None], episodes, self.budget, Keep(solutions=over_bits))
        scores = rollouts.scores.reshape(len(instances), -1)
        test = Test(scores, int(rollouts.moves.sum()), int(rollouts.evaluations.sum()), rollouts.seconds)
        test.sizes = instances.sizes
        if any(instances.names):
            test.names = np.array([name.encode(errors="replace") for name in instances.names])
        if over_bits:
            bits = device.get(rollouts.kept["bits"]).reshape(*scores.shape, -1)
            test.scores = np.empty_like(scores)
            test.feasible = np.empty(scores.shape, bool) if has_constraints(instances) else None
            for index in range(len(instances)):
                instance = instances[index]
                test.scores[index] = _exact(instance, bits[index], scores[index])
                if test.feasible is not None:
                    test.feasible[index] = feasible(instance, bits[index])
            test.solutions = bits[np.arange(len(instances)), test.scores.argmax(axis=1)]
        if self.record:
            test.trajectories = self._trajectories(evaluator, weights, rollouts)
        return test

    def _trajectories(
        self, evaluator: Evaluator, weights: np.ndarray, test: Rollouts
    ) -> dict[str, np.ndarray]:
        """Replay first starts: the same keys give the same episodes."""
        which = np.arange(min(self.record, len(self.instances)))
        steps, flips = (int(counts[0, which * self.restarts].max()) for counts in (test.steps, test.moves))
        episodes = Episodes.of(which, 1, _TEST_KEY, self.seed)
        return trajectories(evaluator, weights, episodes, self.budget, steps, flips)


def _exact(instance: Instance, bits: np.ndarray, tracked: np.ndarray) -> np.ndarray:
    """The scores of some solutions, computed from their bits. They must agree with the kernel's."""
    exact = instance.problem.scores(instance, bits[:, : instance.size])
    typical_gain = abs(instance.unit) / instance.gain_scale
    if not np.allclose(exact, tracked, rtol=1e-6, atol=1e-3 * typical_gain):
        raise PluginError(
            f"Problem {instance.problem.name}: the value tracked through its gains differs from its "
            f"objective. Run `lsopt plugins check {instance.problem.name}`."
        )
    return exact


def _check_size(episodes: int, size: int) -> None:
    if episodes > MAX_EPISODES or episodes * (size + _TALLY_BYTES) > MAX_KEPT_BYTES:
        raise InputError(f"A test of {episodes:,} episodes is too large. Use fewer instances or restarts.")
