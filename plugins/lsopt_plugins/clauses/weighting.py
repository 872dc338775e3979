"""The weights that the search gives to clauses, and how they change at a local optimum.

A hard clause gains weight whenever it is violated there. All soft clauses share one multiplier, which keeps
their ratios and grows while the search is no better than the best solution (SPB-MaxSAT, Zheng et al. 2024).
Violated soft clauses also gain a little of their own, which fades (SATLike, Lei and Cai 2018).
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.clauses.settings import GROWTH, HARD_RISE, MEMORY, NAMES, RAISED, RISE
from lsopt_plugins.clauses.walker import HARD, NONE, SOFT, WALKER, draw_violated, kind_of, violated_clause

_SETTINGS = len(NAMES)
_UNIT = float(1 << 20)  # the weight of an average soft clause, at a multiplier of 1
_TIERED = 1000.0  # a ratio of soft weights beyond which the light ones cannot steer the search
_CAP = 30.0  # times the weight in focus, beyond which weights grow only by their logarithm
_TIER_RISE, _TIER_MEMORY, _TIER_RAISED, _TIER_HARD_RISE = 0.3, 1.0, 8.0, 1.0
_LARGEST_STEP = 1.1  # of the multiplier, when several of its rises are applied at once
_REWEIGH_PAUSE = 2.0  # after reweighing all soft clauses, search for this many times as long
LARGEST_MULTIPLIER = 1e5

TRUE_RATIOS, FLATTENED, FOCUSED = 0, 1, 2
"""How a try sees the soft weights: as they are, raised to a power below 1, or capped above a random one."""


def state(shape: lsopt.Shape) -> lsopt.State:
    """`soft` lists the soft clauses, and `share` has each clause's weight at a multiplier of 1.

    `settings` holds the parameters of the try under way. One that is `exploring` another view
    has no `growing` multiplier, and raises soft clauses also while hard ones are violated.
    """
    counts = dict.fromkeys(
        ("soft_count", "heaviest_soft", "soft_rises", "exploring", "growing"), (np.int64, 1)
    )
    reals = dict.fromkeys(("multiplier", "next_multiplier", "reweigh_at"), (np.float64, 1))
    clauses = shape.lengths["weights"]
    arrays = {
        "soft": (np.int32, clauses),
        "share": (np.float32, clauses),
        "settings": (np.float32, _SETTINGS),
    }
    return counts | reals | arrays


def restart(p: Any, s: Any, view: int) -> bool:
    """Give all clauses their first weights, and say whether the soft ones are tiered.

    Soft clauses weigh nothing yet, if there are hard ones.
    """
    tiered = _list_soft(p, s) > _TIERED
    for i in range(_SETTINGS):
        s.settings[i] = p.params[i]
    s.exploring[0] = view != TRUE_RATIOS and s.soft_count[0] > 0 and p.ceiling - p.value[0] < p.penalty
    if s.exploring[0]:  # large rises let a clause outweigh those of the next tier
        s.settings[RISE], s.settings[MEMORY] = _TIER_RISE, _TIER_MEMORY
        s.settings[RAISED], s.settings[HARD_RISE] = _TIER_RAISED, _TIER_HARD_RISE
    _share_out(p, s, view if s.exploring[0] else TRUE_RATIOS)
    for clause in range(len(p.weights)):
        if kind_of(p, s, clause) == HARD:
            WALKER.add_weight(p, s, clause, _hard_rise(s))
    s.multiplier[0] = s.reweigh_at[0] = s.soft_rises[0] = 0
    s.growing[0] = s.soft_count[0] < len(p.weights) and not s.exploring[0]
    s.next_multiplier[0] = 1 - s.growing[0]
    return tiered


def raise_violated(p: Any, s: Any) -> int:
    """Raise weights at a local optimum. Return a random violated clause, a hard one if any, or NONE."""
    kind, count = HARD, draw_violated(p, s, HARD, len(p.weights))
    if count == 0 or (s.exploring[0] and lsopt.below(p, 2) == 0):
        kind, count = SOFT, draw_violated(p, s, SOFT, max(1, int(s.settings[RAISED])))
        s.soft_rises[0] += count
    soft_value = s.value[0]
    for place in range(count):
        clause = violated_clause(p, s, kind, place)
        soft_rise = int(s.share[clause] * s.multiplier[0] * s.settings[RISE]) + 1
        WALKER.add_weight(p, s, clause, _hard_rise(s) if kind == HARD else soft_rise)
        soft_value += abs(p.weights[clause]) * (kind == HARD)
    if soft_value <= p.value[0] and s.growing[0]:
        grown = (s.next_multiplier[0] + 1) * (1 + s.settings[GROWTH])
        s.next_multiplier[0] = min(grown, (s.multiplier[0] + 1) * _LARGEST_STEP)
    return violated_clause(p, s, kind, 0) if count else NONE


def reweigh_if_due(p: Any, s: Any) -> None:
    """Apply the next multiplier, and halve what soft clauses have gained on their own when it is time."""
    fading = s.soft_rises[0] > s.settings[MEMORY] * s.soft_count[0]
    if p.work_done[0] < s.reweigh_at[0] or not (fading or s.next_multiplier[0] != s.multiplier[0]):
        return
    began = p.work_done[0]
    for place in range(s.soft_count[0]):
        clause = s.soft[place]
        before = int(s.share[clause] * s.multiplier[0])
        change = int(s.share[clause] * s.next_multiplier[0]) - before
        if fading:
            change -= (abs(WALKER.weight(p, s, clause)) - before + 1) // 2
        WALKER.add_weight(p, s, clause, change)
    s.multiplier[0] = s.next_multiplier[0]
    s.soft_rises[0] *= not fading
    s.reweigh_at[0] = p.work_done[0] + _REWEIGH_PAUSE * (p.work_done[0] - began)


def _hard_rise(s: Any) -> int:
    return int(_UNIT * s.settings[HARD_RISE]) + 1


def _list_soft(p: Any, s: Any) -> float:
    """Fill `s.soft`, and return the ratio of the heaviest soft weight to the lightest."""
    s.soft_count[0] = s.heaviest_soft[0] = 0
    lightest = s.hard_from[0]
    for clause in range(len(p.weights)):
        if kind_of(p, s, clause) == SOFT:
            s.soft[s.soft_count[0]] = clause
            s.soft_count[0] += 1
            lightest = min(lightest, abs(p.weights[clause]))
            s.heaviest_soft[0] = max(s.heaviest_soft[0], abs(p.weights[clause]))
    return s.heaviest_soft[0] / lightest


def _share_out(p: Any, s: Any, view: int) -> None:
    """Set the shares of the soft clauses, with a mean of one unit and none below 1."""
    power, cap, total = 1.0, math.inf, 0.0
    if view == FLATTENED:
        power = float(lsopt.uniform(p)) * math.log(_TIERED) / math.log(_TIERED + s.heaviest_soft[0])
    elif view == FOCUSED:
        cap = _CAP * abs(p.weights[s.soft[lsopt.below(p, s.soft_count[0])]])
    for place in range(s.soft_count[0]):
        size = float(abs(p.weights[s.soft[place]]))
        if view == FLATTENED:
            size = math.exp(power * math.log(size))
        s.share[s.soft[place]] = size if size <= cap else cap * (1 + math.log(size / cap))
        total += float(s.share[s.soft[place]])
    for place in range(s.soft_count[0]):
        s.share[s.soft[place]] = max(1.0, float(s.share[s.soft[place]]) * _UNIT * s.soft_count[0] / total)
