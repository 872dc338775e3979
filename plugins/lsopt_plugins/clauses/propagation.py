"""A starting solution by unit propagation, which puts the hard clauses first (Cai, Luo and Zhang 2017)."""

from typing import Any

import numpy as np

import lsopt

_OPEN = 2  # the bit of a variable that has no value yet


def state(shape: lsopt.Shape) -> lsopt.State:
    return {
        "order": (np.int32, shape.size),
        "forced": (np.int32, shape.size),
        "forced_count": (np.int64, 1),
        "not_false": (np.int32, shape.lengths["weights"]),
    }


def propagate(p: lsopt.Fields, s: Any) -> None:
    """Fill `s.bits` in random order, and follow each choice by what the hard clauses then force.

    Variables that soft unit clauses ask for come first, and get what they are asked.
    """
    _shuffle_wishes(p, s)
    s.forced_count[0] = 0
    for clause in range(len(p.weights)):
        s.not_false[clause] = p.starts[clause + 1] - p.starts[clause]
        if s.not_false[clause] == 1 and p.weights[clause] >= s.hard_from[0]:
            _assign(s, p.literals[p.starts[clause]])
    followed = turn = 0
    while followed < p.n:
        if followed == s.forced_count[0]:
            wish = s.order[turn % p.n]
            if wish >= 0 or turn >= p.n:  # the second pass takes the rest
                _assign(s, wish if wish >= 0 else -1 - wish)
            turn += 1
        else:
            _follow(p, s, s.forced[followed] ^ 1)
            followed += 1


def _shuffle_wishes(p: lsopt.Fields, s: Any) -> None:
    """Open all variables, and put a literal of each into `s.order`: -1 - literal, if none is asked for."""
    for i in range(p.n):
        s.bits[i] = _OPEN
        s.order[i] = -1 - (2 * i + lsopt.below(p, 2))
    for clause in range(len(p.weights)):
        if p.starts[clause + 1] - p.starts[clause] == 1:
            literal = p.literals[p.starts[clause]]
            s.order[literal >> 1] = literal ^ (p.weights[clause] < 0)
    for i in range(p.n):
        other = lsopt.below(p, i + 1)
        s.order[i], s.order[other] = s.order[other], s.order[i]


def _assign(s: Any, literal: int) -> None:
    if s.bits[literal >> 1] == _OPEN:
        s.bits[literal >> 1] = literal & 1
        s.forced[s.forced_count[0]] = literal
        s.forced_count[0] += 1


def _follow(p: lsopt.Fields, s: Any, false_literal: int) -> None:
    for use in range(p.use_start[false_literal], p.use_start[false_literal + 1]):
        clause = p.use_clause[use]
        s.not_false[clause] -= 1
        if s.not_false[clause] == 1 and p.weights[clause] >= s.hard_from[0]:
            for k in range(p.starts[clause], p.starts[clause + 1]):
                _assign(s, p.literals[k])  # at most one is still open
