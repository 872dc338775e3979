"""Exponential draws for every bit of every sweep, at no cost per bit.

A table is drawn once. Each sweep reads it from another place, and draws a few of its entries again.
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

_SPARE = 256  # entries beyond twice the bits, so that small instances have many places to read from
_WORK_PER_DRAW = 6.0
_BITS_PER_REDRAW = 1024


def state(shape: lsopt.Shape) -> lsopt.State:
    return {"draws": (np.float32, 2 * shape.size + _SPARE + lanes.PADDING), "shift": (np.int64, 1)}


def start(p: lsopt.Fields, s: Any) -> None:
    for i in range(2 * p.n + _SPARE):
        s.draws[i] = _exponential(p)


def begin_sweep(p: lsopt.Fields, s: Any) -> None:
    """After this, the draw of bit i is `s.draws[s.shift[0] + i]`."""
    s.shift[0] = lsopt.below(p, p.n + _SPARE)
    for _ in range(1 + p.n // _BITS_PER_REDRAW):  # so that rare draws occur too
        s.draws[lsopt.below(p, 2 * p.n + _SPARE)] = _exponential(p)


def _exponential(p: lsopt.Fields) -> float:
    lsopt.spend(p, _WORK_PER_DRAW)
    return -math.log(1.0 - lsopt.uniform(p))
