"""Weighted MaxSAT with hard clauses."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.clause_gains import ClauseGains
from lsopt_plugins.models import Clauses, Weights
from lsopt_plugins.problems import _sparse


class MaxSAT(_sparse.SparseProblem, ClauseGains):
    """MaxSAT: satisfy every hard clause, and falsify the least weight of soft ones.

    A hard clause weighs `p.penalty`, more than all soft ones together. A literal is 2·variable plus the
    bit that makes it true.
    """

    name = "maxsat"
    provides = frozenset({"bits", "clauses"})
    format = "wcnf"
    model_type = Clauses
    generator_options = ("n", "ratio", "k", "weighted", "hard")
    n: int = lsopt.option(64, "The number of variables.", minimum=1, maximum=10_000_000)
    ratio: float = lsopt.option(8.0, "Clauses per variable.", above=0)
    k: int = lsopt.option(3, "The literals in each clause.", minimum=1, maximum=64)
    weighted: bool = lsopt.option(False, "Whether soft weights are drawn from 1..100, or are all 1.")
    hard: float = lsopt.option(
        0.0, "The share of clauses that are hard. A hidden solution satisfies them.", minimum=0, maximum=1
    )

    def check(self) -> None:
        if self.k > self.n:
            raise lsopt.InputError(f"maxsat needs K of at most N, but k={self.k} and n={self.n}.")
        self.check_size(self.ratio * self.n * self.k)

    def generate(self, rng: np.random.Generator) -> Clauses:
        count = max(1, round(self.ratio * self.n))
        variables = _sparse.random_subsets(rng, self.n, count, self.k)
        positive = rng.random(variables.shape) < 0.5
        weights = rng.integers(1, 101 if self.weighted else 2, count)
        hard = np.arange(count) < round(self.hard * count)
        hidden = rng.random(self.n) < 0.5
        broken = np.flatnonzero(hard & (hidden[variables] != positive).all(axis=1))
        positive[broken, rng.integers(0, self.k, len(broken))] ^= True
        starts = np.arange(count + 1) * self.k
        return Clauses(self.n, starts, variables.ravel(), positive.ravel(), Weights(weights * ~hard), hard)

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
        # At random bits, a literal decides its clause when all the others are false.
        lengths = np.diff(starts)
        decides = 0.5 ** (lengths - 1)
        pulls = _sparse.sums(literals, (weights * decides)[clauses], 2 * n)
        variance = (np.square(weights, dtype=float) * decides * (1 - decides) * lengths).sum()
        scale = _sparse.gain_scale((np.square(pulls[::2] - pulls[1::2]).sum() + variance) / n)
        return lsopt.Instance(n, data, gain_type, unit, offset, scale, sense or self.sense, model)

    def violations(self, instance: lsopt.Instance, bits: np.ndarray) -> int:
        return instance.model.falsified_hard(bits) if instance.model.hard.any() else 0

    def scores(self, instance: lsopt.Instance, bits: np.ndarray) -> np.ndarray:
        broken = np.array([self.violations(instance, row) for row in bits])
        return super().scores(instance, bits) - broken * (float(instance.data["penalty"]) * instance.unit)

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        """Each clause's count of true literals, and the XOR of their variables, which names a lone one.

        The `spare` arrays are for a search to use: its own state cannot be sized by the clauses.
        """
        count = len(instance.data["weights"])
        return {
            "true_count": (np.int32, count),
            "true_xor": (np.int32, count),
            "spare_weights": (np.int64, count),
            "spare_list": (np.int32, count),
            "spare_flags": (np.int8, count),
        }

    def reset(self, p: Any) -> int:
        for i in range(p.n):
            p.gains[i] = 0
        value = 0
        for clause in range(len(p.weights)):
            p.true_count[clause] = p.true_xor[clause] = 0
            for k in range(p.starts[clause], p.starts[clause + 1]):
                variable = p.literals[k] >> 1
                if p.bits[variable] == p.literals[k] & 1:
                    self.recount(p, clause, variable, 1)
            self.add_clause(p, p, clause, p.weights[clause])
            if p.true_count[clause] == 0:
                value -= p.weights[clause]
        return value

    def flip(self, p: Any, i: int) -> None:
        self.follow_flip(p, p, i)

    def update_pairs(self, p: Any, i: int) -> None:
        for use in range(p.use_start[2 * i], p.use_start[2 * i + 2]):
            clause = p.use_clause[use]
            if p.true_count[clause] <= 3:
                _add_pairs(p, clause, i, -p.weights[clause])
                _add_pairs(p, clause, -1, p.weights[clause])

    def weight(self, p: Any, s: Any, clause: int) -> Any:
        return p.weights[clause]

    def credit(self, p: Any, s: Any, variable: int, amount: Any) -> None:
        p.gains[variable] += amount

    def recount(self, p: Any, clause: int, variable: int, change: int) -> None:
        p.true_count[clause] += change
        p.true_xor[clause] ^= variable


def _add_pairs(p: Any, clause: int, unflipped: int, weight: Any) -> None:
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


def _is_true(p: Any, k: int, unflipped: int) -> int:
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
