"""The head of a local rule as a solver: it fits rounds of annealing, reheating and merging to any budget."""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.heads import _reheating as reheating
from lsopt_plugins.heads.sweep import Sweep

RESTARTING, ANNEALING, DESCENDING, REHEATING, MERGING = range(5)

_FIRST_ROUND = 150.0  # work per bit
_LONGEST_ROUND = 8.0  # work per bit and bit: past this, several anneals do better than one
_TRIAL_SHARE = 0.1  # of the budget, for rounds of doubling length, which give good answers early
_LATE_SHARE = 0.05  # of the work so far: in very long searches, anneals go on growing
_LEAST_REHEATING, _MOST_REHEATING = 0.35, 3.0  # the work of a round's reheats over that of its anneal
_USUAL_REACH, _REACH_POWER = 0.12, 5.0  # past this reach, reheats soon gain more than a longer anneal
_LAST_MERGE = 0.97  # the share of the budget after which only reheats follow
_ENDLESS, _MANY = 1e30, 1e9


class Reheat(Sweep):
    """Runs rounds: an anneal by the rule, short reheats that keep what they improve, a merge with the best.

    The first rounds double in length, and the rest of the budget goes to a few long ones. Reheats get most
    of a round on instances where many separate groups of bits can change at once, such as grids.
    """

    name = "reheat"

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """A round's anneal and its reheats end at an amount of work or a share of the budget, if sooner."""
        times = ("began_work", "began", "anneal_work", "anneal_end", "round_work", "round_end")
        reals = dict.fromkeys(times, (np.float64, 1))
        counts = dict.fromkeys(("stage", "rounds"), (np.int64, 1))
        champion = {"champion": (np.int8, shape.size), "reheating": reheating.state(shape)}
        return {**super().state(shape), **reals, **counts, **champion}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        reheating.start(p, s.reheating)
        s.stage[0] = DESCENDING

    def begin_sweep(self, p: lsopt.Fields, s: Any) -> float:
        work, spent = p.work_done[0] - s.began_work[0], lsopt.progress(p)
        if s.stage[0] <= ANNEALING:
            s.stage[0] = ANNEALING
            phase = max(work / s.anneal_work[0], (spent - s.began[0]) / (s.anneal_end[0] - s.began[0]))
            if phase < 1:
                return max(0.0, phase)
            s.stage[0] = DESCENDING
        if s.stage[0] == DESCENDING:
            if not reheating.descend(p, s.reheating):
                s.stage[0] = REHEATING
        elif s.stage[0] == REHEATING:
            if s.reheating.stage[0] != reheating.IDLE:
                reheating.step(p, s.reheating, s)
            else:
                _between_reheats(p, s, work, spent)
        elif not lsopt.Merger.step(p, s.reheating.merger):
            _begin_round(p, s, spent)
        return lsopt.NO_SWEEP

    passes_bar = Sweep.confirms

    def confirms(self, p: lsopt.Fields, s: Any, bit: int) -> bool:
        by_test = (s.stage[0] == ANNEALING) | (s.reheating.stage[0] == reheating.WARM)
        return not by_test or self.passes_bar(p, s, bit)


def _between_reheats(p: lsopt.Fields, s: Any, work: float, spent: float) -> None:
    if work < s.round_work[0] and spent < s.round_end[0]:
        reheating.begin(p, s.reheating)
    elif s.rounds[0]:
        for i in range(p.n):
            s.reheating.merger.other[i] = s.champion[i]
        lsopt.Merger.begin(p, s.reheating.merger, True)
        s.stage[0] = MERGING
    else:
        _begin_round(p, s, spent)


def _begin_round(p: lsopt.Fields, s: Any, spent: float) -> None:
    """The bits are now the best of all rounds."""
    for i in range(p.n):
        s.champion[i] = p.bits[i]
    whole_budget = (p.work_done[0] - s.began_work[0]) / max(1e-15, spent - s.began[0])  # in work
    s.began_work[0], s.began[0] = p.work_done[0], spent
    s.rounds[0] += 1
    if spent >= _LAST_MERGE or s.anneal_work[0] == _ENDLESS:
        s.stage[0], s.round_work[0], s.round_end[0] = REHEATING, _ENDLESS, _ENDLESS
        return
    reach = max(1.0, s.reheating.reach[0] / _USUAL_REACH)
    stretch = 1 + min(_MOST_REHEATING, _LEAST_REHEATING * reach**_REACH_POWER)
    longest = max(_LONGEST_ROUND * p.n * p.n, _LATE_SHARE * p.work_done[0])
    length = max(_FIRST_ROUND * p.n, 2 * s.round_work[0])
    if length > longest or spent + length / whole_budget > _TRIAL_SHARE:
        left = (_LAST_MERGE - spent) * whole_budget
        rounds_left = math.floor(min(left / longest + 0.5, _MANY))
        length = min(left / rounds_left, 2 * longest) if rounds_left > 1 else 0.0
    lsopt.queue_restart(p)
    s.stage[0], s.round_work[0], s.round_end[0] = RESTARTING, length, _LAST_MERGE
    # The last anneal is fitted to the budget, and is merged at once: all reheats then go to the best.
    s.anneal_work[0] = length / stretch if length else _ENDLESS
    s.anneal_end[0] = spent + (_LAST_MERGE - spent) / stretch
