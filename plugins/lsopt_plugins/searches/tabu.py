"""Tabu search (Glover 1989), with the tenure rule of the Neuro-LS thesis."""

from typing import Any, ClassVar

import numpy as np

import lsopt
from lsopt_plugins.searches.classic import ClassicSearch, whole_numbers


class TabuSearch(ClassicSearch):
    """The best move that is not tabu. A move stays tabu for `tenure` steps and up to N/10 more at random."""

    name = "tabu"
    looks_at = "all"
    parameters: ClassVar[tuple[str, ...]] = ("tenure",)
    tenure: int | None = lsopt.option(None, "α; auto tunes it over 1..N-1.", minimum=0, maximum=1 << 24)
    aspiration: bool = lsopt.option(False, "Whether a tabu move is allowed when it beats the best so far.")

    def grid(self, size: int) -> np.ndarray:
        return whole_numbers(self.tenure, size)

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        return np.array([3 if self.tenure is None else self.tenure])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {
            **super().state(shape),
            "free_at": (np.int64, shape.size),
            "keys": (shape.gain_type, shape.size),
        }

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        """Called once per step before `worth`."""
        lsopt.looked(p, p.n)

    def worth(self, p: lsopt.Fields, s: Any, i: int) -> Any:
        """What moves that are not tabu are compared by."""
        return p.gains[i]

    def barred(self, p: lsopt.Fields) -> Any:
        """A worth below every move's."""
        return p.lowest_gain

    def pick(self, p: lsopt.Fields, s: Any) -> int:
        self.prepare(p, s)
        step, gap = p.step[0], p.score[0] - p.value[0]
        barred = self.barred(p)
        for i in range(p.n):
            free = (s.free_at[i] <= step) | (self.aspiration & (p.gains[i] > gap))
            worth = self.worth(p, s, i)
            s.keys[i] = worth if free else barred
        move = lsopt.argbest(p, s.keys)
        if s.keys[move] == barred:
            for i in range(p.n):
                move = i if s.free_at[i] < s.free_at[move] else move
        s.free_at[move] = step + 1 + int(p.params[0]) + lsopt.below(p, p.n) // 10
        return move
