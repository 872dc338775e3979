"""Many default reads of small spin models beside dwave-samplers' annealer, and what one `solve` call costs.

python benchmarks/many_reads.py [--seeds 5] [--reads 1000]
"""

import argparse
import statistics
import time

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

import lsopt
from lsopt_plugins.dimod_sampler import LsoptSampler
from measuring import header, row

CALLS = 200


def spin_model(size: int, density: float, normal: bool, seed: int) -> dimod.BinaryQuadraticModel:
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(size, size)) if normal else rng.choice([-1.0, 1.0], (size, size))
    couplings = np.triu(weights * (rng.random((size, size)) < density), 1)
    return dimod.BinaryQuadraticModel(weights.diagonal() * normal, couplings, 0, "SPIN")


def timed(sampler: dimod.Sampler, bqm: dimod.BinaryQuadraticModel, **options) -> tuple[float, float]:
    """The seconds of the whole call, and the mean energy."""
    began = time.perf_counter()
    samples = sampler.sample(bqm, **options)
    return time.perf_counter() - began, samples.record.energy.mean()


def compare_reads(reads: int, seeds: int) -> None:
    header(
        "40 spins", "Annealer: seconds", "Mean energy", "lsopt: seconds", "Mean energy", "Share of the time"
    )
    for name, density, normal in (
        ("Complete, ±1", 1, False),
        ("Complete, normal", 1, True),
        ("Degree 6, ±1", 0.15, False),
        ("Degree 6, normal", 0.15, True),
    ):
        runs = []
        for seed in range(seeds):
            bqm = spin_model(40, density, normal, seed)
            LsoptSampler().sample(bqm, threads=1)  # loads the kernels
            theirs = timed(SimulatedAnnealingSampler(), bqm, num_reads=reads, seed=seed)
            runs.append(theirs + timed(LsoptSampler(), bqm, num_reads=reads, seed=seed, threads=1))
        seconds, energies = np.median(runs, axis=0)[::2], np.mean(runs, axis=0)[1::2]
        figures = seconds[0], energies[0], seconds[1], energies[1], seconds[1] / seconds[0]
        row(name, *(f"{figure:.3f}" for figure in figures))


def time_short_calls(reads: int) -> None:
    header("Call on 40 bits", "Milliseconds")
    matrix, bqm = np.random.default_rng(0).integers(-9, 10, (40, 40)), spin_model(40, 1, False, 0)
    for name, limits in (("300 steps", {"steps": 300}), ("a time limit of 5 ms", {"time_limit": 0.005})):
        seconds = []
        for _ in range(CALLS):
            began = time.perf_counter()
            lsopt.solve(matrix, threads=1, **limits)
            seconds.append(time.perf_counter() - began)
        row(f"`solve` with {name}", f"{1000 * statistics.median(seconds):.2f}")
    spent, _ = timed(LsoptSampler(), bqm, num_reads=reads, time_limit=0.1, threads=1)
    row(f"{reads:,} reads with a time limit of 100 ms", f"{1000 * spent:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--reads", type=int, default=1000)
    given = parser.parse_args()
    compare_reads(given.reads, given.seeds)
    time_short_calls(given.reads)
