"""A control task's observation, as it is."""

from typing import Any

import lsopt


class Observation(lsopt.Encoder):
    """The observation of a control task, unchanged."""

    name = "observation"
    requires = frozenset({"observation"})
    features = ("observation",)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        return (p.observation[i],)
