"""Dense models: their exact objectives, and their problem against the one that lists neighbours."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import lsopt
from lsopt.data.instances import Instances
from lsopt.data.sources import Source
from lsopt_plugins.models import DenseQuadratic, Graph, Quadratic, Weights
from lsopt_plugins.problems._dense import DenseProblem
from lsopt_plugins.problems.qubo import QUBO
from lsopt_plugins.weights import exact_sum
from sparse_models import WEIGHTS, irregular
from support import agent_for, roll

NUMBERS = {
    "integers": lambda rng, size: rng.integers(-9, 10, size),
    "wide integers": lambda rng, size: rng.integers(-(2**40), 2**40, size),
    "decimals": lambda rng, size: rng.integers(-999, 1000, size) / 100,
    "floats": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-30, 30, size),
}


def dense(kind, n, spin=False, seed=0):
    numbers = NUMBERS[kind](np.random.default_rng(seed), n * n)
    return DenseQuadratic(n, Weights.from_array(numbers), Fraction(7, 2), spin)


@pytest.mark.parametrize("spin", [False, True])
@pytest.mark.parametrize("kind", NUMBERS)
def test_the_objective_is_the_sum_in_fractions(kind, spin):
    model = dense(kind, 9, spin)
    for bits in [*np.random.default_rng(1).integers(2, size=(3, 9)), np.zeros(9, int)]:
        x = (2 * bits - 1 if spin else bits).tolist()
        terms = (
            Fraction(weight) * x[i] * (1 if i == j else x[j])
            for i, row in enumerate(model.matrix.tolist())
            for j, weight in enumerate(row)
        )
        assert model.objective(bits) == Fraction(7, 2) + sum(terms) / model.weights.denominator


def test_sums_are_exact_across_blocks_and_at_the_ends_of_the_range():
    floats = np.resize([1.7e308, 1.7e308, 5e-324, -0.1, 2.0**-1022, 1 - 2.0**-53], 6 * 12_000)
    assert exact_sum(floats) == 12_000 * sum(map(Fraction, floats[:6].tolist()))
    model, bits = dense("floats", 400, spin=True), np.arange(400) % 3 % 2
    assert model.objective(bits) == model.sparse().objective(bits)


def test_a_late_decimal_or_float_is_noticed():
    numbers = np.ones(200_000)
    numbers[-1] = 0.125
    weights = Weights.from_array(numbers)
    assert (weights.denominator, weights.values[0], weights.values[-1]) == (1000, 1000, 125)
    numbers[-1] = 1 / 3
    assert not Weights.from_array(numbers).exact


def assert_same_problem(instance, listed):
    n, data = listed.size, listed.data
    matrix = np.zeros((n, instance.data["row_length"]), np.int64)
    matrix[np.repeat(np.arange(n), np.diff(data["starts"])), data["neighbours"]] = data["couplings"]
    np.testing.assert_array_equal(instance.data["matrix"], matrix.ravel())
    np.testing.assert_array_equal(instance.data["linear"], data["linear"])
    assert (instance.unit, instance.offset, instance.data["ceiling"]) == (
        listed.unit,
        listed.offset,
        data["ceiling"],
    )
    assert instance.gain_scale == pytest.approx(listed.gain_scale)
    assert np.dtype(instance.gain_type).itemsize >= np.dtype(listed.gain_type).itemsize
    spreads = instance.problem.structure(instance).spreads
    np.testing.assert_allclose(spreads, np.sqrt(np.square(matrix, dtype=float).sum(axis=1)) / 2, rtol=1e-6)


@pytest.mark.parametrize("sense", ["min", "max"])
@pytest.mark.parametrize("spin", [False, True])
@pytest.mark.parametrize("kind", NUMBERS)
def test_a_matrix_gives_the_coefficients_of_its_entries(kind, spin, sense):
    model = dense(kind, 300 if kind == "integers" else 21, spin)
    listed = lsopt.create(lsopt.Problem, "qubo").instance(model, sense)
    assert_same_problem(DenseProblem().instance(model, sense), listed)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("name", ["qubo", "maxcut"])
def test_lists_give_the_same_coefficients(name, weights):
    rng = np.random.default_rng(2)
    for sense in ("min", "max") * 3:
        model = irregular(name, weights, rng)
        listed = lsopt.create(lsopt.Problem, name).instance(model, sense)
        assert_same_problem(DenseProblem().instance(model, sense), listed)


@pytest.mark.parametrize(("device", "search"), [("cpu", "annealing"), ("debug", "lookahead-tabu")])
def test_a_search_makes_the_same_moves_on_both(device, search):
    model, rollouts = dense("integers", 37 if device == "cpu" else 7), []
    for problem in DenseProblem(), lsopt.create(lsopt.Problem, "qubo"):
        found = Instances.of([problem.instance(model)])
        rollouts.append(roll(agent_for(found, search), found, steps=60, device=device))
    np.testing.assert_array_equal(rollouts[0].kept["moves"], rollouts[1].kept["moves"])
    best = model.objective(rollouts[0].kept["bits"][0, : model.n])
    assert rollouts[0].scores.item() == -best


def test_what_turns_out_dense_is_solved_dense():
    pairs = np.argwhere(np.triu(np.ones((128, 128)), 1))
    ones = Weights(np.ones(len(pairs), np.int64))
    complete = lsopt.Reading("maxcut", Graph(128, pairs, ones), "max", "")
    listed = lsopt.Reading("qubo", Quadratic(128, pairs, ones), "min", "")
    for given in np.ones((128, 128)), complete, listed, dict.fromkeys(map(tuple, pairs.tolist()), 1):
        assert isinstance(Source.open(given).instance.problem, DenseProblem)
    for given in np.eye(128), np.ones((20, 20)):
        assert Source.open(given).instance.problem.name == "qubo"


def test_a_subclass_is_recast_only_if_it_agrees():
    class Own(QUBO):
        pass

    class Agreeing(QUBO):
        name = "agreeing"

        def may_recast(self, model):
            return True

    chain = Quadratic(50, np.arange(50).repeat(2)[1:-1].reshape(-1, 2), Weights(np.ones(49, np.int64)))
    for problem, recast in (Own(), False), (Agreeing(), True):
        assert isinstance(problem.instance_to_solve(dense("integers", 128)).problem, DenseProblem) == recast
        assert (problem.reduced(problem.instance(chain), 1e9) is not None) == recast


def test_penalties_are_told_from_plain_weights():
    noise = np.random.default_rng(3).normal(size=(130, 130))
    plain, penalised = (Source.open(matrix).instance for matrix in (noise, noise + 100))
    assert "ejection-chains" not in plain.problem.solvers(plain)
    assert "ejection-chains" in penalised.problem.solvers(penalised)


def test_a_matrix_of_floats_is_copied_once():
    matrix = np.random.default_rng(4).normal(size=(1500, 1500))
    Source.open(matrix[:128, :128])  # whatever is imported is not counted
    tracemalloc.start()
    try:
        instance = Source.open(matrix).instance
        instance.model.objective(np.ones(1500, int))
        assert tracemalloc.get_traced_memory()[1] < 1.3 * matrix.nbytes
    finally:
        tracemalloc.stop()
