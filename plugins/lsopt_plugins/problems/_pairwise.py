"""The one form in which QUBO, Ising and MaxCut instances are searched, so that they share kernels."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.models import Quadratic, Weights
from lsopt_plugins.problems import _dense, _elimination, _sparse

_WORTH_REDUCING = 0.1  # the share of bits with few neighbours


class PairwiseProblem(_sparse.SparseProblem):
    """Maximises Σ linear[i]·x[i] + Σ coupling·x[i]·x[j] over bits. A flip costs the variable's degree."""

    def may_recast(self, model: Any) -> bool:
        """Whether `solve` may search this model in another form: as a matrix, or without some of its bits.

        Those forms bypass this class, so one that builds, flips or scores in its own way must say no.
        """
        return False

    def instance_to_solve(self, model: Any, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        if self.may_recast(model) and _dense.suits(model):
            return _dense.DenseProblem().instance(model, sense or self.sense)
        return self.instance(model, sense)

    def assemble(
        self, linear: np.ndarray, pairs: np.ndarray, couplings: np.ndarray, ceiling: int, **fields: Any
    ) -> lsopt.Instance:
        """The instance with these integer coefficients, and the other `fields` of an Instance."""
        n = len(linear)
        ends, couplings = _sparse.merged(pairs, couplings, n)
        order, starts = _sparse.grouped(ends.ravel(), n)
        both = np.tile(couplings, 2)
        gain_type = _sparse.gain_type(np.abs(linear) + _sparse.sums(ends.ravel(), np.abs(both), n))
        mean_fields = linear + _sparse.sums(ends.ravel(), both, n) / 2
        mean_square = (np.square(mean_fields).sum() + np.square(couplings, dtype=float).sum() / 2) / n
        data = {
            "linear": linear.astype(gain_type),
            "starts": starts,
            "neighbours": ends[::-1].ravel()[order],
            "couplings": both.astype(gain_type)[order],
            "ceiling": np.int64(ceiling),
        }
        return lsopt.Instance(n, data, gain_type, gain_scale=_sparse.gain_scale(mean_square), **fields)

    def reduced(self, instance: lsopt.Instance, work: float) -> lsopt.Reduction | None:
        if not (self.may_recast(instance.model) and _sparse.is_unrounded(instance.model.weights, instance)):
            return None
        data = instance.data
        loose = np.count_nonzero(np.diff(data["starts"]) <= _elimination.MOST_NEIGHBOURS)
        if loose / instance.size < _WORTH_REDUCING or work < _elimination.work_of_a_pass(instance.size, 0):
            return None
        owners = _sparse.rows_of(data["starts"])
        once = owners < data["neighbours"]
        ends = np.stack([owners[once], data["neighbours"][once]])
        linear, couplings = data["linear"].astype(np.int64), data["couplings"][once].astype(np.int64)
        elimination = _elimination.Elimination(linear, ends, couplings, np.ones(instance.size, bool))
        elimination.run(work)
        if not elimination.passes:
            return None
        smaller = lsopt.create(lsopt.Problem, "qubo").instance(_rest(elimination, instance), instance.sense)
        smaller.data["ceiling"] = min(smaller.data["ceiling"], data["ceiling"] - elimination.constant)
        return lsopt.Reduction(smaller, np.flatnonzero(elimination.is_kept), elimination.expand)

    def structure(self, instance: lsopt.Instance) -> lsopt.Structure:
        starts, squares = instance.data["starts"], np.square(instance.data["couplings"], dtype=np.float32)
        sums = np.add.reduceat(np.append(squares, np.float32(0)), starts[:-1]) * (np.diff(starts) > 0)
        return lsopt.Structure(starts, instance.data["neighbours"], np.sqrt(sums) / 2)

    def flip_work(self, p: lsopt.Fields, i: int) -> float:
        return 8.0 + 0.6 * (p.starts[i + 1] - p.starts[i])

    def reset(self, p: lsopt.Fields) -> int:
        value = 0
        for i in range(p.n):
            coupled = 0
            for k in range(p.starts[i], p.starts[i + 1]):
                coupled += p.couplings[k] * p.bits[p.neighbours[k]]
            p.gains[i] = (p.linear[i] + coupled) * (1 - 2 * p.bits[i])
            value += (2 * p.linear[i] + coupled) * p.bits[i]
        return value // 2

    def flip(self, p: lsopt.Fields, i: int) -> None:
        p.gains[i] = -p.gains[i]
        bit = p.bits[i]
        for k in range(p.starts[i], p.starts[i + 1]):
            j = p.neighbours[k]
            p.gains[j] += p.couplings[k] * (2 * (p.bits[j] ^ bit) - 1)

    def update_pairs(self, p: lsopt.Fields, i: int) -> None:
        for k in range(p.starts[i], p.starts[i + 1]):
            j = p.neighbours[k]
            p.pairs[j * p.stride + i] = p.pairs[i * p.stride + j] = -p.pairs[i * p.stride + j]


def _rest(elimination: _elimination.Elimination, whole: lsopt.Instance) -> Quadratic:
    """The model over the kept bits, in the convention of the whole instance."""
    is_kept, sign = elimination.is_kept, 1 if whole.sense == "max" else -1
    size, places = int(is_kept.sum()), np.cumsum(is_kept) - 1
    entries = np.concatenate([np.arange(size).repeat(2).reshape(-1, 2), places[elimination.ends.T]])
    values = sign * np.concatenate([elimination.linear[is_kept], elimination.couplings])
    offset = whole.model.objective(elimination.expand(np.zeros(size, np.int8)))
    return Quadratic(size, entries, Weights(values, whole.model.weights.denominator), offset)
