"""What the best second flip would gain."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.encoders import follow_ups, follow_ups_by_link


class Lookahead(lsopt.Encoder):
    """The best gain left after each move, the best among moves not made lately, and how many come near."""

    name = "lookahead"
    features = ("follow_up", "free_follow_up", "breadth")
    shared_features = ("follow_up", "breadth")
    looks_ahead = reads_structure = True
    finder = follow_ups
    lately: int = lsopt.option(3, "How many of the last moves the second feature leaves out.", minimum=0)

    def by_link(self) -> "Lookahead":
        return _ByLink(**{key: getattr(self, key) for key in self.options})

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"free_at": (np.int64, shape.size), "best": self.finder.state(shape)}

    def moved(self, p: lsopt.Fields, s: Any, move: int) -> None:
        s.free_at[move] = p.step[0] + 1 + self.lately

    def prepare(self, p: lsopt.Fields, s: Any) -> None:
        self.finder.find(p, s.best, s.free_at, p.step[0])

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        scale = np.float32(p.gain_scale)
        best, free = np.float32(s.best.any[i]) * scale, np.float32(s.best.free[i]) * scale
        return best, free, follow_ups.breadth(s.best, i) - np.float32(1)


class _ByLink(Lookahead):
    finder = follow_ups_by_link
    reads_link_pairs = uses_structure = True
