"""Short reheats of a good solution, each keeping only the groups of changed bits that are no worse.

This is the thermal cycling of Möbius et al. (1999). The heat follows the size of the groups: too little
changes nothing, and too much melts them into one, which is then seldom better. Where strong linear terms
hold most bits, groups stay small at any heat and the heat runs high, so every other cycle is milder.
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins import noise

IDLE, WARM, DESCENDING, MERGING = range(4)
_FIRST_HEAT, _LEAST_HEAT, _MOST_HEAT = 0.35, 1e-6, 4.0  # in spreads of a bit's gain
_HEAT_STEP, _EARLY_HEAT_STEP = 0.04, 0.5  # in the logarithm; the second falls with each cycle
_MILDEST, _GRID_REACH = 0.25, 0.18  # the least share of the heat; from this reach on, no cycle is mild
_LAST_HEAT_SHARE = 0.2
_GROUP_EXPONENT = 0.55  # the largest group should have about N to this power bits
_MOST_CHANGED = 0.2  # of all bits
_SWEEPS, _CYCLES_TO_GROW = 14, 100  # later cycles are of mixed and growing length
_THRESHOLD_SHARE = 0.6  # of the share of bits at which the groups of a random graph join up
_WORK_PER_SWEEP = 40.0


def state(shape: lsopt.Shape) -> lsopt.State:
    """`reach` is the share of the bits that can change at once in groups that stay apart."""
    counts = dict.fromkeys(("stage", "cycles", "sweeps_left", "sweeps", "cursor", "settled"), (np.int64, 1))
    reals = dict.fromkeys(("heat", "heat_share", "temperature", "reach"), (np.float32, 1))
    return {**counts, **reals, "noise": noise.state(shape), "merger": lsopt.Merger.state(shape)}


def start(p: lsopt.Fields, s: Any) -> None:
    noise.start(p, s.noise)
    links = onward = 0.0
    for i in range(p.n):
        degree = p.linked_start[i + 1] - p.linked_start[i]
        links, onward = links + degree, onward + degree * (degree - 1.0)
    s.reach[0] = _THRESHOLD_SHARE * links / max(1.0, onward)
    s.heat[0] = _FIRST_HEAT


def begin(p: lsopt.Fields, s: Any) -> None:
    """Start a cycle from the current solution."""
    for i in range(p.n):
        s.merger.other[i] = p.bits[i]
    s.cycles[0] += 1
    growth = (1 + s.cycles[0] / _CYCLES_TO_GROW) ** (lsopt.uniform(p) / 2)
    s.sweeps[0] = s.sweeps_left[0] = int(_SWEEPS * growth)
    s.stage[0], s.cursor[0] = WARM, p.n
    is_mild = s.cycles[0] % 2 == 0 and s.reach[0] < _GRID_REACH
    s.heat_share[0] = _MILDEST ** lsopt.uniform(p) if is_mild else 1


def step(p: lsopt.Fields, s: Any, block: Any) -> bool:
    """Queue the flips of the cycle's next step. Return False, with none queued, once it has ended."""
    if s.stage[0] == WARM:
        if s.cursor[0] < p.n or _begin_sweep(p, s):
            _queue_block(p, s, block)
            return True
        s.stage[0] = DESCENDING
    if s.stage[0] == DESCENDING:
        if descend(p, s):
            return True
        s.stage[0] = MERGING
        lsopt.Merger.begin(p, s.merger, False)
    if lsopt.Merger.step(p, s.merger):
        return True
    if s.heat_share[0] == 1:
        _adapt(p, s)
    s.stage[0] = IDLE
    return False


def _adapt(p: lsopt.Fields, s: Any) -> None:
    changed, largest = s.merger.differences[0], s.merger.largest_group[0]
    too_hot = largest > p.n**_GROUP_EXPONENT or changed > _MOST_CHANGED * p.n
    change = _HEAT_STEP + _EARLY_HEAT_STEP / s.cycles[0]
    s.heat[0] = min(_MOST_HEAT, max(_LEAST_HEAT, s.heat[0] * math.exp(-change if too_hot else change)))
    s.reach[0] = max(s.reach[0], (changed - largest) / p.n)


def descend(p: lsopt.Fields, s: Any) -> bool:
    """Queue the next improving flip. Return False at a local optimum."""
    while s.settled[0] < p.n:
        at = s.cursor[0] & -lanes.width() if s.cursor[0] < p.n else 0
        improving = (lanes.load(p.gains, at) > 0) & lanes.inside(at, p.n)
        lsopt.looked(p, min(lanes.width(), p.n - at))
        if lanes.count(improving):
            lsopt.queue_flip(p, at + lanes.first(improving))
            s.cursor[0], s.settled[0] = at, 0
            return True
        s.cursor[0] = at + lanes.width()
        s.settled[0] += lanes.width()
    s.settled[0] = 0
    return False


def _begin_sweep(p: lsopt.Fields, s: Any) -> bool:
    if not s.sweeps_left[0]:
        return False
    left = s.sweeps_left[0] / s.sweeps[0]
    s.temperature[0] = s.heat[0] * s.heat_share[0] * (_LAST_HEAT_SHARE + (1 - _LAST_HEAT_SHARE) * left)
    s.sweeps_left[0] -= 1
    s.cursor[0] = 0
    noise.begin_sweep(p, s.noise)
    lsopt.spend(p, _WORK_PER_SWEEP)
    return True


def _queue_block(p: lsopt.Fields, s: Any, block: Any) -> None:
    """Queue the bits of one block that pass the Metropolis test. Each is tested again before its flip."""
    first = block.first[0] = s.cursor[0]
    count = min(lsopt.MAX_BLOCK, p.n - first)
    for k in range(0, count, lanes.width()):
        i = first + k
        bars = (
            lanes.load(s.noise.draws, s.noise.shift[0] + i) * lanes.load(p.gain_spread, i) * -s.temperature[0]
        )
        lanes.store(block.bars, k, bars)
        lsopt.queue_flips(p, i, (lanes.real(lanes.load(p.gains, i)) > bars) & lanes.inside(k, count))
    lsopt.looked(p, count)
    s.cursor[0] = first + count
