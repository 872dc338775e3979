"""Steps of several flips, counted work, given starts and structure, against plain replays."""

import itertools

import numpy as np
import pytest

import lsopt
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from lsopt.engine.slices import Pacer
from support import agent_for, make, parameters


class Jumper(lsopt.LocalSearch):
    """Takes every kind of step in turn."""

    name = "jumper"

    def choose(self, p, s):
        kind = p.step[0] % 5
        if p.step[0] % 3 == 0:
            lsopt.looked(p, 1)
        if kind == 0:
            return lsopt.below(p, p.n)
        if kind == 1:
            lsopt.queue_restart(p)
        elif kind == 2:
            lsopt.queue_return_to_best(p)
        elif kind == 3:
            for _ in range(3):
                lsopt.queue_flip(p, lsopt.below(p, p.n))
        return lsopt.QUEUED


class Overfull(lsopt.LocalSearch):
    name = "overfull"

    def choose(self, p, s):
        for _ in range(5 * p.n):
            lsopt.queue_flip(p, 0)
        return lsopt.QUEUED


def run(agent, found, budget, device="cpu", start=None, keep=None):
    evaluator = evaluator_for(agent, found, open_device(device, 1))
    episodes = Episodes.of(np.arange(len(found)), 1, 3)
    return evaluator.run(
        parameters(agent, found), episodes, budget, keep or Keep(solutions=True), start=start
    )


@pytest.mark.parametrize(
    ("problem", "device"),
    [
        ("maxcut:n=20", "cpu"),
        ("nk:n=20,k=3", "debug"),
        (lsopt.FunctionProblem(lambda bits: np.sin(bits @ np.arange(20)), n=20), "debug"),
    ],
)
def test_queued_flips_replay_to_the_recorded_values_and_the_best_solution(problem, device):
    found = make(problem)
    start = np.random.default_rng(0).integers(2, size=(2, 20))
    kept = run(Jumper(), found, Budget(30), device, start, Keep(True, True, flips=400)).kept
    for row, instance in enumerate(found[i] for i in range(2)):
        made = kept["flips_made"][row]
        states = np.array([start[row] ^ np.bincount(kept["flips"][row, :k], minlength=20) % 2 for k in made])
        scores = instance.problem.scores(instance, states)
        assert kept["values"][row] * instance.unit + instance.offset == pytest.approx(scores)
        assert (kept["bits"][row] == states[scores.argmax()]).all()
        assert all(scores[step] == scores[:step].max() for step in range(3, 31, 5))
        assert set(np.diff(made)[3::5]) == {3} and np.diff(made)[1::5].mean() > 5


def test_more_than_n_queued_flips_are_a_fault():
    with pytest.raises(lsopt.LsoptError, match="out of range"):
        run(Overfull(), make("nk:n=8,k=2"), Budget(2), "debug")


def test_a_budget_in_evaluations_does_not_cap_the_steps():
    rollouts = run(Jumper(), make("maxcut:n=20"), Budget(evaluations=100))
    assert (rollouts.evaluations == 100).all() and (rollouts.steps == 298).all()


def test_work_repeats_whether_or_not_an_episode_is_cut_into_slices():
    found = make("maxcut:n=20")
    whole, sliced = (run(Jumper(), found, Budget(work=1e5, seconds=limit)) for limit in (None, 1e6))
    assert (whole.steps == sliced.steps).all() and (whole.kept["bits"] == sliced.kept["bits"]).all()
    assert run(Jumper(), found, Budget(work=2e5)).steps.sum() == pytest.approx(2 * whole.steps.sum(), rel=0.1)


@pytest.mark.parametrize("seconds_per_work", [1e-10, 1e-9, 1e-6])
def test_slices_keep_a_time_limit_and_progress_never_falls(seconds_per_work):
    pacer, work, clock, progress = Pacer(0.005), 0.0, 0.0, [0.0]
    while clock < 0.005:
        part = pacer.next_slice(work, clock)
        progress += [part.time_spent, part.time_spent + (part.until - work) * part.time_per_work]
        took = 1e-5 + (part.until - work) * seconds_per_work
        pacer.measure(part.until - work, took)
        work, clock = part.until, clock + took
    assert clock < 0.0051 and progress[-1] > 0.97 and np.diff(progress).min() > -1e-12 and len(progress) < 80


@pytest.mark.parametrize("problem", ["nk:n=12,k=2", "maxcut:n=12,degree=2", "pubo:n=12,ratio=0.6"])
def test_structure_lists_the_bits_whose_gains_a_flip_changes(problem):
    instance = make(problem, 1)[0]
    structure = instance.problem.structure(instance)
    table = instance.problem.scores(instance, np.array(list(itertools.product((0, 1), repeat=12))))
    table = table.reshape((2,) * 12) / instance.unit
    for i in range(12):
        gains = np.diff(table, axis=i)
        linked = [j for j in range(12) if j != i and np.abs(np.diff(gains, axis=j)).max() > 1e-3]
        assert sorted(structure.linked[structure.starts[i] : structure.starts[i + 1]]) == linked
        assert structure.spreads[i] == pytest.approx(gains.std(), rel=1e-5 if "maxcut" in problem else 0.25)


def test_a_search_sizes_its_state_by_the_instance():
    class PerCoupling(Jumper):
        def state(self, shape):
            return {"seen": (np.int8, shape.lengths["couplings"])}

        def start(self, p, s):
            for k in range(len(p.couplings)):
                s.seen[k] = 1

    found = make("maxcut:n=20+maxcut:n=40")
    assert found.shape.lengths["couplings"] == 320
    assert (run(agent_for(found, PerCoupling), found, Budget(2), "debug").steps == 2).all()
