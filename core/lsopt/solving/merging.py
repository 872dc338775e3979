"""Merges the solutions of several threads into one that is at least as good as each."""

from typing import Any

import numpy as np

from lsopt.engine.episode import TERMINATED
from lsopt.engine.merging import Merger
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.problem import State
from lsopt.primitives import QUEUED

MOST_MERGED = 16


class MergingAgent(Agent):
    """Merges the start with each solution in its parameters, which `parameters_of` lays out."""

    uses_structure = fits_budget = True

    @staticmethod
    def parameters_of(solutions: np.ndarray) -> np.ndarray:
        """The number of solutions, then their bits."""
        return np.append(np.float32(len(solutions)), solutions)

    def state(self, shape: Shape) -> State:
        return {"merger": Merger.state(shape), "merged": (np.int64, 1)}

    def choose(self, p: Fields, s: Any) -> int:
        if s.merged[0] and Merger.step(p, s.merger):
            return QUEUED
        if s.merged[0] == p.params[0]:
            p.done[0] = TERMINATED
            return QUEUED
        for i in range(p.n):
            s.merger.other[i] = p.params[1 + s.merged[0] * p.n + i]
        s.merged[0] += 1
        Merger.begin(p, s.merger, True)
        return QUEUED
