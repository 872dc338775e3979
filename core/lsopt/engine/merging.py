"""Merges two solutions, taking each group of bits from the one in which it does better.

The bits in which two solutions differ fall into groups that share no term, so each group's effect on the
value is independent of the others. This is the partial transcription of Möbius et al. (1999), or the
partition crossover of Tinós, Whitley and Chicano (2015).
"""

from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.fields import Fields
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.problem import State
from lsopt.primitives import queue_flip, spend

_WORK_PER_BIT, _WORK_PER_MEMBER, _WORK_PER_LINK = 0.3, 8.0, 0.8


class Merger:
    """Compiled steps that merge the current solution with `s.other`. Its user sets `uses_structure`.

    Each group is set to the other solution's bits, and set back unless that has raised the value. The
    result is at least as good as both. With no structure, all differing bits are one group.

    Example:
        >>> def choose(self, p, s):
        ...     if p.step[0] == 0:
        ...         Merger.begin(p, s.merger, False)
        ...     return lsopt.QUEUED if Merger.step(p, s.merger) else lsopt.STAY
    """

    @staticmethod
    def state(shape: Shape) -> State:
        """The arrays that the other methods are given. The user fills `other` with a solution."""
        bits, numbers = (np.int8, shape.size), (np.int64, 1)
        return {
            "other": bits,
            "unmet": bits,
            "group": (np.int32, shape.size + 1),
            "group_size": numbers,
            "cursor": numbers,
            "complement": numbers,
            "second_pass": numbers,
            "differences": numbers,
            "largest_group": numbers,
            "value_before": (shape.value_type, 1),
        }

    @staticmethod
    def begin(p: Fields, s: Any, unrelated: bool) -> None:
        """Start a merge. If the solutions are `unrelated`, the other's complement is merged in too.

        A cut is worth the same as its complement, and the nearer of the two goes first.
        """
        _mark(p, s, False)
        s.second_pass[0] = unrelated
        if unrelated and 2 * s.differences[0] > p.n:
            _mark(p, s, True)

    @staticmethod
    def step(p: Fields, s: Any) -> bool:
        """Queue the flips of one step. Return False, with none queued, once the merge is complete."""
        if s.group_size[0] and p.value[0] <= s.value_before[0]:
            _queue_group(p, s)
            s.group_size[0] = 0
            return True
        while _find_group(p, s):
            if s.group_size[0] > 1 or p.gains[s.group[0]] > 0:
                s.value_before[0] = p.value[0]
                _queue_group(p, s)
                return True
        if s.second_pass[0]:
            s.second_pass[0] = False
            _mark(p, s, not s.complement[0])
            return True
        return False


def _mark(p: Fields, s: Any, complement: bool) -> None:
    count = 0
    for i in range(p.n):
        s.unmet[i] = p.bits[i] ^ s.other[i] ^ complement
        count += s.unmet[i]
    s.cursor[0] = s.group_size[0] = s.largest_group[0] = 0
    s.differences[0], s.complement[0] = count, complement
    spend(p, _WORK_PER_BIT * p.n)


def _queue_group(p: Fields, s: Any) -> None:
    for place in range(s.group_size[0]):
        queue_flip(p, s.group[place])


def _find_group(p: Fields, s: Any) -> bool:
    """Collect the next unmet bit and all that links lead to through unmet bits."""
    first = s.cursor[0] & -lanes.width()
    while first < p.n and not lanes.count(lanes.load(s.unmet, first) > 0):
        first += lanes.width()
    s.cursor[0], s.group_size[0] = first, 0
    if first >= p.n:
        return False
    size = _meet(s, first + lanes.first(lanes.load(s.unmet, first) > 0), 0)
    if not p.has_structure:
        for i in range(p.n):
            size = _meet(s, i, size)
    place = 0
    while place < size:
        bit = s.group[place]
        for k in range(p.linked_start[bit], p.linked_start[bit + 1]):
            size = _meet(s, p.linked[k], size)
        spend(p, _WORK_PER_MEMBER + _WORK_PER_LINK * (p.linked_start[bit + 1] - p.linked_start[bit]))
        place += 1
    s.group_size[0], s.largest_group[0] = size, max(size, s.largest_group[0])
    return True


def _meet(s: Any, bit: int, size: int) -> int:
    """Add a bit to the group if it is unmet, with no branch to mispredict. Return the group's size."""
    s.group[size] = bit
    size += s.unmet[bit]
    s.unmet[bit] = 0
    return size
