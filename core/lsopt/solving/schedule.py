"""Decides who gets each round of `solve`: trials among several solvers, and turns with an exact one."""

import contextlib
from collections.abc import Sequence

import numpy as np

from lsopt.interfaces.exact_solver import ExactSolver
from lsopt.solving.rounds import Rounds
from lsopt.solving.solvers import Solver
from lsopt.solving.turns import open_with, take_turns

_TRIALS_SHARE = 0.2  # of the budget, for all trials together
_MERGING_SHARE = 0.02
_SHORTEST_TRIAL = 500_000  # work, about half a millisecond: a shorter round is mostly overhead
_TRIAL_WORK_PER_BYTE = 4  # of the instance: with less, no solver has got anywhere


def spend_budget(
    rounds: Rounds, solvers: Sequence[Solver], exact: ExactSolver | None, start: np.ndarray | None
) -> None:
    """Search until the budget is spent or the incumbent says stop. `start` is [episode or 1, bit]."""
    with contextlib.closing(exact) if exact else contextlib.nullcontext():
        if exact:
            open_with(rounds, exact)
        leader = _leader(rounds, solvers, start)
        if exact:
            take_turns(rounds, leader, exact, start)
    worth_merging = not exact and rounds.can_merge(leader) and _MERGING_SHARE * rounds.work >= _SHORTEST_TRIAL
    if worth_merging and not rounds.over:
        found = rounds.search(leader, rounds.share_left - _MERGING_SHARE, start)
        rounds.merge(found, leader, _MERGING_SHARE)
    while not rounds.over:
        rounds.search(leader, start=start)


def _leader(rounds: Rounds, solvers: Sequence[Solver], start: np.ndarray | None) -> Solver:
    """The solver that does best in a short trial. The first wins ties, and if there is no time for trials."""
    share = _TRIALS_SHARE / len(solvers)
    shortest = max(_SHORTEST_TRIAL, _TRIAL_WORK_PER_BYTE * rounds.instances.nbytes[0])
    if len(solvers) == 1 or share * rounds.work < shortest:
        return solvers[0]
    means = [
        -np.inf if rounds.over else rounds.search(solver, share, start).scores.mean() for solver in solvers
    ]
    return solvers[int(np.argmax(means))]
