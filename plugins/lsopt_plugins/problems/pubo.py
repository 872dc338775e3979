"""Polynomial unconstrained binary optimisation, over spins."""

import numpy as np

import lsopt
from lsopt_plugins.models import Polynomial
from lsopt_plugins.problems import _rugged, _sparse


class PUBO(_sparse.SparseProblem):
    """PUBO: a weighted sum of products of any number of spins, minimised."""

    name = "pubo"
    format = "puboi"
    model_type = Polynomial
    generator_options = ("n", "ratio", "order", "largest")
    n: int = lsopt.option(64, "The number of spins.", minimum=1, maximum=10_000_000)
    ratio: float = lsopt.option(3.0, "Terms per spin.", above=0)
    order: int = lsopt.option(3, "The spins in each term.", minimum=1, maximum=64)
    largest: int = lsopt.option(
        100, "Weights are integers of either sign, up to this in size.", minimum=1, maximum=1 << 62
    )

    def check(self) -> None:
        if self.order > self.n:
            raise lsopt.InputError(
                f"pubo needs an order of at most N, but order={self.order} and n={self.n}."
            )
        self.check_size(self.ratio * self.n * self.order)

    def generate(self, rng: np.random.Generator) -> Polynomial:
        count = max(1, round(self.ratio * self.n))
        variables = _sparse.random_subsets(rng, self.n, count, self.order).ravel()
        weights = _sparse.random_signed(rng, count, self.largest)
        return Polynomial(self.n, np.arange(count + 1) * self.order, variables, weights)

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        return (_rugged.rule_for(instance.size),)

    def build(self, model: Polynomial, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        sign = self.sign(model, sense)
        weights, unit = _sparse.integers(model.weights, 4)
        weights *= sign
        terms = _sparse.rows_of(model.starts)
        order, use_start = _sparse.grouped(model.variables, model.n)
        sizes = np.abs(weights)
        gain_type = _sparse.gain_type(_sparse.sums(model.variables, 2 * sizes[terms], model.n))
        constant = np.diff(model.starts) == 0
        data = {
            "starts": model.starts.astype(np.int64),
            "variables": model.variables.astype(np.int32),
            "weights": np.where(constant, 0, weights).astype(gain_type),
            "use_start": use_start,
            "use_term": terms[order],
            "ceiling": sizes[~constant].sum(),
        }
        scale = _sparse.gain_scale(4 * np.square(weights[terms], dtype=float).sum() / model.n)
        offset = int(weights[constant].sum()) * unit
        return lsopt.Instance(model.n, data, gain_type, unit, offset, scale, sense or self.sense, model)

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        """`terms` holds each term's current value."""
        return {"terms": (instance.gain_type, len(instance.data["weights"]))}

    def structure(self, instance: lsopt.Instance) -> lsopt.Structure:
        starts, variables = instance.data["starts"], instance.data["variables"]
        squares = np.square(instance.data["weights"], dtype=float) * (np.diff(starts) > 1)
        spreads = 2 * np.sqrt(np.bincount(variables, squares.repeat(np.diff(starts)), instance.size))
        return lsopt.Structure.of_terms(instance.size, starts, variables, spreads)

    def flip_work(self, p: lsopt.Fields, i: int) -> float:
        return 8.0 + (p.use_start[i + 1] - p.use_start[i]) * (2.0 + len(p.variables) / max(1, len(p.weights)))

    def reset(self, p: lsopt.Fields) -> int:
        for i in range(p.n):
            p.gains[i] = 0
        value = 0
        for term in range(len(p.weights)):
            product = p.weights[term]
            for k in range(p.starts[term], p.starts[term + 1]):
                product *= 2 * p.bits[p.variables[k]] - 1
            p.terms[term] = product
            value += product
            for k in range(p.starts[term], p.starts[term + 1]):
                p.gains[p.variables[k]] -= 2 * product
        return value

    def flip(self, p: lsopt.Fields, i: int) -> None:
        for use in range(p.use_start[i], p.use_start[i + 1]):
            term = p.use_term[use]
            before = p.terms[term]
            p.terms[term] = -before
            for k in range(p.starts[term], p.starts[term + 1]):
                p.gains[p.variables[k]] += 4 * before

    def update_pairs(self, p: lsopt.Fields, i: int) -> None:
        for use in range(p.use_start[i], p.use_start[i + 1]):
            term = p.use_term[use]
            for a in range(p.starts[term], p.starts[term + 1]):
                for b in range(p.starts[term], a):
                    lsopt.add_to_pair(p, p.variables[a], p.variables[b], 8 * p.terms[term])
