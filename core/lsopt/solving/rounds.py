"""Spends the budget of `solve` in rounds: one solver on every thread, or a turn of an exact solver."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import UNLIMITED, Budget
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator
from lsopt.interfaces.exact_solver import ExactSolver, ExactTurn
from lsopt.solving.archive import Archive
from lsopt.solving.incumbent import Incumbent
from lsopt.solving.merging import MOST_MERGED, MergingAgent
from lsopt.solving.solvers import Solver

_SOLVE_KEY = 7 << 32
_GPU_EPISODES = 4096
WORK_PER_SECOND, _WORK_PER_STEP = 1e9, 50  # rough rates, to compare budgets of different kinds


def rough_work(budget: Budget, instances: Instances) -> float:
    """Roughly the nanoseconds that a budget stands for on the one instance."""
    steps = int(budget.steps_for(instances.sizes, instances.steps)[0]) if budget.steps else math.inf
    return min(
        (budget.seconds or math.inf) * WORK_PER_SECOND, steps * _WORK_PER_STEP, budget.work or math.inf
    )


@dataclass(frozen=True)
class Round:
    """What the episodes of one round found."""

    scores: np.ndarray
    """The best score of each episode."""
    solutions: np.ndarray
    """The best bits of each episode, [episode, bit]."""
    work: float
    """The most that an episode spent."""


class Rounds:
    """One instance and one budget. A round takes a share of the whole budget, or what is left of it."""

    def __init__(
        self,
        instances: Instances,
        budget: Budget,
        seed: int,
        device: Device,
        incumbent: Incumbent,
        archive: Archive | None = None,
    ) -> None:
        self.instances, self.incumbent = instances, incumbent
        self.steps = 0
        """The steps taken, summed over threads."""
        self.used: dict[str, float] = {}
        """The share of the budget that each solver was given."""
        self._budget, self._seed, self._device = budget, seed, device
        self._step_limit = (
            int(budget.steps_for(instances.sizes, instances.steps)[0]) if budget.steps else None
        )
        self._archive = archive
        self._given = 0.0
        self._numbers = itertools.count()
        self._evaluators: dict[str, Evaluator] = {}
        slot_bytes = 64 * instances[0].size + int(instances.nbytes[0])
        self._episodes = device.workers * device.slots(_GPU_EPISODES, slot_bytes)

    @property
    def over(self) -> bool:
        return self.incumbent.should_stop()

    @property
    def work(self) -> float:
        """Roughly the nanoseconds that the whole budget stands for."""
        return rough_work(self._budget, self.instances)

    @property
    def share_left(self) -> float:
        return 1 - self._given

    def search(self, solver: Solver, share: float = 1.0, start: np.ndarray | None = None) -> Round:
        """Run an episode on each thread, from random bits or from `start`, [episode or 1, bit]."""
        budget = self._take(solver.label, share)
        if solver.agent.fits_budget:
            found = self._run(solver, budget, start)
        else:
            found = self._run_with_restarts(solver, budget, start)
        self._close_round()
        return found

    def can_merge(self, solver: Solver) -> bool:
        """Whether the threads' solutions are worth merging after this solver, which reads the same links."""
        return self._episodes > 1 and solver.agent.uses_structure and self.instances[0].problem.compiled

    def merge(self, found: Round, solver: Solver, share: float) -> None:
        """Merge the best solutions of a round. The time counts as that of the solver that found them."""
        best, *others = found.solutions[np.argsort(-found.scores, kind="stable")[:MOST_MERGED]]
        if found.scores.min() < found.scores.max() and not self.over:
            parameters = MergingAgent.parameters_of(np.array(others))
            merging = Solver(
                "merging", MergingAgent(), parameters, solver.code_key and ("merging", *solver.code_key)
            )
            self._run(merging, self._take(solver.label, share), best[None])
            self._close_round()

    def consult(self, exact: ExactSolver, share: float) -> bool:
        """Give an exact solver a turn, and say whether it found something better."""
        incumbent, budget = self.incumbent, self._take(exact.name, share)
        counted = [int(budget.work or 0), int(budget.steps or 0) * _WORK_PER_STEP]
        work = min(filter(None, counted), default=None)
        incumbent.start_clock()
        best = incumbent.best()
        answer = exact.improve(
            ExactTurn(best.bits, best.feasible, budget.seconds, work, incumbent.should_stop)
        )
        improved = answer.bits is not None and incumbent.offer(answer.bits)
        if answer.proof == "infeasible" or (answer.proof and not self._archive):
            incumbent.stopped = "bound" if answer.proof == "optimal" else "infeasible"
        if improved:
            incumbent.announce()
        self._close_round()
        return improved

    def _take(self, label: str, share: float) -> Budget:
        """The limits of the next round. Counted limits are cut so that the rounds add up to the whole."""
        before, after = self._given, min(1.0, self._given + share)
        self._given = after
        self.used[label] = self.used.get(label, 0.0) + after - before

        def part(whole: float | None) -> int | None:
            return max(1, round(whole * after) - round(whole * before)) if whole else None

        seconds = self._budget.seconds
        return Budget(
            steps=part(self._step_limit),
            work=part(self._budget.work),
            seconds=seconds and max(1e-6, min(seconds * share, seconds - self.incumbent.seconds)),
        )

    def _close_round(self) -> None:
        """End the search once a counted budget has been given out. One in seconds ends by the clock."""
        if not self.over and self._given >= 1 and (self._step_limit or self._budget.work):
            self.incumbent.stopped = "work" if self._budget.work else "steps"

    def _run(self, solver: Solver, budget: Budget, start: np.ndarray | None) -> Round:
        if solver.label not in self._evaluators:
            self.incumbent.pause_clock()
            archived = self._archive.count if self._archive else 0
            self._evaluators[solver.label] = solver.evaluator(self.instances, self._device, archived)
        key = _SOLVE_KEY, self._seed, next(self._numbers)
        episodes = Episodes.of(np.zeros(1, np.int64), self._episodes, *key)
        rollouts = self._evaluators[solver.label].run(
            solver.params[None], episodes, budget, Keep(solutions=True), self._watch, start=start
        )
        if self._archive:
            self._archive.close_round()
        self.steps += int(rollouts.steps.sum())
        return Round(rollouts.scores[0], self._device.get(rollouts.kept["bits"]), float(rollouts.work.max()))

    def _watch(self, space: dict[str, Any], seconds: float) -> bool:
        if self._archive:
            self._archive.watch(space)
        return self.incumbent.watch(space, seconds)

    def _run_with_restarts(self, solver: Solver, budget: Budget, start: np.ndarray | None) -> Round:
        """A policy learnt on short episodes may circle in a long one, so it restarts on ever longer ones."""
        steps_left, work_left = int(budget.steps or UNLIMITED), budget.work or UNLIMITED
        deadline = self.incumbent.seconds + (budget.seconds or math.inf)
        length = int(self.instances.steps[0])
        best: Round | None = None
        while True:
            seconds = budget.seconds and max(1e-6, deadline - self.incumbent.seconds)
            limits = Budget(steps=min(length, steps_left), work=budget.work and work_left, seconds=seconds)
            found = self._run(solver, limits, None if best else start)
            if best is None or found.scores.max() > best.scores.max():
                best = found
            steps_left, work_left, length = steps_left - length, work_left - found.work, 2 * length
            if min(steps_left, work_left) < 1 or self.incumbent.seconds >= deadline or self.over:
                return best
