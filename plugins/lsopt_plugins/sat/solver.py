"""Gives the turns that `solve` grants to the two jobs of the SAT solver."""

import math
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

import lsopt
from lsopt_plugins.sat.best import Best
from lsopt_plugins.sat.cores import CoreSearch
from lsopt_plugins.sat.encoding import Encoding
from lsopt_plugins.sat.oracle import Job, Meter, Oracle, loading_work
from lsopt_plugins.sat.polarity import PolaritySearch

_POLL_SECONDS = 0.004
_SHORTEST_SLICE = 5e6  # of work, before the other job may go on
_SLICE_SHARE = 0.25  # of the work that a job has done
_LEAST_CORE_SHARE = 0.25  # of the other job's work. It grows to 1 as the bound nears the cost


class SatSolver(lsopt.ExactSolver):
    """Finds a first feasible solution and better ones, and proves what it can.

    Args:
        instance: Of a problem that provides "clauses".
        exact_weights: Whether its weights were not rounded. Otherwise, optimality is never claimed.
    """

    name = "SAT solver"

    def __init__(self, instance: lsopt.Instance, exact_weights: bool) -> None:
        self._instance, self._exact_weights = instance, exact_weights
        self._jobs: dict[Oracle, Job[None]] = {}
        self._oracles: list[Oracle] = []
        self._paused = False
        # The instance's data has no empty clause, so the SAT solver would not see one.
        self._has_empty_hard_clause = (instance.model.hard & (np.diff(instance.model.starts) == 0)).any()
        self.setup_work = 0.0 if self._has_empty_hard_clause else loading_work(instance)

    def improve(self, turn: lsopt.ExactTurn) -> lsopt.ExactAnswer:
        deadline = time.perf_counter() + (turn.seconds or math.inf)
        if self._has_empty_hard_clause:
            return lsopt.ExactAnswer(proof="infeasible")
        if not self._oracles:
            self._set_up()
        best = self._best
        if turn.feasible:
            best.offer(self._encoding.completed(turn.bits))
        self._paused = False
        # Python handles signals on the main thread only, so that one must stay out of the solver.
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(self._work, turn.work or math.inf)
            try:
                while wait([working], _POLL_SECONDS).not_done:
                    if turn.should_stop() or time.perf_counter() >= deadline:
                        break
            finally:
                self._paused = True
                for oracle in self._oracles:
                    oracle.interrupt()
        working.result()
        for oracle in self._oracles:
            oracle.resume()
        bits = None if best.cost == math.inf else best.values[: self._instance.size].astype(np.int8)
        return lsopt.ExactAnswer(bits, best.proof if self._exact_weights or bits is None else None)

    def close(self) -> None:
        for oracle in self._oracles:
            oracle.close()

    def _set_up(self) -> None:
        self._encoding = encoding = Encoding(self._instance)
        self._best = best = Best(encoding)
        # This MiniSat keeps preferred values through conflicts. Glucose is the better at refuting.
        self._oracles = near, bounding = [
            Oracle(name, encoding, Meter()) for name in ("minisat-gh", "glucose4")
        ]
        self._jobs[near] = PolaritySearch(near, best, np.random.default_rng(0)).run()
        self._jobs[bounding] = CoreSearch(bounding, best).run()

    def _work(self, left: float) -> None:
        while left > 0 and not (self._paused or self._best.proof):
            oracle = min(self._jobs, key=lambda each: each.meter.work / self._share(each))
            meter, began = oracle.meter, oracle.meter.work
            meter.limit = began + min(left, max(_SHORTEST_SLICE, _SLICE_SHARE * began))
            for _ in self._jobs[oracle]:
                if meter.work >= meter.limit or self._paused or self._best.proof:
                    break
            else:
                del self._jobs[oracle]
            left -= meter.work - began

    def _share(self, oracle: Oracle) -> float:
        if oracle is self._oracles[0] or self._best.cost == math.inf:
            return 1.0
        return max(_LEAST_CORE_SHARE, self._best.lower_bound / self._best.cost)
