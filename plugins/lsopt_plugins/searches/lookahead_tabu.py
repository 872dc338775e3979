"""The hand-written control for policies that look ahead."""

import itertools
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins import follow_ups
from lsopt_plugins.searches.tabu import TabuSearch


class LookaheadTabu(TabuSearch):
    """Tabu search on a move's gain plus a weighted best follow-up gain, among all moves or the free ones."""

    name = "lookahead-tabu"
    parameters = ("tenure", "any_weight", "free_weight")
    looks_ahead = reads_structure = True
    aspiration: bool = lsopt.option(True, "Whether a tabu move is allowed when it beats the best so far.")
    any_weight: float | None = lsopt.option(None, "The weight of the best follow-up.", minimum=-4, maximum=4)
    free_weight: float | None = lsopt.option(None, "That of the best one not tabu.", minimum=-4, maximum=4)

    def grid(self, size: int) -> np.ndarray:
        tenures = np.unique(np.geomspace(1, max(1, size // 2), 9).round())
        axes = (tenures, (-0.25, 0, 0.25, 0.5, 0.75, 1), (0, 0.25, 0.5, 0.75, 1, 1.25))
        given = (self.tenure, self.any_weight, self.free_weight)
        chosen: list[Any] = [
            axis if fixed is None else [fixed] for axis, fixed in zip(axes, given, strict=True)
        ]
        return np.array(list(itertools.product(*chosen)))

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        weights = (self.any_weight or 0, 0.75 if self.free_weight is None else self.free_weight)
        return np.array([*super().untuned(instance), *weights])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {**super().state(shape), "keys": (np.float64, shape.size), "best": follow_ups.state(shape)}

    def prepare(self, p: Any, s: Any) -> None:
        lsopt.looked(p, p.n)
        follow_ups.find(p, s.best, s.free_at, p.step[0])

    def worth(self, p: Any, s: Any, i: int) -> Any:
        return p.gains[i] + p.params[1] * s.best.any[i] + p.params[2] * s.best.free[i]

    def barred(self, p: Any) -> Any:
        return -np.inf
