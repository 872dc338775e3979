"""Brings what a search has found on `s.bits` over to the episode's bits, which hold the best solution.

The variables in which the two differ fall into groups whose effects are independent, so each group that is
no worse can be taken alone: partition crossover (Tinós, Whitley and Chicano 2015). A gain of 1 in one part
of a formula is then kept while the search is losing 10^12 in another.
"""

from typing import Any

import numpy as np

import lsopt

_UNLISTED, _LISTED, _GROUPED, _TAKEN = 0, 1, 2, 3
_VARIABLE_WORK, _USE_WORK, _CLAUSE_WORK, _LITERAL_WORK = 10.0, 1.0, 8.0, 1.5


def state(shape: lsopt.Shape) -> lsopt.State:
    """`changed` lists every variable in which the two solutions differ, and some in which they did."""
    return {
        "changed": (np.int32, shape.size),
        "changed_count": (np.int64, 1),
        "change_mark": (np.int8, shape.size),
        "group": (np.int32, shape.size),
        "merges": (np.int32, 1),
        "met_in_merge": (np.int32, shape.lengths["weights"]),
    }


def note_change(s: Any, i: int) -> None:
    if s.change_mark[i] == _UNLISTED:
        s.change_mark[i] = _LISTED
        s.changed[s.changed_count[0]] = i
        s.changed_count[0] += 1


def take_all(p: lsopt.Fields, s: Any) -> None:
    """Queue the flips that lead to `s.bits`."""
    for place in range(s.changed_count[0]):
        i = s.changed[place]
        s.change_mark[i] = _UNLISTED
        if s.bits[i] != p.bits[i]:
            lsopt.queue_flip(p, i)
    s.changed_count[0] = 0


def take_good_groups(p: lsopt.Fields, s: Any) -> None:
    """Queue the flips of each group that does not lower the value."""
    s.merges[0] += 1
    kept = 0
    for place in range(s.changed_count[0]):
        i = s.changed[place]
        if s.change_mark[i] == _LISTED and s.bits[i] != p.bits[i]:
            _judge_group(p, s, i)
    lsopt.spend(p, _VARIABLE_WORK * s.changed_count[0])
    for place in range(s.changed_count[0]):
        i = s.changed[place]
        s.changed[kept] = i
        kept += s.change_mark[i] == _GROUPED
        s.change_mark[i] = _LISTED if s.change_mark[i] == _GROUPED else _UNLISTED
    s.changed_count[0] = kept


def _judge_group(p: lsopt.Fields, s: Any, first: int) -> None:
    """Gather the group of one variable, breadth first, and queue its flips if they lose nothing."""
    s.group[0], s.change_mark[first] = first, _GROUPED
    size, done, gain = 1, 0, 0
    while done < size:
        i = s.group[done]
        done += 1
        lsopt.spend(p, _USE_WORK * (p.use_start[2 * i + 2] - p.use_start[2 * i]))
        for use in range(p.use_start[2 * i], p.use_start[2 * i + 2]):
            clause = p.use_clause[use]
            if s.met_in_merge[clause] != s.merges[0]:
                s.met_in_merge[clause] = s.merges[0]
                size, effect = _follow_clause(p, s, clause, size)
                gain += effect * p.weights[clause]
    if gain >= 0:
        for place in range(size):
            s.change_mark[s.group[place]] = _TAKEN
            lsopt.queue_flip(p, s.group[place])


def _follow_clause(p: lsopt.Fields, s: Any, clause: int, size: int) -> tuple[int, Any]:
    """Add the clause's differing variables to the group, unless a literal is true in both solutions.

    Return the group's size, and whether its flips satisfy the clause (1), falsify it (-1) or neither (0).
    """
    first, stop = p.starts[clause], p.starts[clause + 1]
    true_there = true_here = False
    for k in range(first, stop):
        i, bit = p.literals[k] >> 1, p.literals[k] & 1
        if (s.bits[i] == bit) & (p.bits[i] == bit):
            lsopt.spend(p, _CLAUSE_WORK + _LITERAL_WORK * (k - first))
            return size, 0
        true_there |= s.bits[i] == bit
        true_here |= p.bits[i] == bit
    for k in range(first, stop):
        i = p.literals[k] >> 1
        if (s.bits[i] != p.bits[i]) & (s.change_mark[i] == _LISTED):
            s.group[size], s.change_mark[i] = i, _GROUPED
            size += 1
    lsopt.spend(p, _CLAUSE_WORK + 2 * _LITERAL_WORK * (stop - first))
    return size, np.int64(true_there) - np.int64(true_here)
