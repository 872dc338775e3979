"""What the jobs of the SAT solver know together."""

import math
from typing import Literal

import numpy as np

from lsopt_plugins.sat.encoding import Encoding


class Best:
    """The cheapest feasible solution, as values of the encoding's variables, and what has been proved."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self.values = np.zeros(encoding.variables, bool)
        self.cost: float = math.inf
        self.lower_bound: float = 0

    @property
    def proof(self) -> Literal["optimal", "infeasible"] | None:
        if self.lower_bound < self.cost:
            return None
        return "infeasible" if self.cost == math.inf else "optimal"

    def offer(self, values: np.ndarray) -> int:
        """Keep a feasible solution if it is no worse, and return its cost."""
        cost = self._encoding.cost(values)
        if cost <= self.cost:
            self.values, self.cost = values, cost
        return cost
