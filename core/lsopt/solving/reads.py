"""Many independent searches of one instance, called reads. Short ones run as batches of episodes."""

import math
from dataclasses import dataclass, field

import numpy as np

from lsopt.data.sources import Source
from lsopt.engine.batch import Episodes, Keep, Rollouts, keys
from lsopt.engine.budget import Budget
from lsopt.solving.job import Job
from lsopt.solving.rounds import WORK_PER_SECOND, rough_work
from lsopt.solving.solution import Solution
from lsopt.solving.solvers import Solver, usual_solver

_READS_KEY = 8 << 32
_LONG_READ = 1e7  # work, from which on a read is worth the overhead of a `solve`
_BATCH_WORK = 2e7  # on each thread: the clock and interruptions are seen between batches
_FEWEST_BATCHES = 6  # under a time limit, so that later ones make up for earlier ones
_SMALL = 256  # bits
_TRIAL_SHARE = 0.03  # of the reads, for each solver


@dataclass(frozen=True, eq=False)
class Samples:
    """The best solution of each read of `sample`.

    Example:
        >>> import lsopt
        >>> samples = lsopt.sample([(0, 1), (1, 2), (2, 0)], reads=4)
        >>> samples.bits.shape, samples.solution(0).objective
        ((4, 3), 2)
    """

    bits: np.ndarray = field(repr=False)
    """[read, bit]."""
    method: str
    seconds: float
    """Of the searches alone."""
    source: Source = field(repr=False)

    def solution(self, read: int) -> Solution:
        """One read, with its exact objective and its labels."""
        return Solution.of(self.source.instance, self.bits[read]).described(self.source)


def take_reads(job: Job, reads: int, budget: Budget, seed: int, starts: np.ndarray | None) -> Samples:
    """The reads share the budget's seconds, and each has its counted limits. `starts` is [read, bit]."""
    each = Budget(budget.steps, work=budget.work, seconds=budget.seconds and budget.seconds / reads)
    if rough_work(each, job.instances) >= _LONG_READ or (reads == 1 and budget.seconds):
        return _one_by_one(job, reads, each, seed, starts)
    return _Batches(job, reads, budget, seed, starts).run()


def _one_by_one(job: Job, reads: int, each: Budget, seed: int, starts: np.ndarray | None) -> Samples:
    found: list[Solution] = []
    for read, key in enumerate(keys(_READS_KEY, seed, np.arange(reads)).tolist()):
        found.append(job.solve(each, key >> 2, None if starts is None else starts[read]))
        if job.interrupted():
            break
    seconds = sum(solution.seconds for solution in found)
    return Samples(np.array([solution.bits for solution in found]), found[0].method, seconds, job.source)


def _candidates(job: Job) -> list[Solver]:
    """The default search joins in on a small instance, since trained rules have met few reads so short."""
    if job.trained or job.source.instance.size > _SMALL:
        return job.solvers
    usual = usual_solver(job.instances)
    is_among_them = any(solver.label == usual.label for solver in job.solvers)
    return job.solvers if is_among_them else [*job.solvers, usual]


class _Batches:
    """Reads too short to watch the clock. A time limit becomes work, at the rate of the batch before."""

    def __init__(self, job: Job, reads: int, budget: Budget, seed: int, starts: np.ndarray | None) -> None:
        self._job, self._reads, self._budget, self._seed, self._starts = job, reads, budget, seed, starts
        self._solvers = _candidates(job)
        self._evaluators = [solver.evaluator(job.instances, job.device) for solver in self._solvers]
        self._at_once = job.device.workers * job.device.slots(reads, 64 * job.source.instance.size)
        self._work_per_second = WORK_PER_SECOND
        self._needs_polish = job.source.instance.problem.loses_precision(job.source.instance)
        self._began = job.device.clock()

    def run(self) -> Samples:
        job = self._job
        trial = min(math.ceil(_TRIAL_SHARE * self._reads), self._batch_size(0))
        trials = [self._batch(solver, 0, trial) for solver in range(len(self._solvers))]
        leader = int(np.argmax([rollouts.scores.mean() for rollouts in trials]))
        found, done = [self._solutions(trials[leader])], trial
        while done < self._reads and not job.interrupted():
            found.append(self._solutions(self._batch(leader, done, self._batch_size(done))))
            done += len(found[-1])
        bits, seconds = np.concatenate(found), job.device.clock() - self._began
        if self._starts is not None:
            self._keep_better_starts(bits, self._starts)
        return Samples(bits, self._solvers[leader].label, seconds, job.source)

    def _limits(self, done: int) -> Budget:
        """Those of one read, once so many are done."""
        budget = self._budget
        if not budget.seconds:
            return budget
        left = budget.seconds - (self._job.device.clock() - self._began)
        turns = math.ceil((self._reads - done) / self._at_once)
        work = max(1.0, left / turns * self._work_per_second)
        return Budget(budget.steps, work=min(work, budget.work or math.inf))

    def _batch_size(self, done: int) -> int:
        size = self._at_once * _BATCH_WORK / rough_work(self._limits(done), self._job.instances)
        if self._budget.seconds:
            size = min(size, self._reads / _FEWEST_BATCHES)
        return min(self._reads - done, math.ceil(size / self._at_once) * self._at_once)

    def _batch(self, solver: int, first: int, count: int) -> Rollouts:
        start_keys = keys(_READS_KEY, self._seed, np.arange(first, first + count))
        episodes = Episodes(np.zeros(count, np.int64), start_keys, keys(start_keys))
        start = None if self._starts is None else self._starts[first : first + count]
        params = self._solvers[solver].params[None]
        rollouts = self._evaluators[solver].run(
            params, episodes, self._limits(first), Keep(True), start=start
        )
        turns = math.ceil(count / self._at_once)
        self._work_per_second = turns * max(1.0, rollouts.work.mean()) / max(rollouts.seconds, 1e-9)
        return rollouts

    def _solutions(self, rollouts: Rollouts) -> np.ndarray:
        bits, instance = self._job.device.get(rollouts.kept["bits"]), self._job.source.instance
        if self._needs_polish:
            return np.array([instance.problem.polished(instance, row) for row in bits])
        return bits

    def _keep_better_starts(self, bits: np.ndarray, starts: np.ndarray) -> None:
        """The searches saw rounded weights, so the exact objective has the last word."""
        instance = self._job.source.instance
        for row, start in zip(bits, starts, strict=False):
            if (row != start).any() and Solution.of(instance, start).rank < Solution.of(instance, row).rank:
                row[:] = start
