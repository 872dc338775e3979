"""Better solutions from SAT calls whose decisions stay near a good one.

After TT-Open-WBO-Inc and Polosat (Nadel 2019, 2020): a decision makes a goal true, and gives any other
variable its value in the current solution.
"""

import math

import numpy as np

from lsopt_plugins.sat.best import Best
from lsopt_plugins.sat.oracle import Job, Oracle

_CONFLICTS = 300  # for one goal
_FIRST_CONFLICTS = 10_000  # for a first solution, between looks at whether another search has one
_ORDER_NOISE = 0.5


class PolaritySearch:
    """Walks from solution to solution. Its solver must keep the preferred values through conflicts."""

    def __init__(self, oracle: Oracle, best: Best, rng: np.random.Generator) -> None:
        self._oracle, self._encoding, self._best, self._rng = oracle, oracle.encoding, best, rng
        self._values, self._cost = best.values, math.inf

    def run(self) -> Job[None]:
        yield from self._oracle.load()
        self._move_to(self._best.values, self._best.cost)
        while self._best.cost == math.inf:
            answer = yield from self._oracle.solve([], _FIRST_CONFLICTS)
            if answer:
                self._best.offer(self._oracle.model())
            elif answer is False:
                self._best.lower_bound = math.inf
        while True:
            yield
            for _ in self._improve_best():
                known = self._best.cost
                yield
                if self._best.cost < known:  # another search has found a better start meanwhile
                    break

    def _improve_best(self) -> Job[None]:
        self._move_to(self._best.values, self._best.cost)
        yield from self._descend([])
        yield from self._fix_one_by_one()

    def _fix_one_by_one(self) -> Job[None]:
        """Go through the goals, heavy ones first, and hold on to each that can be had beside those before."""
        fixed: list[int] = []
        goals = self._encoding.goals
        for index in self._order(np.arange(len(goals))):
            goal = int(goals[index])
            if self._values[abs(goal) - 1] != (goal > 0):
                if not (yield from self._oracle.solve([*fixed, goal], _CONFLICTS)):
                    continue
                values = self._oracle.model()
                self._move_to(values, self._best.offer(values))
                yield from self._descend([*fixed, goal])
            fixed.append(goal)

    def _descend(self, fixed: list[int]) -> Job[None]:
        """Ask for each missed goal in turn, and move if the solution is no worse, while that helps."""
        before = math.inf
        while self._cost < before:
            before = self._cost
            untried = ~self._encoding.reached(self._values)
            for index in self._order(np.flatnonzero(untried)):
                goal = int(self._encoding.goals[index])
                if untried[index] and (yield from self._oracle.solve([*fixed, goal], _CONFLICTS)):
                    values = self._oracle.model()
                    untried &= ~self._encoding.reached(values)
                    if (cost := self._best.offer(values)) <= self._cost:
                        self._move_to(values, cost)

    def _order(self, indices: np.ndarray) -> list[int]:
        """Heavy goals first, with some noise."""
        keys = self._encoding.goal_weights[indices] * self._rng.lognormal(0, _ORDER_NOISE, len(indices))
        return indices[np.argsort(-keys)].tolist()

    def _move_to(self, values: np.ndarray, cost: float) -> None:
        self._values, self._cost = values, cost
        preferred, goals = values.copy(), self._encoding.goals
        preferred[np.abs(goals) - 1] = goals > 0
        self._oracle.prefer(preferred)
