"""One SAT solver, whose calls count their work and can be paused."""

import math
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

import lsopt
from lsopt_plugins.sat.encoding import Encoding

T = TypeVar("T")
Job = Generator[None, None, T]

# Counted work, in about a nanosecond.
_CALL_WORK, _PROPAGATION_WORK, _CONFLICT_WORK, _CLAUSE_WORK, _LITERAL_WORK = 10_000, 60, 5000, 1000, 50


def loading_work(instance: lsopt.Instance) -> float:
    """Roughly the work of giving a formula to a solver."""
    terms = instance.size + len(instance.data["weights"])
    return float(_CLAUSE_WORK * terms + _LITERAL_WORK * len(instance.data["literals"]))


@dataclass
class Meter:
    """The work that has been done, and how far it may go before the job must pause."""

    work: float = 0.0
    limit: float = math.inf


class Oracle:
    """Holds the hard clauses of an encoding, and whatever clauses are added."""

    def __init__(self, name: str, encoding: Encoding, meter: Meter) -> None:
        from pysat.solvers import Solver

        self.encoding, self.meter = encoding, meter
        self.variables = encoding.variables
        self._solver = Solver(name=name)
        self._conflicts = self._propagations = 0

    def load(self) -> Job[None]:
        yield from self.add(self.encoding.clauses(iter(self._new_variable, None)))
        self._solver.add_clause([self.variables, -self.variables])  # so that a model covers all variables

    def add(self, clauses: Iterable[list[int]]) -> Job[None]:
        for count, clause in enumerate(clauses, 1):
            self._solver.add_clause(clause)
            self.meter.work += _CLAUSE_WORK + _LITERAL_WORK * len(clause)
            if count % 256 == 0:
                yield

    def prefer(self, values: np.ndarray) -> None:
        """Have decisions give the variables these values."""
        numbers = np.arange(1, len(values) + 1)
        self._solver.set_phases(np.where(values, numbers, -numbers).tolist())
        self.meter.work += _LITERAL_WORK * len(values)

    def solve(self, assumptions: Sequence[int], conflicts: float = math.inf) -> Job[bool | None]:
        """Whether the assumed literals can all be true, or None if that takes more conflicts than given."""
        solver, last = self._solver, self._conflicts + conflicts
        conflict_work = _CONFLICT_WORK + _LITERAL_WORK * len(assumptions)  # learnt clauses may hold them all
        while True:
            yield
            # Each call may at least reach a model, or else short turns would never get one.
            work = min(self.meter.limit - self.meter.work, 1e15)
            solver.conf_budget(int(max(1, min(last - self._conflicts, work / conflict_work))))
            solver.prop_budget(int(max(work / _PROPAGATION_WORK, 2 * self.variables + 100)))
            answer: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
            counts = solver.accum_stats()
            self.meter.work += _CALL_WORK + _LITERAL_WORK * len(assumptions)
            self.meter.work += conflict_work * (counts["conflicts"] - self._conflicts)
            self.meter.work += _PROPAGATION_WORK * (counts["propagations"] - self._propagations)
            self._conflicts, self._propagations = counts["conflicts"], counts["propagations"]
            if answer is not None or self._conflicts >= last:
                return answer

    def model(self) -> np.ndarray:
        """The values of the encoding's variables, after `solve` has said True."""
        self.meter.work += 2 * _LITERAL_WORK * self.variables
        return np.fromiter(self._solver.get_model(), np.int32, self.encoding.variables) > 0

    def core(self) -> list[int]:
        """Assumptions that cannot all be true, after `solve` has said False."""
        return self._solver.get_core() or []

    def interrupt(self) -> None:
        """End the call under way, and later ones until `resume`. Any thread may call it."""
        self._solver.interrupt()

    def resume(self) -> None:
        self._solver.clear_interrupt()

    def close(self) -> None:
        self._solver.delete()

    def _new_variable(self) -> int:
        self.variables += 1
        return self.variables
