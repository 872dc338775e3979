"""The test of one set of parameters: every start on every instance, re-scored exactly."""

from dataclasses import dataclass

import numpy as np

from lsopt.data.instances import Instances, generated
from lsopt.data.splits import Splits
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import MAX_KEPT_BYTES, Evaluator
from lsopt.engine.policy import Policy
from lsopt.engine.selection import evaluator_for
from lsopt.errors import InputError, PluginError
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.learning.request import Request
from lsopt.results.result import Test
from lsopt.results.settings import TestSettings

_TEST_KEY = 2 << 32
MAX_EPISODES = 10_000_000
_FEATURE_BYTES = 32 << 20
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
            raise InputError("--record needs a budget in steps or evaluations, not a time limit.")
        longest = int(self.budget.steps_for(instances.sizes, instances.steps).max())
        if min(self.record, len(instances)) * longest * 24 > MAX_KEPT_BYTES // 4:
            raise InputError(
                f"Recording {self.record:,} episodes of {longest:,} steps needs more than 1 GiB."
            )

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
        if over_bits:
            bits = device.get(rollouts.kept["bits"]).reshape(*scores.shape, -1)
            test.scores = np.array([self._exact(i, bits[i], scores[i]) for i in range(len(instances))])
            test.solutions = bits[np.arange(len(instances)), test.scores.argmax(axis=1)]
        if self.record:
            test.trajectories = self._trajectories(evaluator, weights, over_bits)
        return test

    def _exact(self, index: int, bits: np.ndarray, tracked: np.ndarray) -> np.ndarray:
        instance = self.instances[index]
        exact = instance.problem.scores(instance, bits[:, : instance.size])
        typical_gain = abs(instance.unit) / instance.gain_scale
        if not np.allclose(exact, tracked, rtol=1e-6, atol=1e-3 * typical_gain):
            raise PluginError(
                f"Problem {instance.problem.name}: the value tracked through its gains differs from its "
                f"objective. Run `lsopt plugins check {instance.problem.name}`."
            )
        return exact

    def _trajectories(
        self, evaluator: Evaluator, weights: np.ndarray, over_bits: bool
    ) -> dict[str, np.ndarray]:
        """Replay first starts: the same keys give the same episodes."""
        instances, get, agent = self.instances, evaluator.device.get, evaluator.agent
        which = np.arange(min(self.record, len(instances)))
        episodes = Episodes.of(which, 1, _TEST_KEY, self.seed)
        rollouts = evaluator.run(weights[None], episodes, self.budget, Keep(over_bits, paths=True))
        steps = rollouts.steps[0]
        held = np.minimum(np.arange(steps.max() + 1), steps[:, None])
        kept = {"steps": steps, "sizes": instances.sizes[which], "evaluations": rollouts.evaluations[0]}
        kept["moves"] = np.where(
            held[:, :-1] < steps[:, None], get(rollouts.kept["moves"])[:, : steps.max()], -1
        )
        for name in ("values", "scores"):
            raw = np.take_along_axis(get(rollouts.kept[name]), held, axis=1)
            kept[name] = raw * instances.unit[which, None] + instances.offset[which, None]
        if over_bits:
            kept["starts"] = get(rollouts.kept["bits"]).copy()
            for bits, moves, best_at in zip(
                kept["starts"], kept["moves"], kept["scores"].argmax(1), strict=True
            ):
                np.bitwise_xor.at(bits, moves[:best_at][moves[:best_at] >= 0], 1)
        shape = (-1, agent.feature_count, instances.shape.stride)
        limit = self.budget.steps_for(instances.sizes[:1], instances.steps[:1])[0]
        if isinstance(agent, Policy) and limit * shape[1] * shape[2] * 4 <= _FEATURE_BYTES:
            first = Episodes.of(which[:1], 1, _TEST_KEY, self.seed)
            replay = evaluator.run(weights[None], first, self.budget, Keep(paths=True, features_every=1))
            kept["features"] = get(replay.kept["features"]).reshape(shape)[
                : steps[0], :, : instances.sizes[0]
            ]
        return kept


def _check_size(episodes: int, size: int) -> None:
    if episodes > MAX_EPISODES or episodes * (size + _TALLY_BYTES) > MAX_KEPT_BYTES:
        raise InputError(f"A test of {episodes:,} episodes is too large. Use fewer instances or restarts.")
