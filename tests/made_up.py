"""Made-up results of methods that are not installed."""

import zlib

import numpy as np

import lsopt
from lsopt.results import result as results
from lsopt.results.result import Cost

TABU = lsopt.create(lsopt.LocalSearch, "tabu").spec
NAMES = ["<script>alert(1)</script>", "=1+1", "a_b|c%", r"[red]$\x{$ & #~^`", "two\nlines\x1b[2J"]
PRINTED = [*NAMES[:-1], r"two\nlines\x1b[2J"]


def prints(first, count):
    return np.array([f"{i:016x}" for i in range(first, first + count)], "S16")


def scores(level, seed=0):
    """Instances differ far more than starts and methods do."""
    difficulty = np.random.default_rng(99).normal(0, 0.05, (30, 1))
    return (
        level + difficulty + np.random.default_rng([seed, int(level * 1e4) % 2**31]).normal(0, 0.01, (30, 4))
    )


def run_of(values, seed=0):
    test = results.Test(
        values, moves=64 * values.size, evaluations=2048 * values.size, seconds=0.5 * values.size
    )
    return lsopt.Run(seed, np.array([seed], float), 5, Cost(100, 6400, 204800, 2.0 + seed), test=test)


def made(name, level=0.7, seed=0, test=0, train=1000, baseline=None, **settings):
    usual = {"problem": "mine", "optimizer": "theirs:x=1", "restarts": 4, "test_seed": 0, "step_limits": "64"}
    fingerprints = {"test": prints(test, 30), "train": prints(train, 30)}
    runs = [run_of(scores(level, seed), seed)]
    settings = usual | {"name": name, "sense": "max"} | settings | ({"baseline": "tabu"} if baseline else {})
    return lsopt.Result(
        settings, fingerprints, "cpu", {}, "complete", runs, baseline and run_of(scores(baseline))
    )


def rows_of(*sources, **options):
    (table,) = lsopt.leaderboard(sources, **options).tables
    return {row.name: row for row in table.rows}


def given(name, values, problem="mine", feasible=None, sizes=None, names=None, **settings):
    """A result with these scores [seed, instance, start], on instances that depend on the problem."""
    values = np.array(values, float)
    runs = [run_of(each, seed) for seed, each in enumerate(values)]
    for run in runs:
        run.test.feasible = None if feasible is None else np.array(feasible, bool)
        run.test.sizes = None if sizes is None else np.array(sizes)
        run.test.names = None if names is None else np.array([name.encode() for name in names])
    source = {"test": problem} if names else {"problem": problem}
    usual = {"name": name, "restarts": values.shape[2], "test_seed": 0, "step_limits": "64", "sense": "max"}
    fingerprints = {"test": prints(zlib.crc32(problem.encode()), values.shape[1])}
    return lsopt.Result(usual | source | settings, fingerprints, "cpu", {}, "complete", runs)
