"""Signed ranks of the gains, which no monotone rescaling of the objective changes."""

from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

_COUNTING_LIMIT = 256  # up to here, comparing all pairs in vectors beats keeping a sorted order


class Ranked(lsopt.Encoder):
    """The signed rank of each gain: up to 1 for the best improving move, down to -1 for the worst."""

    name = "ranked"
    features = ("rank",)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        counts = dict.fromkeys(("order", "changed"), (np.int32, shape.size))
        return counts | {
            "beyond": (np.float32, shape.size),
            "seen": (shape.gain_type, shape.size),
            "spacing": (np.float32, 2),
        }

    def start(self, p: lsopt.Fields, s: Any) -> None:
        for i in range(p.n):
            s.order[i] = i

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        """Count for each move those of its sign that are further from zero."""
        improving = worsening = 0
        for i in range(0, p.n, lanes.width()):
            gains = lanes.load(p.gains, i)
            improving += lanes.count((gains > 0) & lanes.inside(i, p.n))
            worsening += lanes.count((gains < 0) & lanes.inside(i, p.n))
        s.spacing[0], s.spacing[1] = 1 / max(improving, 1), 1 / max(worsening, 1)
        if _gains_are_integers(p) and p.n <= _COUNTING_LIMIT:
            _count_pairs(p, s)
        else:
            _restore_order(p, s)
            _count_along_order(p, s)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        beyond = s.beyond[i]
        better, worse = np.float32(1) - beyond * s.spacing[0], beyond * s.spacing[1] - np.float32(1)
        return (better if p.gains[i] > 0 else worse if p.gains[i] < 0 else np.float32(0),)


def _gains_are_integers(p: lsopt.Fields) -> bool:
    """Kernels cannot ask for a type. The lowest float is so large that adding 1 leaves it as it is."""
    return p.lowest_gain + 1 > p.lowest_gain


def _count_pairs(p: lsopt.Fields, s: Any) -> None:
    for i in range(0, p.n, lanes.width()):
        mine = lanes.load(p.gains, i)
        # Those below a whole number are all but those above the one before it, so one comparison serves.
        bar = lanes.where(mine > 0, mine, mine - 1)
        first = second = third = fourth = lanes.spread(np.float32(0))  # four sums do not wait for each other
        for j in range(0, p.n - 3, 4):
            first, second = _tally(first, bar, p.gains[j]), _tally(second, bar, p.gains[j + 1])
            third, fourth = _tally(third, bar, p.gains[j + 2]), _tally(fourth, bar, p.gains[j + 3])
        for j in range(p.n & -4, p.n):
            first = _tally(first, bar, p.gains[j])
        above = first + second + (third + fourth)
        lanes.store(s.beyond, i, lanes.where(mine > 0, above, np.float32(p.n) - above))


def _tally(count: Any, bar: Any, gain: Any) -> Any:
    return lanes.where(bar < gain, count + np.float32(1), count)


def _restore_order(p: lsopt.Fields, s: Any) -> None:
    """Sort only the gains that changed, and merge them into the rest: O(N + c log c) for c changes."""
    kept = changes = 0
    for place in range(p.n):
        i = s.order[place]
        if p.gains[i] == s.seen[i]:
            s.order[kept] = i
            kept += 1
        else:
            s.seen[i] = p.gains[i]
            s.changed[changes] = i
            changes += 1
    for root in range(changes // 2 - 1, -1, -1):
        _sink(p, s.changed, root, changes)
    while changes:
        largest = s.changed[0]
        while kept and p.gains[s.order[kept - 1]] > p.gains[largest]:
            s.order[kept + changes - 1] = s.order[kept - 1]
            kept -= 1
        changes -= 1
        s.order[kept + changes] = largest
        s.changed[0] = s.changed[changes]
        _sink(p, s.changed, 0, changes)


def _sink(p: lsopt.Fields, heap: Any, place: int, size: int) -> None:
    move = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and p.gains[heap[child + 1]] > p.gains[heap[child]]
        if p.gains[heap[child]] <= p.gains[move]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = move


def _count_along_order(p: lsopt.Fields, s: Any) -> None:
    first = 0
    for place in range(1, p.n + 1):
        gain = p.gains[s.order[first]]
        if place == p.n or p.gains[s.order[place]] != gain:
            beyond = p.n - place if gain > 0 else first
            while first < place:
                s.beyond[s.order[first]] = beyond
                first += 1
