"""One instance, from its first search to the solution that is reported."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lsopt.data.instances import Instances
from lsopt.data.sources import Source
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.interfaces.problem import Instance
from lsopt.learning.trained import Trained
from lsopt.solving.archive import Archive
from lsopt.solving.incumbent import Incumbent
from lsopt.solving.rounds import Rounds, rough_work
from lsopt.solving.schedule import spend_budget
from lsopt.solving.solution import Exact, Solution
from lsopt.solving.solvers import Solver, default_solvers

_ENUMERATION_SECONDS = 2.0  # at most, unless a shorter time limit was asked for
_REDUCING_SHARE, _SHORTEST_SEARCH = 0.15, 1e-4  # of the budget, and the seconds that are left at least
_BITS_PER_SECOND, _SHORTEST_DEFAULT, _LONGEST_DEFAULT = 100, 0.2, 10.0


@dataclass
class Job:
    """An instance with the methods for it. `method` is what the user named, and `trained` what that is."""

    source: Source
    device: Device
    trained: Trained | None = None
    method: Any = None
    target: Exact | None = None
    interrupted: Callable[[], object] = lambda: False
    improved: Callable[[Solution], None] | None = None
    whole: Instance | None = None
    """The instance of which this one is a reduction. It names the solvers."""
    _announced: tuple[int, Exact] | None = None

    @functools.cached_property
    def instances(self) -> Instances:
        return Instances.of([self.source.instance])

    @functools.cached_property
    def solvers(self) -> list[Solver]:
        if self.trained:
            return [Solver.of(self.trained, self.instances, self.method)]
        return default_solvers(self.instances, self.whole or self.source.instance)

    def solve(self, budget: Budget, seed: int, start: np.ndarray | None = None, count: int = 1) -> Solution:
        """The best solution, with up to `count - 1` others. It is never worse than `start`."""
        if enumerated := self._enumerated(budget, seed, count):
            return enumerated
        if budget == Budget():
            seconds = self.source.instance.size / _BITS_PER_SECOND
            budget = Budget(seconds=min(_LONGEST_DEFAULT, max(_SHORTEST_DEFAULT, seconds)))
        may_reduce = not self.trained and self.whole is None and count == 1
        reduced = self._reduced(budget, seed, start) if may_reduce else None
        return reduced or self._searched(budget, seed, start, count)

    def announce(self, solution: Solution) -> None:
        """Give a solution to `improved`, if its worth is new."""
        if self.improved and solution.rank != self._announced:
            self._announced = solution.rank
            self.improved(solution.described(self.source))

    def _reduced(self, budget: Budget, seed: int, start: np.ndarray | None) -> Solution | None:
        """Solve the smaller instance that the problem offers, if any. Making it counts as searching."""
        instance, began = self.source.instance, self.device.clock()
        reduction = instance.problem.reduced(instance, _REDUCING_SHARE * rough_work(budget, self.instances))
        if reduction is None:
            return None
        spent = self.device.clock() - began

        def expanded(found: Solution) -> Solution:
            return replace(found, bits=reduction.expand(found.bits), seconds=spent + found.seconds)

        smaller = replace(self, source=replace(self.source, instance=reduction.instance), whole=instance)
        smaller.improved = self.improved and (lambda found: self.announce(expanded(found)))
        left = replace(budget, seconds=budget.seconds and max(_SHORTEST_SEARCH, budget.seconds - spent))
        best = expanded(smaller.solve(left, seed, None if start is None else start[reduction.kept]))
        return replace(best, exact=Solution.of(instance, best.bits).exact)

    def _searched(self, budget: Budget, seed: int, start: np.ndarray | None, count: int) -> Solution:
        instance = self.source.instance
        report = self.announce if self.improved else None
        incumbent = Incumbent(instance, self.device, budget.seconds, self.target, self.interrupted, report)
        archive = Archive(count, instance.size, self.device) if count > 1 else None
        if archive:
            incumbent.search_past_the_bound()
        rounds = Rounds(self.instances, budget, seed, self.device, incumbent, archive)
        if start is not None:
            incumbent.offer(start)
        exact = None if self.trained else instance.problem.exact_solver(instance)
        spend_budget(rounds, self.solvers, exact, None if start is None else start[None])
        facts = {"seconds": incumbent.seconds, "steps": rounds.steps, "stopped": incumbent.stopped}
        # A named method shows what it can do alone, unless it could not tell which solution is better.
        if incumbent.stopped != "bound" and (not self.trained or instance.problem.loses_precision(instance)):
            polished = instance.problem.polished(instance, incumbent.best().bits)
            if (polished != incumbent.best().bits).any():
                incumbent.offer(polished)
        found = [incumbent.best()]
        if archive:
            others = (bits for bits in archive.solutions() if (bits != found[0].bits).any())
            found += [Solution.of(instance, bits) for bits in others]
        return self._reported(found, count, **facts, method=_credits(rounds.used), seed=seed)

    def _enumerated(self, budget: Budget, seed: int, count: int) -> Solution | None:
        instance, began = self.source.instance, self.device.clock()
        if self.trained and instance.size:
            return None
        allowed = min(budget.seconds or math.inf, _ENUMERATION_SECONDS)
        no_bits = np.zeros((1, 0), np.int8)
        rows = instance.problem.enumerated(instance, count, allowed) if instance.size else no_bits
        if rows is None:
            return None
        found = [Solution.of(instance, bits) for bits in rows]
        stopped = "bound" if any(solution.feasible for solution in found) else "infeasible"
        seconds = self.device.clock() - began
        return self._reported(found, count, seconds=seconds, stopped=stopped, method="enumeration", seed=seed)

    def _reported(self, found: list[Solution], count: int, **facts: Any) -> Solution:
        """The best, with the others that break no more constraints than it does."""
        best, *rest = sorted(found, key=lambda solution: solution.rank)[:count]
        others = tuple(other.described(self.source) for other in rest if other.violations == best.violations)
        return best.described(self.source, others=others, **facts)


def _credits(shares: dict[str, float]) -> str:
    """The solvers that ran, with their shares of the budget if there were several."""
    if len(shares) < 2:
        return next(iter(shares), "no search")
    total, names = sum(shares.values()), sorted(shares, key=lambda name: -shares[name])
    return ", ".join(f"{name} {shares[name] / total:.0%}" for name in names)
