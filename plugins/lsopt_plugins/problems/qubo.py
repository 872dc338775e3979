"""Quadratic unconstrained binary optimisation, and Ising models."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.models import DenseQuadratic, Quadratic
from lsopt_plugins.problems import _penalties, _sparse
from lsopt_plugins.problems._pairwise import PairwiseProblem


class QUBO(PairwiseProblem):
    """QUBO and Ising models: a sum of weighted bits and products of two, minimised."""

    name = "qubo"
    format = "qbsolv"
    model_type = Quadratic
    generator_options = ("n", "density", "largest")
    n: int = lsopt.option(64, "The number of bits.", minimum=1, maximum=10_000_000)
    density: float = lsopt.option(0.25, "The share of pairs that have a weight.", minimum=0, maximum=1)
    largest: int = lsopt.option(
        100, "Weights are integers of either sign, up to this in size.", minimum=1, maximum=1 << 62
    )

    def check(self) -> None:
        self.check_size(self.density * self.n**2)

    def generate(self, rng: np.random.Generator) -> Quadratic:
        pairs = _sparse.random_pairs(rng, self.n, round(self.density * (self.n * (self.n - 1) // 2)))
        entries = np.concatenate([np.arange(self.n).repeat(2).reshape(-1, 2), pairs])
        return Quadratic(self.n, entries, _sparse.random_signed(rng, len(entries), self.largest))

    def may_recast(self, model: Any) -> bool:
        return type(self) is QUBO and isinstance(model, Quadratic | DenseQuadratic)

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        data = instance.data
        if _penalties.may_have_penalties(
            data["linear"], data["starts"], data["neighbours"], data["couplings"]
        ):
            return _penalties.SOLVERS
        return ("graph-rule",)

    def build(self, model: Quadratic | DenseQuadratic, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        model = model.sparse() if isinstance(model, DenseQuadratic) else model
        sign = self.sign(model, sense)
        weights, unit = _sparse.integers(model.weights, 8 if model.spin else 1)
        weights *= sign
        alone = model.entries[:, 0] == model.entries[:, 1]
        linear = _sparse.sums(model.entries[alone, 0], weights[alone], model.n)
        pairs, couplings = model.entries[~alone], weights[~alone]
        constant, ceiling = 0, int(weights[weights > 0].sum())
        if model.spin:  # substitute 2·bit - 1 for each spin
            constant = int(couplings.sum() - linear.sum())
            ceiling = int(np.abs(weights).sum()) - constant
            linear = 2 * (linear - _sparse.sums(pairs.ravel(), couplings.repeat(2), model.n))
            couplings *= 4
        offset = constant * unit + sign * float(model.offset)
        return self.assemble(
            linear,
            pairs,
            couplings,
            ceiling,
            unit=unit,
            offset=offset,
            sense=sense or self.sense,
            model=model,
        )
