"""The greedy head."""

from typing import Any

import lsopt


class Argmax(lsopt.Head):
    """The move with the highest score. Ties break at random."""

    name = "argmax"
    relative = True

    def choose(self, p: lsopt.Fields, s: Any, scores: Any) -> int:
        return lsopt.argbest(p, scores)
