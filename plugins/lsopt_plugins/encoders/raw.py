"""The gain alone."""

from typing import Any

import lsopt


class Raw(lsopt.Encoder):
    """The gain of each move."""

    name = "raw"
    features = shared_features = ("gain",)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        return (lsopt.gain(p, i),)
