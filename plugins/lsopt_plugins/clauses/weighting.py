"""The weights that the search gives to clauses, and how they change at a local optimum.

A hard clause gains weight whenever it is violated there. All soft clauses share one multiplier, which keeps
their ratios and grows while the search is no better than the best solution (SPB-MaxSAT, Zheng et al. 2024).
Violated soft clauses also gain a little of their own, which fades (SATLike, Lei and Cai 2018).
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.clauses.settings import GROWTH, HARD_RISE, MEMORY, NAMES, RAISED, RISE, SAMPLE, WALK
from lsopt_plugins.clauses.walker import HARD, NONE, SOFT, WALKER, draw_violated, kind_of, violated_clause

_SETTINGS = len(NAMES)
_UNIT = float(1 << 20)  # the weight of an average soft clause, at a multiplier of 1
_TIERED = 1000.0  # a ratio of soft weights beyond which the light ones cannot steer the search
_CAP = 30.0  # times the weight in focus, beyond which weights grow only by their logarithm
_TIER_RISE, _TIER_MEMORY, _TIER_RAISED, _TIER_HARD_RISE = 0.3, 1.0, 8.0, 1.0
_HARD_ONLY_RISE, _HARD_ONLY_MEMORY = 0.3, 0.1
_LARGEST_STEP = 1.1  # of the multiplier, when several of its rises are applied at once
_REWEIGH_PAUSE = 2.0  # after reweighing all soft clauses, search for this many times as long
LARGEST_MULTIPLIER = 1e5

TRUE_RATIOS, FLATTENED, FOCUSED, HARD_ONLY = 0, 1, 2, 3
"""A try's *view* of the soft weights: as they are, raised to a power below 1, capped above a random one,
or not at all. In the last, the weights of hard clauses fade, which helps on nearly random ones."""


def state(shape: lsopt.Shape) -> lsopt.State:
    """`fading` lists the clauses whose weights fade, and `share` has their weights at a multiplier of 1.

    `settings` holds the parameters of the try under way.
    """
    counts = dict.fromkeys(("fading_count", "heaviest_fading", "rises", "try_view", "growing"), (np.int64, 1))
    reals = dict.fromkeys(("multiplier", "next_multiplier", "reweigh_at"), (np.float64, 1))
    clauses = shape.lengths["weights"]
    arrays = {"fading": (np.int32, clauses), "share": (np.float32, clauses)}
    return counts | reals | arrays | {"settings": (np.float32, _SETTINGS)}


def restart(p: lsopt.Fields, s: Any, view: int) -> bool:
    """Give all clauses their first weights, and say whether the soft ones are tiered.

    Under their true ratios, soft clauses weigh nothing yet if there are hard ones.
    """
    tiered = _list_fading(p, s, HARD if view == HARD_ONLY else SOFT) > _TIERED
    s.try_view[0] = view if s.fading_count[0] else TRUE_RATIOS
    for i in range(_SETTINGS):
        s.settings[i] = p.params[i]
    if s.try_view[0] == HARD_ONLY:
        s.settings[MEMORY], s.settings[HARD_RISE] = _HARD_ONLY_MEMORY, _HARD_ONLY_RISE
    elif s.try_view[0] != TRUE_RATIOS:  # large rises let a clause outweigh those of the next tier
        s.settings[RISE], s.settings[MEMORY] = _TIER_RISE, _TIER_MEMORY
        s.settings[RAISED], s.settings[HARD_RISE] = _TIER_RAISED, _TIER_HARD_RISE
        s.settings[WALK] = lsopt.uniform(p)
        if lsopt.below(p, 2) == 0:  # the best improving flip often just undoes the last one
            s.settings[SAMPLE] = 1
    _share_out(p, s, s.try_view[0])
    for clause in range(len(p.weights)):
        if kind_of(p, s, clause) == HARD:
            WALKER.add_weight(p, s, clause, _hard_rise(s))
    s.multiplier[0] = s.reweigh_at[0] = s.rises[0] = 0
    s.growing[0] = s.fading_count[0] < len(p.weights) and s.try_view[0] == TRUE_RATIOS
    s.next_multiplier[0] = 1 - s.growing[0]
    return tiered


def distorts(view: int) -> bool:
    return (view == FLATTENED) | (view == FOCUSED)


def raise_violated(p: lsopt.Fields, s: Any) -> int:
    """Raise weights at a local optimum. Return a random violated clause, a hard one if any, or NONE."""
    kind, count = HARD, draw_violated(p, s, HARD, len(p.weights))
    # A heavy soft clause may keep a hard one violated for long, and other parts must not wait for that.
    if count == 0 or (distorts(s.try_view[0]) and lsopt.below(p, 2) == 0):
        kind, count = SOFT, draw_violated(p, s, SOFT, max(1, int(s.settings[RAISED])))
    s.rises[0] += count * ((kind == SOFT) | (s.try_view[0] == HARD_ONLY))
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


def reweigh_if_due(p: lsopt.Fields, s: Any) -> None:
    """Apply the next multiplier, and halve what soft clauses have gained on their own when it is time."""
    fade = s.rises[0] > s.settings[MEMORY] * s.fading_count[0]
    if p.work_done[0] < s.reweigh_at[0] or not (fade or s.next_multiplier[0] != s.multiplier[0]):
        return
    began = p.work_done[0]
    for place in range(s.fading_count[0]):
        clause = s.fading[place]
        before = int(s.share[clause] * s.multiplier[0])
        change = int(s.share[clause] * s.next_multiplier[0]) - before
        if fade:
            change -= (abs(WALKER.weight(p, s, clause)) - before + 1) // 2
        WALKER.add_weight(p, s, clause, change)
    s.multiplier[0] = s.next_multiplier[0]
    s.rises[0] *= not fade
    s.reweigh_at[0] = p.work_done[0] + _REWEIGH_PAUSE * (p.work_done[0] - began)


def _hard_rise(s: Any) -> int:
    return int(_UNIT * s.settings[HARD_RISE]) + 1


def _list_fading(p: lsopt.Fields, s: Any, kind: int) -> float:
    """Fill `s.fading` with the clauses of a kind, and return the ratio of heaviest to lightest."""
    s.fading_count[0] = s.heaviest_fading[0] = 0
    lightest = s.hard_from[0]
    for clause in range(len(p.weights)):
        if kind_of(p, s, clause) == kind:
            s.fading[s.fading_count[0]] = clause
            s.fading_count[0] += 1
            lightest = min(lightest, abs(p.weights[clause]))
            s.heaviest_fading[0] = max(s.heaviest_fading[0], abs(p.weights[clause]))
    return s.heaviest_fading[0] / lightest


def _share_out(p: lsopt.Fields, s: Any, view: int) -> None:
    """Set the shares of the soft clauses, with a mean of one unit and none below 1."""
    power, cap, total = 1.0, math.inf, 0.0
    if view == FLATTENED:
        power = float(lsopt.uniform(p)) * math.log(_TIERED) / math.log(_TIERED + s.heaviest_fading[0])
    elif view == FOCUSED:
        cap = _CAP * abs(p.weights[s.fading[lsopt.below(p, s.fading_count[0])]])
    for place in range(s.fading_count[0]):
        size = float(abs(p.weights[s.fading[place]]))
        if view == FLATTENED:
            size = math.exp(power * math.log(size))
        s.share[s.fading[place]] = size if size <= cap else cap * (1 + math.log(size / cap))
        total += float(s.share[s.fading[place]])
    for place in range(s.fading_count[0]):
        s.share[s.fading[place]] = max(
            1.0, float(s.share[s.fading[place]]) * _UNIT * s.fading_count[0] / total
        )
