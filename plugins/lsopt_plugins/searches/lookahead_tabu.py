"""The hand-written control for policies that look ahead."""

import itertools
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.encoders import follow_ups, follow_ups_by_link
from lsopt_plugins.searches.tabu import TabuSearch


class LookaheadTabu(TabuSearch):
    """Tabu search on a move's gain plus a weighted sum of what the lookahead encoder sees."""

    name = "lookahead-tabu"
    parameters = ("tenure", "any_weight", "free_weight", "breadth_weight")
    looks_ahead = reads_structure = True
    finder = follow_ups
    aspiration: bool = lsopt.option(True, "Whether a tabu move is allowed when it beats the best so far.")
    any_weight: float | None = lsopt.option(None, "The weight of the best follow-up.", minimum=-4, maximum=4)
    free_weight: float | None = lsopt.option(None, "That of the best one not tabu.", minimum=-4, maximum=4)
    breadth_weight: float | None = lsopt.option(None, "That of how many come near.", minimum=-4, maximum=4)

    def plan(self, problem: lsopt.Problem) -> lsopt.Plan:
        # The grid is large, so the race starts on smaller batches and goes on for longer.
        return lsopt.Plan(generations=24, batch=250, validations=1, validation_starts=1)

    def grid(self, size: int) -> np.ndarray:
        tenures = np.unique(np.geomspace(1, max(1, size // 4), 6).round())
        axes = (tenures, (0, 0.25, 0.5, 0.75), (0, 0.25, 0.5, 0.75, 1), (0, 0.3, 0.6, 0.9))
        given = (self.tenure, self.any_weight, self.free_weight, self.breadth_weight)
        chosen: list[Any] = [
            axis if fixed is None else [fixed] for axis, fixed in zip(axes, given, strict=True)
        ]
        return np.array(list(itertools.product(*chosen)))

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        given = ((self.any_weight, 0.25), (self.free_weight, 0.5), (self.breadth_weight, 0.6))
        return np.array(
            [*super().untuned(instance), *(usual if own is None else own for own, usual in given)]
        )

    def by_link(self) -> "LookaheadTabu":
        return _ByLink(**{key: getattr(self, key) for key in self.options})

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {**super().state(shape), "keys": (np.float64, shape.size), "best": self.finder.state(shape)}

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        lsopt.looked(p, p.n)
        self.finder.find(p, s.best, s.free_at, p.step[0])

    def worth(self, p: lsopt.Fields, s: Any, i: int) -> Any:
        best = p.params[1] * s.best.any[i] + p.params[2] * s.best.free[i]
        return p.gains[i] + best + p.params[3] * follow_ups.breadth(s.best, i) * (1 / p.gain_scale)

    def barred(self, p: lsopt.Fields) -> Any:
        return -np.inf


class _ByLink(LookaheadTabu):
    finder = follow_ups_by_link
    reads_link_pairs = uses_structure = True
