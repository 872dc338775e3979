"""The default `solve` beside `annealing` and `tabu` at equal seconds on one thread, on generated families.

Each figure is the mean, over instances, of the gap to the best objective that any of the three found.
"""

import argparse

import numpy as np

import lsopt
from measuring import header, row

FAMILIES = (
    "qubo:n=300,density=1",
    "qubo:n=2500,density=0.1",
    "qubo:n=20000,density=0.0004",
    "maxcut:n=300,degree=250,weights=uniform",
    "maxcut:n=3375,degree=6,graph=torus,weights=uniform",
    "maxcut:n=20000,degree=6,graph=heavy-tailed",
    "nk:n=100,k=10",
    "nk:n=1000,k=6",
    "nk:n=5000,k=2",
    "pubo:n=200,order=5",
    "pubo:n=3000,order=3",
)
METHODS = (None, "annealing", "tabu")
INSTANCE_SEED = 2027  # the searches were developed on instances of other seeds


def gaps(spec: str, instances: int, seconds: float) -> np.ndarray:
    problem, rng = lsopt.create(lsopt.Problem, spec), np.random.default_rng(INSTANCE_SEED)
    found = []
    for seed in range(instances):
        reading = lsopt.Reading(problem.name, problem.generate(rng), "max", spec)
        options = {"time_limit": seconds, "threads": 1, "seed": seed}
        found.append([float(lsopt.solve(reading, method=method, **options).objective) for method in METHODS])
    return (1 - np.array(found) / np.max(found, axis=1, keepdims=True)).mean(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instances", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.2)
    given = parser.parse_args()
    header("Family", "The default", "`annealing`", "`tabu`")
    for spec in FAMILIES:
        row(f"`{spec}`", *(f"{gap:.3%}" for gap in gaps(spec, given.instances, given.seconds)))


if __name__ == "__main__":
    main()
