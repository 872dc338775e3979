"""Small random models with every irregularity that a file may have, and their brute-force optima."""

import itertools

import numpy as np

from lsopt_plugins.models import Clauses, Graph, Polynomial, Quadratic, Weights

PROBLEMS = ("qubo", "maxcut", "maxsat", "pubo")
WEIGHTS = {
    "small": lambda rng, count: Weights(rng.integers(-9, 10, count)),
    "decimal": lambda rng, count: Weights(rng.integers(-999, 1000, count), 100),
    "wide": lambda rng, count: Weights(rng.integers(-(2**48), 2**48, count)),
    "overflowing": lambda rng, count: Weights(rng.integers(-(2**63) + 1, 2**63 - 1, count)),
    "float": lambda rng, count: Weights(rng.normal(size=count) * 1e-20),
}


def irregular(problem, weights, rng, n=7, count=None):
    """Repeated pairs, unused variables, empty and tautological clauses, constants and zero weights."""
    count = int(rng.integers(0, 4 * n)) if count is None else count
    drawn = WEIGHTS[weights](rng, count)
    pairs = rng.integers(0, n, (count, 2))
    if problem == "qubo":
        return Quadratic(n, pairs, drawn, offset=int(weights == "small"), spin=bool(rng.integers(2)))
    if problem == "maxcut":
        pairs[:, 1] = (pairs[:, 0] + rng.integers(1, n, count)) % n
        return Graph(n, pairs, drawn)
    lengths = rng.integers(0, 5, count)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    if problem == "pubo":
        variables = [v for length in lengths for v in rng.permutation(n)[:length]]
        return Polynomial(n, starts, np.array(variables, int), drawn)
    hard = (rng.random(count) < 0.3) & (lengths > 0)
    soft = Weights(drawn.values * ~hard, drawn.denominator)
    return Clauses(n, starts, rng.integers(0, n, starts[-1]), rng.random(starts[-1]) < 0.5, soft, hard)


def optimum(model, sense):
    """The best objective of a feasible solution, or None if there is none."""
    broken = getattr(model, "falsified_hard", lambda bits: 0)
    values = [model.objective(bits) for bits in itertools.product((0, 1), repeat=model.n) if not broken(bits)]
    return (max if sense == "max" else min)(values, default=None)
