"""Small ways into the evaluator, shared by the tests."""

import numpy as np

import lsopt
from lsopt.catalog.specs import problems_of
from lsopt.data import instances
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import open_device
from lsopt.learning.method import Method

TINY = {
    "generations": 3,
    "batch": 8,
    "restarts": 2,
    "train_instances": 4,
    "validation_instances": 2,
    "test_instances": 3,
    "baseline": False,
}
TINY_FLAGS = [f"--{key.replace('_', '-')}={value}" for key, value in TINY.items() if key != "baseline"]


def names(base, provides=frozenset({"bits"})):
    """The built-in plugins of a kind that suit a problem."""
    installed = lsopt.installed()
    return [
        name
        for name, p in installed.of(base).items()
        if p.requires <= provides and installed.packages[p] == "lsopt"
    ]


def make(problem, count=2):
    return instances.generated(problems_of(problem), "test", count)


def agent_for(found, optimizer=None, encoder=None, network=None, head=None):
    return Method.of(found.problems, optimizer, encoder, network, head).agent(found.shape)


def parameters(agent, found, count=1, spread=1.0):
    if isinstance(agent, lsopt.LocalSearch):
        return np.tile(agent.untuned(found[0]), (count, 1))
    size = len(agent.network.initial(np.random.default_rng(0)))
    return np.random.default_rng(1).normal(0, spread, (count, size))


def roll(agent, found, params=None, steps=None, starts=1, repeats=1, device="cpu", threads=1, features=False):
    """Run episodes and keep everything."""
    params = parameters(agent, found) if params is None else np.atleast_2d(params)
    episodes = Episodes.of(np.arange(len(found)), starts, 7, repeats=repeats)
    keep = Keep(isinstance(found.problems[0], lsopt.BitProblem), True, int(features))
    return Evaluator(agent, found, open_device(device, threads)).run(params, episodes, Budget(steps), keep)


def states(rollouts, row, size):
    """The bits before each step of an episode, and after the last."""
    moves = rollouts.kept["moves"][row]
    flips = np.zeros((len(moves) + 1, size), np.int8)
    flips[np.arange(1, len(moves) + 1), moves] = moves >= 0
    flipped = np.bitwise_xor.accumulate(flips)
    return flipped ^ flipped[rollouts.kept["scores"][row].argmax()] ^ rollouts.kept["bits"][row, :size]


def brute_gains(instance, bits):
    """The change in score of every flip, from the objective alone."""
    scores = instance.problem.scores(instance, np.vstack([bits ^ np.eye(len(bits), dtype=np.int8), bits]))
    return scores[:-1] - scores[-1]


def feature_gains(instance, bits):
    return brute_gains(instance, bits) / instance.unit * instance.gain_scale


def features_of(rollouts, agent, found, row):
    """[step, feature, move]"""
    return rollouts.kept["features"][row].reshape(-1, agent.feature_count, found.shape.stride)
