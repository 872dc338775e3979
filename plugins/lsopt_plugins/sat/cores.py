"""A lower bound on the cost from sets of goals that cannot all be reached: *cores*.

This is OLL (Morgado, Dodaro and Marques-Silva 2014), heavy goals first. Each core adds its lightest weight
to the bound, and is replaced by the goals "at most one of these is missed", "at most two", and so on.
"""

import math
from collections import defaultdict
from typing import Any

from lsopt_plugins.sat.best import Best
from lsopt_plugins.sat.oracle import Job, Oracle

_SHRINK_CONFLICTS = 200  # to show that a core can do without one goal
_LARGEST_SHRUNK = 200
_LARGEST_CORE = 20_000  # counting the missed goals of a larger one takes too long to set up
_GOAL_WORK = 100


class CoreSearch:
    """Raises `best.lower_bound` until it meets the cost, and offers the solutions that it comes across."""

    def __init__(self, oracle: Oracle, best: Best) -> None:
        self._oracle, self._best = oracle, best
        self._weights: dict[int, int] = defaultdict(int)
        self._counters: dict[int, tuple[Any, int, int]] = {}
        """For each goal "at most k are missed": the totalizer, k, and the weight of its core."""

    def run(self) -> Job[None]:
        oracle, best = self._oracle, self._best
        yield from oracle.load()
        oracle.prefer(best.values)
        if best.cost == math.inf:
            if not (yield from oracle.solve([])):
                best.lower_bound = math.inf
                return
            best.offer(oracle.model())
        self._weights.update(
            zip(oracle.encoding.goals.tolist(), oracle.encoding.goal_weights.tolist(), strict=True)
        )
        level = max(self._weights.values(), default=0) // 2
        while not best.proof:
            cores = yield from self._disjoint_cores(level)
            if any(len(core) > _LARGEST_CORE for core, _ in cores):
                return
            for core, weight in cores:
                yield from self._relax(core, weight)
            if not cores:
                level = max((w for w in self._weights.values() if w <= level), default=0) // 2

    def _disjoint_cores(self, level: int) -> Job[list[tuple[list[int], int]]]:
        """Take the weight of cores off the goals heavier than `level`, until the rest can all be reached."""
        oracle, weights, cores = self._oracle, self._weights, []
        goals = sorted(weights, key=weights.__getitem__, reverse=True)
        while not self._best.proof:
            oracle.meter.work += _GOAL_WORK * len(goals)
            goals = [goal for goal in goals if weights[goal] > level]
            if (yield from oracle.solve(goals)):
                self._best.offer(oracle.model())
                break
            core = oracle.core()
            if self._best.lower_bound + min(weights[goal] for goal in core) < self._best.cost:
                core = yield from self._shrunk(core)
            weight = min(weights[goal] for goal in core)
            for goal in core:
                weights[goal] -= weight
            self._best.lower_bound += weight
            cores.append((core, weight))
        return cores

    def _shrunk(self, core: list[int]) -> Job[list[int]]:
        """The core without the goals that it is quickly seen not to need, light ones first."""
        if len(core) > _LARGEST_SHRUNK:
            return core
        needed: list[int] = []
        doubtful = sorted(core, key=self._weights.__getitem__, reverse=True)
        while doubtful and len(needed) + len(doubtful) > 1:
            goal = doubtful.pop()
            if (yield from self._oracle.solve(needed + doubtful, _SHRINK_CONFLICTS)) is False:
                smaller = set(self._oracle.core())
                doubtful = [other for other in doubtful if other in smaller]
            else:
                needed.append(goal)
        return needed + doubtful

    def _relax(self, core: list[int], weight: int) -> Job[None]:
        """Allow one goal of the core to be missed, and charge for each further one."""
        from pysat.card import ITotalizer

        for goal in core:
            if goal in self._counters:
                totalizer, allowed, its_weight = self._counters.pop(goal)
                yield from self._allow(totalizer, allowed + 1, its_weight)
        if len(core) > 1:
            totalizer = ITotalizer([-goal for goal in core], ubound=1, top_id=self._oracle.variables)
            self._oracle.variables = totalizer.top_id
            yield from self._oracle.add(totalizer.cnf.clauses)
            yield from self._allow(totalizer, 1, weight)

    def _allow(self, totalizer: Any, missed: int, weight: int) -> Job[None]:
        """Add the goal that at most so many of a totalizer's goals are missed."""
        if missed >= len(totalizer.lits):
            return
        if missed > totalizer.ubound:
            known = len(totalizer.cnf.clauses)
            totalizer.increase(ubound=missed, top_id=self._oracle.variables)
            self._oracle.variables = totalizer.top_id
            yield from self._oracle.add(totalizer.cnf.clauses[known:])
        goal = -totalizer.rhs[missed]
        self._weights[goal] += weight
        self._counters[goal] = totalizer, missed, weight
