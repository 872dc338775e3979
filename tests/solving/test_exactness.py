"""Enumeration and the last descent of `solve`, against brute force in exact arithmetic."""

import dataclasses
import itertools
from fractions import Fraction

import numpy as np
import pytest

import lsopt
from lsopt_plugins.models import Landscape, Quadratic, Weights
from sparse_models import PROBLEMS, WEIGHTS, irregular


def model_with(name, weights, rng, **sizes):
    if weights != "far apart":
        return irregular(name, weights, rng, **sizes)
    model = irregular(name, "small", rng, **sizes)
    scales = rng.choice([1e-200, 1e-9, 1e12, 1e200], len(model.weights))
    return dataclasses.replace(model, weights=Weights(model.weights.values * scales))


def rank(model, sense, bits):
    broken = model.falsified_hard(bits) if hasattr(model, "hard") else 0
    return broken, model.objective(bits) * (1 if sense == "min" else -1)


@pytest.mark.parametrize(("name", "weights"), list(itertools.product(PROBLEMS, [*WEIGHTS, "far apart"])))
def test_small_instances_are_enumerated_exactly(name, weights):
    rng = np.random.default_rng(3)
    for sense, count in itertools.product(("min", "max"), (1, 6)):
        model = model_with(name, weights, rng, n=6)
        ranks = sorted(rank(model, sense, bits) for bits in itertools.product((0, 1), repeat=6))
        found = lsopt.solve(lsopt.Reading(name, model, sense, ""), solutions=count)
        kept = (found, *found.others)
        assert [each.rank for each in kept] == [each for each in ranks[:count] if each[0] == ranks[0][0]]
        assert len({each.text for each in kept}) == len(kept)
        assert (found.method, found.stopped) == ("enumeration", "infeasible" if ranks[0][0] else "bound")


def test_twenty_bits_are_enumerated_unless_time_is_too_short_or_a_method_is_named():
    matrix = np.random.default_rng(0).integers(-9, 10, (20, 20))
    found, searched = lsopt.solve(matrix), lsopt.solve(matrix, "annealing", steps=50_000, threads=1)
    assert (found.optimal, searched.optimal, found.objective) == (True, False, searched.objective)
    assert lsopt.solve(matrix, time_limit=0.005, threads=1).stopped == "time limit"


@pytest.mark.parametrize("sense", ["min", "max"])
def test_landscapes_are_enumerated(sense):
    rng = np.random.default_rng(0)
    links = np.array([rng.choice(7, 3, replace=False) for _ in range(7)])
    for tables in (rng.random((7, 8)), rng.random((7, 8)).round(3)):
        model = Landscape(links, tables)
        found = lsopt.solve(lsopt.Reading("nk", model, sense, ""))
        best = min(rank(model, sense, bits) for bits in itertools.product((0, 1), repeat=7))
        assert (rank(model, sense, found.bits), found.optimal) == (best, True)


@pytest.mark.parametrize(("name", "weights"), list(itertools.product(PROBLEMS, ["overflowing", "far apart"])))
def test_the_last_descent_ends_in_a_local_optimum_of_the_exact_model(name, weights):
    rng, problem = np.random.default_rng(5), lsopt.create(lsopt.Problem, name)
    for sense in ("min", "max") * 2:
        model, start = model_with(name, weights, rng, n=25, count=70), rng.integers(0, 2, 25, np.int8)
        bits = problem.polished(problem.instance(model, sense), start)
        neighbours = bits ^ np.eye(25, dtype=np.int8)
        assert rank(model, sense, bits) <= min(rank(model, sense, other) for other in (start, *neighbours))


def test_small_terms_count_beside_large_ones_in_a_search():
    pairs = np.arange(60).reshape(30, 2)
    entries = np.concatenate([np.arange(60).repeat(2).reshape(60, 2), pairs[:1]])
    weights = Weights(np.array([-1e-9, 1e-9, *[1e12, -1e-9] * 29, 1e12]))
    found = lsopt.solve(lsopt.Reading("qubo", Quadratic(60, entries, weights), "min", ""), steps=1, threads=1)
    assert found.exact == 30 * Fraction(-1e-9)
    assert lsopt.solve({(0, 0): -1e-9, (1, 1): -9e-9, (0, 1): 1e12}).objective == -9e-9


def test_a_named_method_and_short_reads_get_the_descent_where_weights_are_rounded(tmp_path):
    path = tmp_path / "wide.wcnf"
    path.write_text(f"h 2 0\n{2**62} 2 0\n1 1 0\n5 -1 0\n")  # rounded, both small weights are 1
    options = {"method": "clause-weighting", "steps": 20, "device": "debug"}
    assert {lsopt.solve(path, seed=seed, **options).objective for seed in range(12)} == {1}
    assert lsopt.sample(path, 12, **options).bits.tolist() == [[0, 1]] * 12


@pytest.mark.parametrize(("small", "descends"), [(1, False), (1 / 3, False), (1e-30, True)])
def test_a_named_method_is_left_alone_where_rounding_hides_nothing(small, descends):
    found = lsopt.solve(np.diag([1] + [small] * 29), "tabu", steps=1, start=np.ones(30), device="debug")
    assert found.bits.sum() == (0 if descends else 29)
