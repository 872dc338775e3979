"""Tuning a search: by a trainer, under the test's budget, and never below its own guess."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsopt
from lsopt.engine.evaluator import Evaluator
from lsopt.learning.coordinates import Range
from support import TINY

PLAIN = {"device": "debug", "restarts": 1, "test_instances": 2}


class Ones(lsopt.BitProblem):
    """Counts ones, of which more than `most` are infeasible, at no cost."""

    name = "ones"
    most: int = lsopt.option(8, "")

    def generate(self, rng):
        return lsopt.Instance(8, {"salt": rng.integers(1 << 30)})

    def objective(self, instance, bits):
        return bits.sum(axis=1)

    def violations(self, instance, bits):
        return max(0, int(bits.sum()) - self.most)

    def begin(self, p):
        p.value[0] = p.score[0] = self.reset(p)  # from all zeros

    def reset(self, p):
        for i in range(p.n):
            p.gains[i] = 1 - 2 * p.bits[i]
        return sum(p.bits[i] for i in range(p.n))


class Aims(lsopt.LocalSearch):
    """Sets more bits the nearer `rate` is to 0.01."""

    name = "aims"
    parameters = ("rate", "fixed")
    bounds = {"rate": (0, None)}
    fixed: int | None = lsopt.option(None, "", minimum=0)

    def grid(self, size):
        return np.array([[1.0, 7], [3.0, 7], [0.3, 7]])

    def untuned(self, instance):
        return np.array([0.1, 7])

    def choose(self, p, s):
        wanted = 8.5 - 2 * abs(math.log(p.params[0] / 0.01))
        return p.step[0] if p.step[0] < min(8, int(wanted)) else lsopt.STAY


def test_a_trainer_finds_the_best_parameter_and_leaves_a_fixed_one(tmp_path):
    sizes = TINY | PLAIN | {"generations": 15, "batch": 1}
    result = lsopt.run(Ones, search=Aims(fixed=7), steps=8, **sizes)
    rate, fixed = result.runs[0].weights
    assert (rate, fixed, result.test.mean) == (pytest.approx(0.01, rel=0.3), 7, 8)


@pytest.mark.parametrize("budget", [{"steps": 8}, {"steps": 8, "time_limit": 5.0}, {"steps": 8, "work": 1e9}])
def test_a_grid_that_is_worse_than_the_guess_gives_the_guess(budget):
    result = lsopt.run(Ones, optimizer=Aims, **TINY | PLAIN | budget)
    assert (result.runs[0].weights[0], result.test.mean) == (0.1, 3)


def test_tuning_does_not_trade_feasibility_for_score():
    sizes = TINY | PLAIN | {"generations": 6, "batch": 1, "steps": 8}
    assert lsopt.run(Ones, search=Aims, **sizes).test.mean > 3
    result = lsopt.run(Ones(most=3), search=Aims, **sizes)
    assert (result.test.mean, result.feasible) == (3, 1)


@pytest.mark.parametrize(
    "budget", [{"steps": "40N"}, {"time_limit": 0.0005}, {"work": 2e4}, {"evaluations": 500}]
)
def test_every_episode_of_a_run_has_the_budget_of_the_test(budget, monkeypatch):
    budgets, run = set(), Evaluator.run

    def spy(self, params, episodes, budget, *more, **options):
        budgets.add(budget)
        return run(self, params, episodes, budget, *more, **options)

    monkeypatch.setattr(Evaluator, "run", spy)
    result = lsopt.run("nk:n=12", optimizer="tabu", **TINY | budget | {"batch": 2})
    assert budgets == {result.settings.budget} and budget.items() <= dict(result.settings).items()


def test_a_gradient_trainer_keeps_to_a_budget_of_evaluations():
    result = lsopt.run(optimizer="reinforce", head="softmax", evaluations=320, record=1, **TINY)
    assert result.train.evaluations == 320 * result.train.episodes
    assert result.runs[0].test.trajectories["features"].shape == (10, 2, 32)


def test_a_search_trained_on_files_serves_eval_solve_and_a_shipped_policy(cli):
    (file, *_) = lsopt.generate("nk:n=24,k=4", out="files", count=10)
    trained = cli(
        "run", "--train=files", "--init=tabu", "--generations=4", "--batch=8", "--out=t.h5", "--json"
    )
    assert (trained["settings"]["parameters"], trained["name"]) == ("tenure", "tabu cma-es")
    (tenure,) = lsopt.load("t.h5").runs[0].weights

    class Shipped(lsopt.ShippedPolicy):
        name, path = "my-tabu", "t.h5"

    try:
        lsopt.register(Shipped)
        methods = ("t.h5", "my-tabu", f"tabu:tenure={tenure:.0f}")
        scores = [lsopt.evaluate(method, test="files").scores.tolist() for method in methods]
        bits = [lsopt.solve(file, method, steps=9, threads=1).bits.tolist() for method in methods]
    finally:
        lsopt.installed.cache_clear()
    assert scores == [scores[2]] * 3 and bits == [bits[2]] * 3


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    low=st.sampled_from([-math.inf, -3, 0]),
    high=st.sampled_from([math.inf, 5, 1 << 40]),
    whole=st.booleans(),
    start=st.integers(0, 5),
)
def test_offsets_move_a_parameter_in_order_and_within_its_range(low, high, whole, start):
    values = Range(low, high, whole).moved(start, np.array([-1e9, -3, 0, 3, 1e9]))
    assert values[2] == pytest.approx(start, abs=0.021) and values[0] < values[-1]
    assert (np.diff(values) >= 0).all() and low <= values[0] and values[-1] <= high
    assert (values % 1 == 0).all() if whole else (values > low).all()
