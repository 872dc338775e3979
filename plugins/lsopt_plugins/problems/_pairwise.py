"""The one form in which QUBO, Ising and MaxCut instances are searched, so that they share kernels."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.models import Graph
from lsopt_plugins.problems import _dense, _sparse


class PairwiseProblem(_sparse.SparseProblem):
    """Maximises Σ linear[i]·x[i] + Σ coupling·x[i]·x[j] over bits. A flip costs the variable's degree."""

    def instance_to_solve(self, model: Any, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        # A subclass of another name may search or score in its own way.
        if self.name == ("maxcut" if isinstance(model, Graph) else "qubo") and _dense.suits(model):
            return _dense.DenseProblem().instance(model, sense or self.sense)
        return self.instance(model, sense)

    def assemble(
        self, linear: np.ndarray, pairs: np.ndarray, couplings: np.ndarray, ceiling: int, **fields: Any
    ) -> lsopt.Instance:
        """The instance with these integer coefficients, and the other `fields` of an Instance."""
        n = len(linear)
        ends, couplings = _merged(pairs, couplings, n)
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


def _merged(pairs: np.ndarray, couplings: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair once, as [2, m] in order, with its total coupling. Pairs that total zero are dropped."""
    first, second = pairs.T
    keys = np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second)
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    totals = np.add.reduceat(couplings[order], firsts)
    return np.array(np.divmod(keys[firsts[totals != 0]], n), np.int32), totals[totals != 0]
