"""Weighted MaxSAT with hard clauses."""

from typing import Any, Literal

import numpy as np

import lsopt
from lsopt_plugins.clauses.gains import ClauseGains, recounted, tally_of, true_count
from lsopt_plugins.models import Clauses
from lsopt_plugins.problems import _formulas, _sparse
from lsopt_plugins.sat.solver import SatSolver


class MaxSAT(_sparse.SparseProblem, ClauseGains):
    """MaxSAT: satisfy every hard clause, and falsify the least weight of soft ones.

    The fields that searches can read are listed under Clauses in docs/plugin-api.md.
    """

    name = "maxsat"
    provides = frozenset({"bits", "clauses"})
    format = "wcnf"
    model_type = Clauses
    generator_options = ("n", "ratio", "k", "weighted", "hard", "family")
    n: int = lsopt.option(64, "The number of variables.", minimum=1, maximum=10_000_000)
    ratio: float = lsopt.option(
        8.0, "Clauses, elements or missing edges per variable; clashes per event.", above=0
    )
    k: int = lsopt.option(
        3, "The literals of a clause, the sets of an element, or the slots.", minimum=1, maximum=64
    )
    weighted: bool = lsopt.option(False, "Whether soft weights are drawn from 1..100, or are all 1.")
    hard: float = lsopt.option(
        0.0,
        "The share of random clauses that are hard. A hidden solution satisfies them.",
        minimum=0,
        maximum=1,
    )
    family: Literal["random", "covering", "clique", "timetable"] = lsopt.option(
        "random", "Random clauses, or the formula of a set cover, a largest clique or a timetable."
    )

    def check(self) -> None:
        if self.hard and self.family != "random":
            raise lsopt.InputError(f"The family {self.family} has its own hard clauses: leave out hard=.")
        if self.k > self.n:
            raise lsopt.InputError(f"maxsat needs K of at most N, but k={self.k} and n={self.n}.")
        listed_per_variable = {"clique": 2 * self.ratio, "timetable": 4 * self.ratio + self.k}
        self.check_size(self.n * listed_per_variable.get(self.family, self.ratio * self.k))

    def generate(self, rng: np.random.Generator) -> Clauses:
        count, heaviest = max(1, round(self.ratio * self.n)), 100 if self.weighted else 1
        if self.family == "covering":
            return _formulas.covering(rng, self.n, count, self.k, heaviest)
        if self.family == "clique":
            return _formulas.clique(rng, self.n, count, heaviest)
        if self.family == "timetable":
            return _formulas.timetable(rng, self.n, count, self.k, heaviest)
        return _formulas.random_clauses(rng, self.n, count, self.k, heaviest, self.hard)

    def build(self, model: Clauses, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        sign, n = self.sign(model, sense), model.n
        weights, unit = _sparse.integers(model.weights, int(model.hard.sum()) + 1)
        weights *= -sign
        penalty = np.abs(weights).sum() + 1
        weights[model.hard] = penalty
        offset = -int(weights[np.diff(model.starts) == 0].sum()) * unit
        kept, starts, literals = _simplified(model, weights != 0)
        weights, clauses = weights[kept], _sparse.rows_of(starts)
        order, use_start = _sparse.grouped(literals, 2 * n)
        gain_type = _sparse.gain_type(_sparse.sums(literals >> 1, np.abs(weights)[clauses], n))
        data = {
            "starts": starts,
            "literals": literals,
            "weights": weights.astype(gain_type),
            "use_start": use_start,
            "use_clause": clauses[order],
            "penalty": penalty,
            "ceiling": -weights[weights < 0].sum(),
        }
        lengths = np.diff(starts)
        decides = _chance_to_decide(lengths)
        pulls = _sparse.sums(literals, (weights * decides)[clauses], 2 * n)
        variance = (np.square(weights, dtype=float) * decides * (1 - decides) * lengths).sum()
        scale = _sparse.gain_scale((np.square(pulls[::2] - pulls[1::2]).sum() + variance) / max(1, n))
        return lsopt.Instance(n, data, gain_type, unit, offset, scale, sense or self.sense, model)

    def violations(self, instance: lsopt.Instance, bits: np.ndarray) -> int:
        return instance.model.falsified_hard(bits) if instance.model.hard.any() else 0

    def scores(self, instance: lsopt.Instance, bits: np.ndarray) -> np.ndarray:
        broken = np.array([self.violations(instance, row) for row in bits])
        return super().scores(instance, bits) - broken * (float(instance.data["penalty"]) * instance.unit)

    def return_scale(self, instance: lsopt.Instance) -> float:
        """Where hard clauses make up the gains, a return is the cost as a share of all soft weight."""
        return super().return_scale(instance) if self.family == "random" else 1 / instance.data["penalty"]

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        """Annealing is often the better of the two, but only where no clause is hard."""
        return ("clause-weighting",) if instance.model.hard.any() else ("clause-weighting", "annealing")

    def exact_solver(self, instance: lsopt.Instance) -> SatSolver:
        return SatSolver(instance, exact_weights=_sparse.is_unrounded(instance.model.weights, instance))

    def structure(self, instance: lsopt.Instance) -> lsopt.Structure:
        starts, variables = instance.data["starts"], instance.data["literals"] >> 1
        lengths = np.diff(starts)
        decides = _chance_to_decide(lengths)
        variances = np.square(instance.data["weights"], dtype=float) * decides * (1 - decides)
        spreads = np.sqrt(np.bincount(variables, variances.repeat(lengths), instance.size))
        return lsopt.Structure.of_terms(instance.size, starts, variables, spreads)

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        """`turned_literals` sums the lengths of the clauses that the last flip satisfied or falsified."""
        return {"tallies": (np.int64, len(instance.data["weights"])), "turned_literals": (np.int64, 1)}

    def reset(self, p: lsopt.Fields) -> int:
        for i in range(p.n):
            p.gains[i] = 0
        value = 0
        for clause in range(len(p.weights)):
            p.tallies[clause] = tally_of(p, p.bits, clause)
            self.add_clause(p, p, clause, p.tallies[clause], p.weights[clause])
            if true_count(p.tallies[clause]) == 0:
                value -= p.weights[clause]
        return value

    def flip(self, p: lsopt.Fields, i: int) -> None:
        p.turned_literals[0] = 0
        self.follow_flip(p, p, i)

    def flip_work(self, p: lsopt.Fields, i: int) -> float:
        return 20.0 + 1.5 * (p.use_start[2 * i + 2] - p.use_start[2 * i] + p.turned_literals[0])

    def update_pairs(self, p: lsopt.Fields, i: int) -> None:
        for use in range(p.use_start[2 * i], p.use_start[2 * i + 2]):
            clause = p.use_clause[use]
            if true_count(p.tallies[clause]) <= 3:
                _add_pairs(p, clause, i, -p.weights[clause])
                _add_pairs(p, clause, -1, p.weights[clause])

    def weight(self, p: lsopt.Fields, s: Any, clause: int) -> Any:
        return p.weights[clause]

    def credit(self, s: Any, variable: int, amount: Any) -> None:
        s.gains[variable] += amount

    def recount(self, s: Any, clause: int, variable: int, change: int) -> Any:
        s.tallies[clause] = tally = recounted(s.tallies[clause], variable, change)
        return tally

    def turned(self, p: lsopt.Fields, s: Any, clause: int, change: int) -> None:
        p.turned_literals[0] += p.starts[clause + 1] - p.starts[clause]


def _chance_to_decide(lengths: np.ndarray) -> np.ndarray:
    """At random bits, a literal decides its clause when all the others are false."""
    return 0.5 ** (lengths - 1)


def _add_pairs(p: lsopt.Fields, clause: int, unflipped: int, weight: Any) -> None:
    """Add a clause's share of `p.pairs`, as it was before the flip of variable `unflipped`, if any."""
    first, last = p.starts[clause], p.starts[clause + 1]
    count = 0
    for a in range(first, last):
        count += _is_true(p, a, unflipped)
    for a in range(first, last):
        for b in range(first, a):
            # Two variables interact only while every other literal is false.
            if _is_true(p, a, unflipped) + _is_true(p, b, unflipped) == count:
                amount = weight if count == 1 else -weight
                lsopt.add_to_pair(p, p.literals[a] >> 1, p.literals[b] >> 1, amount)


def _is_true(p: lsopt.Fields, k: int, unflipped: int) -> int:
    variable = p.literals[k] >> 1
    return 1 if (p.bits[variable] == p.literals[k] & 1) != (variable == unflipped) else 0


def _simplified(model: Clauses, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which wanted clauses a flip can change, and their starts and literals, with no literal repeated."""
    keys = _sparse.rows_of(model.starts).astype(np.int64) << 32
    keys |= 2 * model.variables + model.positive
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    clauses = keys >> 32
    kept = wanted & (np.diff(model.starts) > 0)
    kept[clauses[1:][np.diff(keys >> 1) == 0]] = False  # tautologies
    starts = _sparse.starts_of(np.bincount(clauses, minlength=len(kept))[kept])
    return kept, starts, keys[kept[clauses]].astype(np.int32)
