"""The SAT solver's turns, against brute force. No kernel runs."""

import contextlib
import itertools

import numpy as np
import pytest

import lsopt
from lsopt_plugins.models import Clauses, Weights
from sparse_models import irregular, optimum

MAXSAT = lsopt.create(lsopt.Problem, "maxsat")


def formula(n, hard=(), soft=()):
    clauses = [*hard, *(clause for _, clause in soft)]
    literals = np.array([literal for clause in clauses for literal in clause], int)
    starts, weights = np.cumsum([0, *map(len, clauses)]), [0] * len(hard) + [weight for weight, _ in soft]
    is_hard = np.arange(len(clauses)) < len(hard)
    return Clauses(n, starts, np.abs(literals) - 1, literals > 0, Weights(np.array(weights, int)), is_hard)


def pigeons(holes):
    """One pigeon too many, which takes any SAT solver exponential time to refute."""
    places = np.arange(holes * (holes + 1)).reshape(holes + 1, holes) + 1
    apart = [pair for hole in places.T for pair in itertools.combinations(-hole, 2)]
    return formula(places.size, [*places, *apart])


def answers(model, sense="min", work=10**9, seconds=None, should_stop=lambda: False, turns=1):
    instance, bits = MAXSAT.instance(model, sense), np.zeros(model.n, np.int8)
    turn = lsopt.ExactTurn(bits, not model.falsified_hard(bits), seconds, work, should_stop)
    with contextlib.closing(MAXSAT.exact_solver(instance)) as solver:
        return [solver.improve(turn) for _ in range(turns)]


@pytest.mark.parametrize("weights", ["small", "decimal", "wide"])
def test_proofs_agree_with_brute_force(weights):
    rng, proofs = np.random.default_rng(0), set()
    for sense in ("min", "max") * 15:
        model = irregular("maxsat", weights, rng, n=6, count=int(rng.integers(0, 45)))
        (answer,), best = answers(model, sense), optimum(model, sense)
        proofs.add(answer.proof)
        assert answer.proof == ("infeasible" if best is None else "optimal")
        if best is not None:
            assert (model.falsified_hard(answer.bits), model.objective(answer.bits)) == (0, best)
    assert proofs == {"infeasible", "optimal"}


@pytest.mark.parametrize("family", ["random", "covering", "clique", "timetable"])
def test_short_turns_add_up_to_the_optimum(family):
    problem = lsopt.create(lsopt.Problem, f"maxsat:n=9,ratio=3,weighted=true,family={family}")
    model = problem.generate(np.random.default_rng(1))
    best = optimum(model, "min")
    first, *_, last = answers(model, work=20_000, turns=300)
    assert (first.proof, last.proof) == (None, "optimal")
    assert (model.falsified_hard(last.bits), model.objective(last.bits)) == (0, best)


def test_rounded_weights_prove_no_optimum():
    model = formula(2, [[2]], [(2**62, [2]), (1, [1]), (5, [-1])])
    (answer,) = answers(model)
    assert (answer.proof, model.falsified_hard(answer.bits)) == (None, 0)


def test_an_empty_hard_clause_is_infeasible():
    assert answers(formula(2, [[1, 2], []], [(1, [1])]))[0].proof == "infeasible"


def test_a_clause_that_must_be_split_keeps_its_meaning():
    n = 1000
    model = formula(n, [range(1, n + 1)], [(1 + (i != 777), [-i]) for i in range(1, n + 1)])
    assert np.flatnonzero(answers(model, work=10**10)[0].bits).tolist() == [776]


@pytest.mark.parametrize(
    "limit", [{"work": 10**7}, {"work": None, "seconds": 0.02}, {"work": None, "should_stop": lambda: True}]
)
def test_each_limit_ends_a_turn_that_would_take_years(limit):
    assert answers(pigeons(20), turns=2, **limit) == [lsopt.ExactAnswer()] * 2


def test_counted_turns_repeat_exactly():
    problem = lsopt.create(lsopt.Problem, "maxsat:n=300,k=5,ratio=4,weighted=true,family=timetable")
    model = problem.generate(np.random.default_rng(0))
    first, second = (answers(model, work=2 * 10**7, turns=3) for _ in range(2))
    assert first[-1].proof is None
    assert np.array_equal(first[-1].bits, second[-1].bits)
