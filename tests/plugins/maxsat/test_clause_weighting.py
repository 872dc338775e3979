"""Clause weighting in plain Python: its bookkeeping against recounts, and its results against brute force."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import lsopt
from lsopt_plugins.models import Clauses, Weights
from lsopt_plugins.searches.clause_weighting import ClauseWeighting
from sparse_models import irregular, optimum

CASES = Path(__file__).parents[2] / "data" / "maxsat"
PLAIN = {"device": "debug", "threads": 1}


def reading(model, sense="min"):
    return lsopt.Reading("maxsat", model, sense, "")


def generated(options):
    return lsopt.create(lsopt.Problem, f"maxsat:{options}").generate(np.random.default_rng(0))


@pytest.mark.parametrize("method", [None, "clause-weighting"])
@pytest.mark.parametrize(
    ("name", "sense", "best"),
    [
        ("one-heavy-clause.wcnf", None, 30),
        ("two-tiers.wcnf", None, 0),
        ("negative-weights.wcnf", None, -9),
        ("maximise.cnf", "max", 25),
    ],
)
def test_tiered_and_negative_weights(name, sense, best, method):
    limit = {"steps": 5000} if method else {}
    for seed in range(3):
        found = lsopt.solve(CASES / name, method, sense=sense, target=best, seed=seed, **limit, **PLAIN)
        assert (found.objective, found.feasible) == (best, True)


def recount(p, bits, weights):
    """What these bits are worth under some weights, straight from the clauses."""
    literals, starts = p.literals.array, p.starts.array
    satisfied = np.logical_or.reduceat(bits[literals >> 1] == literals & 1, starts[:-1])
    return -int(weights[: len(satisfied)][~satisfied].sum())


class Audited(ClauseWeighting):
    """Checks its state after every step."""

    name = "audited"

    def choose(self, p, s):
        move = super().choose(p, s)
        bits, own_weights = s.bits.array[: p.n], s.clauses.array[1::2]
        assert s.value[0] == recount(p, bits, p.weights.array)
        assert p.value[0] == p.score[0]  # so no merge has lost anything
        flipped = [recount(p, row, own_weights) for row in bits ^ np.eye(p.n, dtype=np.int8)]
        gains = np.array(flipped) - recount(p, bits, own_weights)
        assert gains.tolist() == s.gains.array[: p.n].tolist()
        assert set(np.flatnonzero(gains > 0)) <= set(s.improving.array[: s.improving_count[0]])
        assert (own_weights[: len(p.weights)] * np.sign(p.weights.array) >= 0).all()
        return move


@pytest.mark.parametrize("weights", ["small", "wide"])
def test_the_bookkeeping_is_right_at_every_step(weights):
    rng = np.random.default_rng(3)
    for sense in ("min", "max"):
        model = irregular("maxsat", weights, rng, count=24)
        found = lsopt.solve(reading(model, sense), Audited(patience=1), steps=400, **PLAIN)
        assert (found.steps, found.exact) == (400, optimum(model, sense))


def test_blocks_of_very_different_weights_all_reach_their_optimum():
    rng, size = np.random.default_rng(0), 4
    blocks = [irregular("maxsat", "small", rng, n=size, count=10) for _ in range(7)]
    blocks = [block for block in blocks if optimum(block, "min") is not None]
    scales = [100**i for i in range(len(blocks))]
    model = Clauses(
        size * len(blocks),
        np.cumsum([0, *itertools.chain(*(np.diff(block.starts) for block in blocks))]),
        np.concatenate([block.variables + size * i for i, block in enumerate(blocks)]),
        np.concatenate([block.positive for block in blocks]),
        Weights(np.concatenate([b.weights.values * scale for b, scale in zip(blocks, scales, strict=True)])),
        np.concatenate([block.hard for block in blocks]),
    )
    best = sum(optimum(block, "min") * scale for block, scale in zip(blocks, scales, strict=True))
    assert scales[-1] >= 10**8
    assert lsopt.solve(reading(model), "clause-weighting", steps=5000, target=best, **PLAIN).exact == best


@pytest.mark.parametrize("options", ["family=covering,k=4", "family=clique", "family=timetable,k=12,ratio=2"])
def test_the_first_step_is_feasible_where_propagation_suffices(options):
    model = generated(f"n=120,weighted=true,{options}")
    assert model.falsified_hard(np.random.default_rng(0).integers(0, 2, model.n)) > 0
    assert lsopt.solve(reading(model), "clause-weighting", steps=1, **PLAIN).feasible


class Toggler(lsopt.LocalSearch):
    """Always flips the first bit."""

    name = "toggler"

    def choose(self, p, s):
        return 0


def test_the_work_of_a_long_clause_is_counted():
    """Slices of time are sized by counted work, so a flip that walks a long clause must count it."""
    n = 400
    starts, variables = np.append(0, np.arange(n, 2 * n + 1)), np.tile(np.arange(n), 2)
    hard = np.arange(n + 1) == 0
    model = Clauses(n, starts, variables, np.arange(2 * n) < n, Weights(np.where(hard, 0, 1)), hard)
    assert lsopt.solve(reading(model), Toggler, work=20 * n, start=np.zeros(n, int), **PLAIN).steps <= 20


def test_the_two_parameters_of_the_first_release_are_refused():
    with pytest.raises(lsopt.InputError, match="has 2 parameters"):
        ClauseWeighting().check_parameters(np.array([0.6, 1.0]))


def test_generated_families_are_what_they_are_called():
    cover = generated("n=8,ratio=2,k=3,family=covering")
    elements = cover.variables[: 16 * 3].reshape(16, 3).tolist()
    subsets = [set(each) for size in range(9) for each in itertools.combinations(range(8), size)]
    assert optimum(cover, "min") == min(len(s) for s in subsets if all(s & set(sets) for sets in elements))

    graph = generated("n=8,ratio=1.5,family=clique")
    missing = graph.variables[: 12 * 2].reshape(12, 2).tolist()
    assert optimum(graph, "min") == 8 - max(len(s) for s in subsets if not any(s >= set(e) for e in missing))

    table = generated("n=9,k=3,ratio=1,family=timetable")
    feasible = [bits for bits in itertools.product((0, 1), repeat=9) if not table.falsified_hard(bits)]
    assert 0 < len(feasible) < 3**3
    assert (np.reshape(feasible, (-1, 3)).sum(axis=1) == 1).all()
