import numpy as np
import pytest

import lsopt
from lsopt.data import instances
from lsopt.engine import evaluator, packs
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import open_device
from support import agent_for, make, parameters, roll


def assert_same(one, other):
    np.testing.assert_array_equal(one.scores, other.scores)
    for name, kept in one.kept.items():
        np.testing.assert_array_equal(kept, other.kept[name])


@pytest.fixture(scope="module")
def batch():
    found = make("nk:n=20+nk:n=45", 6)
    agent = agent_for(found, head="softmax")
    params = parameters(agent, found, 5)
    return agent, found, params, roll(agent, found, params, starts=3)


def test_threads_and_slices_change_nothing(batch, monkeypatch):
    agent, found, params, whole = batch
    assert_same(whole, roll(agent, found, params, starts=3, threads=3))
    monkeypatch.setattr(evaluator.Device, "call_work", 1)
    assert_same(whole, roll(agent, found, params, starts=3, threads=2))


def test_instances_made_on_demand_give_the_same(batch, monkeypatch):
    agent, found, params, whole = batch
    monkeypatch.setattr(packs, "RESIDENT_BYTES", 400_000)
    lazy = instances.Instances(found.__getitem__, 6, keep_bytes=1)
    assert not lazy.resident
    assert_same(whole, roll(agent, lazy, params, starts=3))


def test_a_candidate_is_unaffected_by_others_and_by_padding(batch):
    agent, found, params, whole = batch
    alone = roll(agent, instances.Instances.of([found[0]]), params[3], starts=3)
    np.testing.assert_array_equal(alone.scores[0], whole.scores[3, :3])
    assert whole.steps[0].tolist() == [40] * 3 + [90] * 3 + ([40] * 3 + [90] * 3) * 2


def test_debug_mode_runs_the_same_episodes():
    found = make("nk:n=12")
    agent = agent_for(found, "tabu")
    assert_same(roll(agent, found), roll(agent, found, device="debug"))


def test_budgets_in_evaluations_time_and_multiples_of_n():
    found = make("nk:n=20")
    runner = evaluator.Evaluator(agent_for(found, "tabu"), found, open_device())

    def run(budget):
        return runner.run(np.array([[2]]), Episodes.of(np.arange(2), 1), budget, Keep(solutions=True))

    assert (run(Budget("1.5n")).moves == 30).all()
    assert (run(Budget(evaluations=200)).moves == 10).all()
    assert (run(Budget(7, 200, 100)).moves == 7).all()
    timed = run(Budget(seconds=0.05))
    assert timed.scores[0, 1] == pytest.approx(found[1].problem.scores(found[1], timed.kept["bits"][1:])[0])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_non_finite_scores_are_reported(bad):
    found = make("nk")
    weights = np.ones(166)
    weights[-10] = weights[-11] = bad
    with pytest.raises(lsopt.LsoptError, match="NaN or infinite"):
        roll(agent_for(found), found, weights)


def test_a_move_out_of_range_is_reported():
    class Wild(lsopt.LocalSearch):
        name = "wild"

        def choose(self, p, s):
            return p.n

    with pytest.raises(lsopt.LsoptError, match="out of range"):
        roll(Wild(), make("nk"))
