"""Comparisons of a GPU, real or stand-in, with the CPU, and settings that use every built-in between them."""

import numpy as np
import pytest

import lsopt
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from support import agent_for, make, names, parameters

# Sizes are no multiples of 16, so that loops end in part of a vector.
NK, MAXCUT = "nk:n=37", "maxcut:n=41"
EVERY_ENCODER = "+".join(name for name in names(lsopt.Encoder) if name != "field")


def _cases():
    installed = lsopt.installed()
    yield from ((NK, {"optimizer": search}) for search in names(lsopt.LocalSearch))
    for name, problem in installed.of(lsopt.Problem).items():
        # Penalty models run as qubo.
        if problem.compiled and installed.packages[problem] == "lsopt" and "penalty" not in problem.options:
            if "bits" not in problem.provides:
                yield name, {}
            elif name != "nk":
                yield f"{name}:n=21", {"optimizer": "lookahead-tabu"}
                special = set(names(lsopt.LocalSearch, problem.provides)) - set(names(lsopt.LocalSearch))
                yield from ((f"{name}:n=21", {"optimizer": search}) for search in sorted(special))
    yield NK, {"optimizer": "tabu:rng=state,aspiration=true"}
    yield NK, {"encoder": EVERY_ENCODER, "network": "deepsets:hidden=2,activation=sigmoid"}
    yield from ((NK if head != "sweep" else MAXCUT, {"head": head}) for head in names(lsopt.Head))


CASES = [
    pytest.param(problem, method, id=" ".join([problem, *method.values()])) for problem, method in _cases()
]


def episodes_on(device, problem, steps, starts, **method):
    """All that is kept of some episodes, as arrays with a row for each."""
    found = make(problem, 4)
    agent = agent_for(found, **method)
    params, episodes = parameters(agent, found, 2, 0.5), Episodes.of(np.array([3, 0, 2, 0, 1]), starts, 1)
    keep = Keep("bits" in found.problems[0].provides, True, 1)
    rollouts = evaluator_for(agent, found, device).run(params, episodes, Budget(steps), keep)
    totals = {"totals": np.stack([rollouts.scores.T.ravel(), rollouts.evaluations.T.ravel()], axis=1)}
    return {name: device.get(array) for name, array in rollouts.kept.items()} | totals


def compare(gpu, problem, steps=12, starts=1, **method):
    """Require that episodes agree with the CPU's in every move, value and feature, and return them.

    The devices round a network's scores differently, so one policy's episode in ten may take another turn.
    """
    ours, theirs = (
        episodes_on(device, problem, steps, starts, **method) for device in (gpu, open_device("cpu", 1))
    )
    same = (ours["moves"] == theirs["moves"]).all(axis=1) & np.isclose(ours["values"], theirs["values"]).all(
        axis=1
    )
    assert same.mean() >= (1 if "optimizer" in method else 0.9), f"{same.mean():.0%} of episodes agree"
    for name, array in ours.items():
        np.testing.assert_allclose(array[same], theirs[name][same], atol=1e-4, rtol=1e-5, err_msg=name)
    return ours
