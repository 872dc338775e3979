"""The (1+1) evolutionary algorithm (Droste, Jansen and Wegener 2002)."""

import math
from typing import Any

import numpy as np

import lsopt


class OnePlusOneEA(lsopt.LocalSearch):
    """Flips each bit with probability strength/N, and keeps the offspring unless it is worse: the (1+1) EA.

    An offspring without a flip is not drawn, since it would waste an evaluation. A step makes one offspring.
    If the last one was worse, the same step first undoes it.
    """

    name = "one-plus-one-ea"
    parameters = ("strength",)
    strength: float = lsopt.option(1.0, "The mutation rate times N.", above=0, maximum=1 << 24)

    def grid(self, size: int) -> np.ndarray:
        return np.array([[self.strength]])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`mutated` lists, in rising order, the `count` bits that set the offspring apart from its parent."""
        lists = dict.fromkeys(("mutated", "undone"), (np.int64, shape.size + 1))
        return {**lists, "count": (np.int64, 1), "parent_value": (shape.value_type, 1)}

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        if p.step[0] == 0 or p.value[0] >= s.parent_value[0]:
            s.parent_value[0], s.count[0] = p.value[0], 0
        for k in range(s.count[0]):
            s.undone[k] = s.mutated[k]
        s.undone[s.count[0]] = p.n
        _mutate(p, s)
        # Merge the two lists: a bit that is in both stays as it is.
        old = new = 0
        while min(s.undone[old], s.mutated[new]) < p.n:
            back, forth = s.undone[old], s.mutated[new]
            if back != forth:
                lsopt.queue_flip(p, min(back, forth))
            old += back <= forth
            new += forth <= back
        lsopt.looked(p, 1)
        return lsopt.QUEUED


def _mutate(p: lsopt.Fields, s: Any) -> None:
    """Draw the gaps between flips, which are geometric. The first is cut off so that there is a flip."""
    log_stay = math.log1p(-max(1e-12, min(0.5, p.params[0] / p.n)))
    any_flip = -math.expm1(p.n * log_stay)
    bit, count = min(p.n - 1, int(math.log1p(-any_flip * lsopt.uniform(p)) / log_stay)), 0
    while bit < p.n:
        s.mutated[count] = bit
        count += 1
        bit += 1 + int(math.log(1.0 - lsopt.uniform(p)) / log_stay)
    s.mutated[count], s.count[0] = p.n, count
    lsopt.spend(p, 20 * count)
