"""Gains standardised within each step."""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

_ZERO = np.float32(0)


class ZScore(lsopt.Encoder):
    """Each gain less the mean of all, over their standard deviation; 0 when all are equal."""

    name = "zscore"
    features = ("zscore",)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"mean": (np.float32, 1), "sharpness": (np.float32, 1)}

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        sums = lanes.spread(_ZERO)
        squares = sums
        for i in range(0, p.n, lanes.width()):
            sums += _deviations(p, i, _ZERO)
        s.mean[0] = lanes.total(sums) / np.float32(p.n)
        for i in range(0, p.n, lanes.width()):
            deviations = _deviations(p, i, s.mean[0])
            squares += deviations * deviations
        variance = lanes.total(squares) / np.float32(p.n)
        s.sharpness[0] = np.float32(1) / math.sqrt(variance) if variance > 0 else _ZERO

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        shifted = (np.float32(p.gains[i]) - np.float32(p.gains[0])) * np.float32(p.gain_scale)
        return ((shifted - s.mean[0]) * s.sharpness[0],)


def _deviations(p: lsopt.Fields, i: int, mean: Any) -> Any:
    # Measured from the first gain, equal gains give exactly zero and no rounding noise to magnify.
    shifted = (lanes.real(lanes.load(p.gains, i)) - np.float32(p.gains[0])) * np.float32(p.gain_scale)
    return lanes.where(lanes.inside(i, p.n), shifted - mean, _ZERO)
