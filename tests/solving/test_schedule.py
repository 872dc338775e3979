"""How `solve` shares its budget among searches and an exact solver. Plain Python runs the searches."""

import numpy as np
import pytest

import lsopt
from lsopt.engine.devices import Device
from lsopt_plugins.problems.maxcut import MaxCut

SIZE = 24
RING = [(i, (i + 1) % SIZE, 5) for i in range(SIZE)] + [(0, 2, 1)]
BEST = np.arange(SIZE) % 2


class Idle(lsopt.LocalSearch):
    """Never moves."""

    name = "idle"

    def choose(self, p, s):
        lsopt.spend(p, 100_000)
        return lsopt.STAY


class Greedy(Idle):
    """Takes the best flip."""

    name = "greedy"

    def choose(self, p, s):
        lsopt.spend(p, 100_000)
        return lsopt.argbest(p, p.gains)


class Mender(Idle):
    """Flips bit 7, if that is better."""

    name = "mender"

    def choose(self, p, s):
        return 7 if p.gains[7] > 0 else lsopt.STAY


class Scripted(lsopt.ExactSolver):
    name = "scripted"

    def __init__(self, *answers):
        self.answers, self.turns, self.closed = list(answers), [], False

    def improve(self, turn):
        self.turns.append(turn)
        return self.answers.pop(0) if self.answers else lsopt.ExactAnswer()

    def close(self):
        self.closed = True


@pytest.fixture
def solve_with(monkeypatch):
    def solve(solvers, exact=None, **options):
        monkeypatch.setattr(MaxCut, "solvers", lambda self, instance: solvers)
        monkeypatch.setattr(MaxCut, "exact_solver", lambda self, instance: exact)
        monkeypatch.setattr(MaxCut, "reduced", lambda self, instance, work: None)  # it would solve a ring
        return lsopt.solve(RING, device="debug", **options)

    return solve


def test_the_solver_that_does_best_gets_most_of_the_budget(solve_with):
    found = solve_with([Idle, Greedy], work=1e7)
    assert (found.method, found.stopped) == ("greedy 90%, idle 10%", "work")
    assert found.steps == pytest.approx(100, abs=3)


def test_a_short_budget_goes_to_the_first_solver(solve_with):
    assert solve_with([Idle, Greedy], work=1e6).method == "idle"


def test_the_search_goes_on_from_the_bits_of_the_exact_solver(solve_with):
    near = BEST ^ (np.arange(SIZE) == 7)
    exact = Scripted(lsopt.ExactAnswer(near))
    found = solve_with([Mender], exact, steps=1000, seed=1)
    assert (found.objective, found.stopped, exact.closed) == (5 * SIZE, "steps", True)
    assert exact.turns[0].seconds is None


def test_an_exact_solver_gets_more_while_it_improves_and_its_proof_ends_the_search(solve_with):
    near = BEST ^ (np.arange(SIZE) == 7)
    exact = Scripted(lsopt.ExactAnswer(near), lsopt.ExactAnswer(BEST, "optimal"))
    found = solve_with([Idle], exact, work=1e7)
    assert (found.objective, found.optimal) == (5 * SIZE, True)
    assert exact.turns[1].work > exact.turns[0].work
    assert (exact.turns[1].bits == near).all()


def test_a_named_method_runs_alone(solve_with):
    exact = Scripted()
    assert solve_with([Idle], exact, method=Greedy, steps=20).method == "greedy"
    assert not exact.turns


def test_an_exact_solver_that_is_slow_to_set_up_is_spared_while_solutions_are_feasible(solve_with):
    exact = Scripted(lsopt.ExactAnswer(BEST, "optimal"))
    exact.setup_work = 3e6
    assert (solve_with([Idle], exact, work=1e7).method, exact.turns, exact.closed) == ("idle", [], True)


def test_it_is_still_asked_for_a_feasible_solution(solve_with, monkeypatch):
    monkeypatch.setattr(MaxCut, "violations", lambda self, instance, bits: int((bits != BEST).any()))
    exact = Scripted(lsopt.ExactAnswer(BEST))
    exact.setup_work = 3e6
    assert solve_with([Idle], exact, work=1e7).feasible


def test_compiling_does_not_count_toward_the_time(solve_with, monkeypatch):
    now, compile_program = [0.0], Device.compile

    def slowly(*arguments):
        now[0] += 100
        return compile_program(*arguments)

    monkeypatch.setattr(Device, "clock", lambda self: now[0])
    monkeypatch.setattr(Device, "compile", slowly)
    found = solve_with([Idle, Greedy], Scripted(), work=1e7)
    assert now[0] >= 200
    assert found.seconds < 50
