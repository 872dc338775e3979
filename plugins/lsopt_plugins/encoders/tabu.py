"""The gain, and how recently the bit was flipped."""

from typing import Any

import numpy as np

import lsopt


class Tabu(lsopt.Encoder):
    """The gain and the recency of each move: 1 for the move just made, falling to 0 over N steps."""

    name = "tabu"
    roles = frozenset({"default"})
    features = ("gain", "recency")

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"forgotten_at": (np.int64, shape.size)}

    def moved(self, p: Any, s: Any, move: int) -> None:
        s.forgotten_at[move] = p.step[0] + 1 + p.n

    def encode(self, p: Any, s: Any, i: int) -> tuple:
        return lsopt.gain(p, i), np.float32(max(s.forgotten_at[i] - p.step[0], 0)) * np.float32(1 / p.n)
