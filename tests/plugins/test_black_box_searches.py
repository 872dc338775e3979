"""The (1+1) EA and iterated local search, against theory and against their definitions."""

import numpy as np
import pytest
from scipy import stats

import lsopt
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from support import agent_for, make, parameters


def visited(search, fitness, size, evaluations):
    """All solutions that one episode evaluates, in order."""
    seen = []
    found = make([lsopt.FunctionProblem(lambda bits: (seen.extend(bits), fitness(bits))[1], n=size)], 1)
    agent, seen[:] = agent_for(found, search), []
    evaluator = evaluator_for(agent, found, open_device("cpu", 1))
    evaluator.run(parameters(agent, found), Episodes.of(np.arange(1), 1, 0), Budget(evaluations=evaluations))
    return np.array(seen)


def plateaus(bits):
    return (bits @ np.random.default_rng(0).integers(-2, 3, (20, 20)) * bits).sum(axis=-1) // 6


def test_offspring_are_standard_mutations_of_the_last_solution_that_was_no_worse():
    parent, *offspring = visited("one-plus-one-ea", plateaus, 20, 1500)
    mutations = []
    for child in offspring:
        mutations.append(child != parent)
        parent = child if plateaus(child) >= plateaus(parent) else parent
    counts = np.bincount(np.minimum(np.sum(mutations, axis=1), 4))
    shares = np.append(stats.binom.pmf([1, 2, 3], 20, 1 / 20), stats.binom.sf(3, 20, 1 / 20))
    assert (
        counts[0] == 0 and stats.chisquare(counts[1:], shares / shares.sum() * len(mutations)).pvalue > 0.01
    )
    assert stats.chisquare(np.sum(mutations, axis=0)).pvalue > 0.01


def test_the_ea_takes_the_time_that_theory_gives_on_leading_ones():
    """Böttcher, Doerr and Neumann (2010), without the offspring that have no flip."""
    size, rate = 20, 1 / 20
    expected = ((1 - rate) ** (1 - size) - (1 - rate)) / (2 * rate**2) * (1 - (1 - rate) ** size)
    found = make([lsopt.FunctionProblem(lambda bits: bits.cumprod(axis=1).sum(axis=1), n=size)], 1)
    evaluator = evaluator_for(agent_for(found, "one-plus-one-ea"), found, open_device("cpu", 1))
    kept = evaluator.run(
        np.ones((1, 1)), Episodes.of(np.arange(1), 400, 0), Budget(800), Keep(paths=True)
    ).kept
    times = (kept["scores"] < size).sum(axis=1)
    assert times.mean() == pytest.approx(expected, abs=3 * stats.sem(times))


def test_each_kick_leaves_from_the_best_local_optimum_and_descents_take_the_first_improvement():
    current, *others = visited("iterated-local-search:kick=5", plateaus, 20, 1500)
    home, kicks = None, 0
    for point in others:
        if (point != current).sum() == 1:
            current = point if plateaus(point) > plateaus(current) else current
            continue
        assert plateaus(current ^ np.eye(20, dtype=int)).max() <= plateaus(current)
        home = current if home is None or plateaus(current) >= plateaus(home) else home
        assert (point != home).sum() == 5
        current, kicks = point, kicks + 1
    assert kicks > 10
