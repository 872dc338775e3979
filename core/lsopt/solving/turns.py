"""A search and an exact solver take turns, and whichever finds better solutions gets more of the budget."""

import numpy as np

from lsopt.interfaces.exact_solver import ExactSolver
from lsopt.solving.rounds import Rounds
from lsopt.solving.solvers import Solver

_OPENING = 0.01  # of the budget
_FIRST_CYCLE = 0.0661  # for one turn of each. Cycles double in length, and four of them fill the budget
_CHEAP_SETUP, _BEARABLE_SETUP = 0.15, 0.5  # of the budget. Between them, it is called only for feasibility
_SEARCH_FIRST, _RESCUE = 0.15, 0.7  # the shares of the budget in that case
_USUAL_PART, _LEAST_PART, _MOST_PART = 0.6, 0.1, 0.85  # of a cycle, for the exact solver


def open_with(rounds: Rounds, exact: ExactSolver) -> None:
    """A short turn before any kernel compiles, so that there may be an answer, or even a proof, at once."""
    if exact.setup_work <= _CHEAP_SETUP * rounds.work:
        rounds.consult(exact, _OPENING)
    rounds.incumbent.announce()


def take_turns(rounds: Rounds, solver: Solver, exact: ExactSolver, start: np.ndarray | None) -> None:
    """Take turns until the search is over, or until the exact solver has had its chance.

    After trials among several searches it gets one turn only, unless that helps: a search that cools
    needs the rest of the budget in one piece.
    """
    incumbent, cycle, exact_part = rounds.incumbent, _FIRST_CYCLE, _USUAL_PART
    if exact.setup_work > _CHEAP_SETUP * rounds.work:
        if len(rounds.used) < 2 and exact.setup_work <= _BEARABLE_SETUP * rounds.work:
            _consult_if_infeasible(rounds, solver, exact, start)
        return
    if len(rounds.used) > 1:
        if rounds.over or (not rounds.consult(exact, cycle) and incumbent.best().feasible):
            return
        start = incumbent.best().bits[None]
    before = incumbent.best().rank
    while not rounds.over:
        rounds.search(solver, cycle * (1 - exact_part), start)
        if rounds.over:
            return
        search_helped = incumbent.best().rank != before
        exact_helped = rounds.consult(exact, cycle * exact_part)
        best = incumbent.best()
        exact_part = _next_part(exact_part, search_helped, exact_helped) if best.feasible else _USUAL_PART
        cycle, before, start = 2 * cycle, best.rank, best.bits[None]


def _consult_if_infeasible(
    rounds: Rounds, solver: Solver, exact: ExactSolver, start: np.ndarray | None
) -> None:
    if not rounds.over:
        rounds.search(solver, _SEARCH_FIRST, start)
    if not rounds.over and not rounds.incumbent.best().feasible:
        rounds.consult(exact, _RESCUE)
    if not rounds.over:
        rounds.search(solver, start=rounds.incumbent.best().bits[None])


def _next_part(part: float, search_helped: bool, exact_helped: bool) -> float:
    if exact_helped:
        return _USUAL_PART if search_helped else _MOST_PART
    return max(_LEAST_PART, part / 2) if search_helped else (2 * part + 0.5) / 3
