"""The generators of penalty models and the search for them, against exact algorithms for each problem."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import lsopt
from lsopt_plugins.models import Quadratic, Weights
from lsopt_plugins.problems._penalties import SOLVERS


def generated(spec, seed=0):
    problem = lsopt.create(lsopt.Problem, spec)
    return lsopt.Reading("qubo", problem.generate(np.random.default_rng(seed)), "min", "generated")


def chains(reading, work=2e7, **options):
    return lsopt.solve(reading, "ejection-chains", work=work, threads=1, **options)


def best_packing(items):
    weights, values = np.random.default_rng(0).integers(1, 101, (2, items))
    best = np.zeros(weights.sum() // 2 + 1, int)
    for weight, value in zip(weights, values, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    return best[-1]


@pytest.mark.parametrize("penalty", [1, 100])
def test_the_best_assignment_is_found_whatever_the_penalty(penalty):
    costs = np.random.default_rng(0).integers(1, 101, (12, 12))
    found = chains(generated(f"assignment:n=12,penalty={penalty}"))
    assert found.objective == costs[linear_sum_assignment(costs)].sum() == costs.ravel() @ found.bits


def test_the_best_packing_is_found_with_slack_bits():
    assert chains(generated("knapsack:n=30"), 5e7).objective == -best_packing(30)


def test_the_shortest_tour_is_found():
    places = np.random.default_rng(0).integers(0, 101, (8, 2))
    distances = np.rint(np.linalg.norm(places[:, None] - places, axis=2))
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, 8))])
    shortest = distances[tours, np.roll(tours, 1, axis=1)].sum(axis=1).min()
    assert chains(generated("tour:n=8,penalty=100")).objective == shortest


def test_a_large_sparse_graph_is_coloured():
    found = chains(generated("colouring:n=400,colours=4,degree=5,penalty=100"), 5e7)
    assert found.objective == 0
    assert (found.bits.reshape(400, 4).sum(axis=1) == 1).all()


def test_a_portfolio_holds_its_number_of_assets_and_no_swap_improves_it():
    reading = generated("portfolio:n=32")
    found = chains(reading)
    assert found.bits.sum() == 8
    for held, other in itertools.product(np.flatnonzero(found.bits), np.flatnonzero(found.bits == 0)):
        assert reading.model.objective(found.bits ^ np.isin(np.arange(32), (held, other))) >= found.exact


@pytest.mark.parametrize("spec", ["assignment:n=6", "tour:n=6", "knapsack", "colouring", "portfolio"])
def test_penalty_models_are_recognised(spec):
    qubo = lsopt.create(lsopt.Problem, "qubo")
    instance = qubo.instance(generated(spec).model)
    assert qubo.solvers(instance) == SOLVERS
    assert qubo.solvers(qubo.instance(generated("qubo").model)) != SOLVERS


def test_a_constraint_with_factors_of_both_signs_is_recognised():
    factors = np.resize([1, -1], 40)
    qubo = lsopt.create(lsopt.Problem, "qubo")
    pairs = np.indices((40, 40)).reshape(2, -1).T
    weights = 1000 * np.outer(factors, factors) + np.diag(np.arange(40))
    assert qubo.solvers(qubo.instance(Quadratic(40, pairs, Weights(weights.ravel())))) == SOLVERS


def test_the_default_gives_a_penalty_model_to_the_chains():
    found = lsopt.solve(generated("knapsack:n=30"), work=5e7, threads=1)
    assert found.method.startswith("ejection-chains 87%")
    assert found.objective == -best_packing(30)
