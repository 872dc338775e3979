"""The best second flip after each move, as the lookahead encoder and its hand-written control both see it."""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

SHARPNESS = 1.5  # per typical gain: how fast a follow-up stops counting as it falls behind the best


def state(shape: lsopt.Shape) -> lsopt.State:
    """`free` is each move's best follow-up among the moves that are not tabu, `any` among all."""
    gains, indices = (shape.gain_type, shape.size), (np.int32, shape.size)
    return {
        "free": gains,
        "any": gains,
        "rivals": (np.float32, shape.size),
        "numbers": indices,
        "order": indices,
    }


def find(p: lsopt.Fields, s: Any, free_at: Any, now: int) -> None:
    """Fill `s`. A move j is tabu while `free_at[j] > now`. A move with no follow-up gets 0."""
    lsopt.looked(p, p.n * (p.n - 1) // 2)
    free = 0
    for j in range(p.n):
        s.numbers[j] = j
        is_free = free_at[j] <= now
        s.order[free if is_free else p.n - 1 - j + free] = j
        free += is_free
    for i in range(0, p.n, lanes.width()):
        best = _best(p, s, i, lanes.spread(p.lowest_gain), 0, free)
        lanes.store(s.free, i, lanes.where(best == p.lowest_gain, 0, best))
        best = _best(p, s, i, best, free, p.n)
        best = lanes.where(best == p.lowest_gain, 0, best)
        lanes.store(s.any, i, best)
        lanes.store(s.rivals, i, _rivals(p, s, i, lanes.real(best)))


def breadth(s: Any, i: int) -> Any:
    """About the logarithm of how many follow-ups of move i come near its best one. Roots vectorise."""
    return np.float32(4) * (math.sqrt(math.sqrt(max(s.rivals[i], np.float32(1)))) - np.float32(1))


def _rivals(p: lsopt.Fields, s: Any, i: int, best: Any) -> Any:
    firsts, sharpness = lanes.load(s.numbers, i), np.float32(SHARPNESS * p.gain_scale)
    total = lanes.spread(np.float32(0))
    for j in range(p.n):
        behind = (best - lanes.real(lanes.load(p.pairs, j * p.stride + i) + p.gains[j])) * sharpness
        # (1 - x/8)^8 stands in for e^-x at a third of the cost.
        near = lanes.maximum(np.float32(1) - behind * np.float32(0.125), np.float32(0))
        near *= near
        near *= near
        total = lanes.where(firsts != j, total + near * near, total)
    return total


def _best(p: lsopt.Fields, s: Any, i: int, best: Any, first: int, last: int) -> Any:
    # The pairs are symmetric, so row j serves as column j and the lanes never have to be compared.
    firsts = lanes.load(s.numbers, i)
    for place in range(first, last):
        j = s.order[place]
        gains = lanes.load(p.pairs, j * p.stride + i) + p.gains[j]
        best = lanes.where(firsts != j, lanes.maximum(best, gains), best)
    return best
