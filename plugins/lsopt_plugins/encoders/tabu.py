"""The gain, and how recently the bit was flipped."""

from typing import Any

import numpy as np

import lsopt


class Tabu(lsopt.Encoder):
    """The gain and the recency of each move: 1 for the move just made, falling to 0 over N steps."""

    name = "tabu"
    local = False
    features = ("gain", "recency")
    shared_features = ("gain",)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"steps_left": (np.float32, shape.size)}

    def moved(self, p: lsopt.Fields, s: Any, move: int) -> None:
        for i in range(p.n):
            faded = max(s.steps_left[i] - np.float32(1), np.float32(0))
            s.steps_left[i] = np.float32(p.n) if np.int32(i) == np.int32(move) else faded

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        return lsopt.gain(p, i), s.steps_left[i] * np.float32(1 / p.n)
