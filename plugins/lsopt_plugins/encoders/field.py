"""What a local rule sees of a bit: its gain on the bit's own scale, and noise."""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins import noise

_LOOSEST = 4.0  # a bit's spread may count as this many times smaller than the mean


class Field(lsopt.Encoder):
    """Each gain over the bit's own spread, the same with more weight on loosely bound bits, and noise.

    The noise is exponential with mean zero.
    """

    name = "field"
    features = ("pull", "loose_pull", "noise")
    uses_structure = reads_structure = True
    equivariant = False

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {
            "scales": (np.float32, shape.size),
            "looseness": (np.float32, shape.size),
            "noise": noise.state(shape),
        }

    def start(self, p: lsopt.Fields, s: Any) -> None:
        squares, coupled = 0.0, 0
        for i in range(p.n):
            squares += np.float64(p.gain_spread[i]) * p.gain_spread[i]
            coupled += p.gain_spread[i] > 0
        mean = math.sqrt(squares / coupled) if coupled else 1 / p.gain_scale
        for i in range(p.n):
            spread = p.gain_spread[i] if p.gain_spread[i] > 0 else mean
            s.scales[i], s.looseness[i] = 1 / spread, min(_LOOSEST, mean / spread)
        noise.start(p, s.noise)

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        noise.begin_sweep(p, s.noise)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        pull = np.float32(p.gains[i]) * s.scales[i]
        return pull, pull * s.looseness[i], s.noise.draws[s.noise.shift[0] + i] - np.float32(1)
