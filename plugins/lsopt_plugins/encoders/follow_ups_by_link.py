"""The follow-ups of `follow_ups`, at a cost that grows with the links of an instance and not with N².

A move changes only the gains of the bits linked to it. So each figure is first taken over the gains as they
are, which all moves share, and then put right for the move's own links.

A follow-up that lies `behind` the best counts as (1 - behind)^8 of a rival, or as none from 1 on. With
`depth` for how far a gain lies below the highest, that is (reach - depth)^8 for one `reach` per move. The
binomial theorem turns its sum over all bits into nine sums of powers of the depths, which all moves share.
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins.encoders.follow_ups import SHARPNESS

_POWERS = 9
_BINOMIALS = tuple(float(math.comb(_POWERS - 1, power)) for power in range(_POWERS))
# Depths are summed in bands. A gain in the last band that is in truth out of reach adds under 32^-8.
_BANDS_PER_UNIT = 32
_DEEPEST = 3  # beyond it the powers would cancel to rounding noise
_BANDS = _DEEPEST * _BANDS_PER_UNIT
_WORK_PER_BIT, _WORK_PER_LINK = 15.0, 4.0


def state(shape: lsopt.Shape) -> lsopt.State:
    """`offered` has the gains that may follow, with `p.lowest_gain` for the others. `masked` is scratch."""
    return {
        **dict.fromkeys(("free", "any", "offered", "masked"), (shape.gain_type, shape.size)),
        "rivals": (np.float32, shape.size),
        "power_sums": (np.float64, _BANDS * _POWERS),
    }


def find(p: lsopt.Fields, s: Any, free_at: Any, now: int) -> None:
    """Fill `s.free`, `s.any` and `s.rivals`, as `follow_ups.find` does."""
    p.evaluations[0] += p.n * (p.n - 1) // 2  # as much is learnt, for less work
    scale = SHARPNESS / 8 * p.gain_scale  # turns a difference of gains into one of depths
    for j in range(p.n):
        s.offered[j] = s.masked[j] = p.gains[j] if free_at[j] <= now else p.lowest_gain
    _find_best(p, s, s.free)
    for j in range(p.n):
        s.offered[j] = s.masked[j] = p.gains[j]
    _find_best(p, s, s.any)
    _count_rivals(p, s, scale)
    lsopt.spend(p, _WORK_PER_BIT * p.n + _WORK_PER_LINK * p.linked_start[p.n])


def _find_best(p: lsopt.Fields, s: Any, best: Any) -> None:
    """The best offered gain after each move, or 0 if there is none."""
    top, leader = lsopt.highest(s.offered, p.n), 0
    while leader < p.n - 1 and s.offered[leader] != top:
        leader += 1
    for i in range(p.n):
        best[i] = top
    # Only the leader and the bits linked to it do not find its gain unchanged.
    last = p.linked_start[leader + 1]
    for link in range(p.linked_start[leader], last + 1):
        i = p.linked[link] if link < last else leader
        _mask(p, s, i, True)
        best[i] = lsopt.highest(s.masked, p.n)
        _mask(p, s, i, False)
    lsopt.spend(p, (last - p.linked_start[leader]) * p.n / lanes.PADDING)
    for i in range(p.n):
        found = best[i]
        for link in range(p.linked_start[i], p.linked_start[i + 1]):
            gain = s.offered[p.linked[link]]
            found = max(found, gain + (p.link_pairs[link] if gain != p.lowest_gain else 0))
        best[i] = 0 if found == p.lowest_gain else found


def _mask(p: lsopt.Fields, s: Any, i: int, hidden: bool) -> None:
    """Hide bit i and the bits linked to it in `s.masked`, or show them again."""
    s.masked[i] = p.lowest_gain if hidden else s.offered[i]
    for link in range(p.linked_start[i], p.linked_start[i + 1]):
        j = p.linked[link]
        s.masked[j] = p.lowest_gain if hidden else s.offered[j]


def _count_rivals(p: lsopt.Fields, s: Any, scale: float) -> None:
    top = np.float64(lsopt.highest(p.gains, p.n))
    _sum_powers(p, s, top, scale)
    for i in range(p.n):
        best = np.float64(s.any[i])
        reach = 1 + (top - best) * scale
        changed, unchanged = 0.0, _rival(p.gains[i], best, scale)
        for link in range(p.linked_start[i], p.linked_start[i + 1]):
            gain = p.gains[p.linked[link]]
            changed += _rival(gain + p.link_pairs[link], best, scale)
            unchanged += _rival(gain, best, scale)
        if reach < _DEEPEST:
            s.rivals[i] = changed + (_all_rivals(s, reach) - unchanged)
        else:  # rare: this move spoils a gain that lies far above all others
            s.rivals[i] = changed + _unlinked_rivals(p, s, i, best, scale)


def _rival(gain: Any, best: float, scale: float) -> float:
    near = max(1 - (best - np.float64(gain)) * scale, 0.0)
    near *= near
    near *= near
    return near * near


def _sum_powers(p: lsopt.Fields, s: Any, top: float, scale: float) -> None:
    """For each band, the sums of (-depth)^0 to (-depth)^8 over the bits in it and above it."""
    for at in range(_BANDS * _POWERS):
        s.power_sums[at] = 0
    for j in range(p.n):
        depth = (top - np.float64(p.gains[j])) * scale
        if 0 <= depth < _DEEPEST:
            at, term = int(depth * _BANDS_PER_UNIT) * _POWERS, 1.0
            for power in range(_POWERS):
                s.power_sums[at + power] += term
                term *= -depth
    for at in range(_POWERS, _BANDS * _POWERS):
        s.power_sums[at] += s.power_sums[at - _POWERS]


def _all_rivals(s: Any, reach: float) -> float:
    """The sum of (reach - depth)^8 over the bits within reach, by Horner's rule."""
    total = 0.0
    if reach > 0:
        at = int(reach * _BANDS_PER_UNIT) * _POWERS
        for power in range(_POWERS):
            total = total * reach + _BINOMIALS[power] * s.power_sums[at + power]
    return total


def _unlinked_rivals(p: lsopt.Fields, s: Any, i: int, best: float, scale: float) -> float:
    _mask(p, s, i, True)
    total = 0.0
    for j in range(p.n):
        total += _rival(s.masked[j], best, scale) if s.masked[j] != p.lowest_gain else 0.0
    _mask(p, s, i, False)
    lsopt.spend(p, p.n)
    return total
