"""Where the search stands."""

from typing import Any

import numpy as np

import lsopt


class Context(lsopt.Encoder):
    """The budget spent, the current and previous fitness, the gap to the best, and whether a move beats it.

    Fitness is counted per bit from the start's, and the previous one is given as the last move's gain, so
    no feature depends on the objective's offset or on N.
    """

    name = "context"
    features = ("progress", "fitness", "last_gain", "gap", "beats_best")

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"first": (np.float64, 1), "last_gain": (np.float32, 1)}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        s.first[0] = p.value[0]

    def moved(self, p: lsopt.Fields, s: Any, move: int) -> None:
        s.last_gain[0] = -lsopt.gain(p, move)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        scale, gap = np.float32(p.gain_scale), p.score[0] - p.value[0]
        fitness = np.float32(p.value[0] - s.first[0]) * scale / np.float32(p.n)
        behind = np.float32(gap) * scale
        squashed = np.float32(2) * behind / (behind + np.float32(4))
        return np.float32(lsopt.progress(p)), fitness, s.last_gain[0], squashed, np.float32(p.gains[i] > gap)
