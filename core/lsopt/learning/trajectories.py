"""Test episodes replayed and kept step by step, for `--record`."""

import numpy as np

from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.local_policy import LocalPolicy
from lsopt.engine.policy import Policy
from lsopt.errors import InputError
from lsopt.interfaces.bit_problem import BitProblem

_MOST_BYTES, _STEP_BYTES, _FLIP_BYTES = 1 << 30, 24, 4
_FEATURE_BYTES = 32 << 20


def check_recording(episodes: int, steps: int, flips: int = 0) -> None:
    if episodes * (steps * _STEP_BYTES + flips * _FLIP_BYTES) > _MOST_BYTES:
        raise InputError(f"Recording {episodes:,} episodes of {steps:,} steps needs more than 1 GiB.")


def trajectories(
    evaluator: Evaluator, weights: np.ndarray, episodes: Episodes, budget: Budget, longest: int, flips: int
) -> dict[str, np.ndarray]:
    """Run episodes of at most `longest` steps and `flips` flips, and keep what docs/results.md lists."""
    check_recording(len(episodes), longest, flips)
    instances, which = evaluator.instances, episodes.instances
    over_bits = isinstance(instances.problems[0], BitProblem)
    keep = Keep(over_bits, paths=True, steps=max(1, longest), flips=max(1, flips) * over_bits)
    rollouts = evaluator.run(weights[None], episodes, budget, keep)
    raw = {name: evaluator.device.get(array) for name, array in rollouts.kept.items()}
    steps = rollouts.steps[0]
    # An episode that ends early stays at its last value and score.
    held = np.minimum(np.arange(steps.max() + 1), steps[:, None])
    kept = {"steps": steps, "sizes": instances.sizes[which], "evaluations": rollouts.evaluations[0]}
    kept["moves"] = np.where(held[:, :-1] < steps[:, None], raw["moves"][:, : steps.max()], -1)
    for name in ("values", "scores"):
        values = np.take_along_axis(raw[name], held, axis=1)
        kept[name] = values * instances.unit[which, None] + instances.offset[which, None]
    if over_bits:
        flips_made = np.take_along_axis(raw["flips_made"], held, axis=1)
        kept["evaluated"] = np.take_along_axis(raw["evaluated"], held, axis=1)
        kept["starts"] = raw["bits"].copy()
        for bits, flipped, made, scores in zip(
            kept["starts"], raw["flips"], flips_made, kept["scores"], strict=True
        ):
            np.bitwise_xor.at(bits, flipped[: made[scores.argmax()]], 1)  # back from the best solution
        if (flips_made[:, -1] != (kept["moves"] >= 0).sum(axis=1)).any():
            kept |= {"flips": raw["flips"], "flips_made": flips_made}
    return kept | _first_features(evaluator, weights, episodes, budget, int(steps[0]))


def _first_features(
    evaluator: Evaluator, weights: np.ndarray, episodes: Episodes, budget: Budget, steps: int
) -> dict[str, np.ndarray]:
    """What a policy saw in the first episode, [step, feature, move], unless that is too much."""
    agent, instances = evaluator.agent, evaluator.instances
    shape = (max(1, steps), agent.feature_count, instances.shape.stride)
    scores_all_moves = isinstance(agent, Policy) and not isinstance(agent, LocalPolicy)
    if not scores_all_moves or np.prod(shape) * np.float32().nbytes > _FEATURE_BYTES:
        return {}
    first = Episodes(episodes.instances[:1], episodes.start_keys[:1], episodes.move_keys[:1])
    replay = evaluator.run(weights[None], first, budget, Keep(paths=True, features_every=1, steps=shape[0]))
    features = evaluator.device.get(replay.kept["features"]).reshape(shape)
    return {"features": features[:steps, :, : instances.sizes[first.instances[0]]]}
