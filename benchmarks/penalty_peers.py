"""`solve` on penalty models in half the time of dwave-samplers' annealer and tabu search, on one thread.

    python benchmarks/penalty_peers.py [FOLDER of QOBLIB's .qs files] [--seeds 5] [--seconds 1]

A row takes about 2.5 × seeds × seconds. Each figure is the median over seeds of the best objective.
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import lsopt
from measuring import header, row

GENERATED = ("knapsack:n=50", "tour:n=15", "assignment:n=10", "portfolio:n=100", "colouring:n=100,colours=4")
INSTANCE_SEED = 2027  # the searches were developed on instances of other seeds
TABU_READS = 5


def readings(folder: Path | None) -> Iterator[tuple[str, lsopt.Reading]]:
    for path in sorted(folder.glob("*.qs*")) if folder else ():
        yield path.name.partition(".qs")[0], lsopt.read_file(path)[1][0]
    for spec in GENERATED:
        for name in (spec, f"{spec},penalty=100"):
            model = lsopt.create(lsopt.Problem, name).generate(np.random.default_rng(INSTANCE_SEED))
            yield name, lsopt.Reading("qubo", model, "min", name)


def as_bqm(model) -> dimod.BinaryQuadraticModel:
    first, second = model.entries.T
    weights, alone = model.weights.floats(), first == second
    linear = np.bincount(first[alone], weights[alone], model.n)
    quadratic = first[~alone], second[~alone], weights[~alone]
    return dimod.BinaryQuadraticModel.from_numpy_vectors(linear, quadratic, float(model.offset), "BINARY")


def annealed(bqm: dimod.BinaryQuadraticModel, seconds: float, seed: int) -> dimod.SampleSet:
    """As many reads of the default 1,000 sweeps as begin in time."""
    deadline = time.perf_counter() + seconds
    return SimulatedAnnealingSampler().sample(
        bqm,
        num_reads=int(5000 * seconds),
        seed=seed,
        interrupt_function=lambda: time.perf_counter() > deadline,
    )


def tabu(bqm: dimod.BinaryQuadraticModel, seconds: float, seed: int) -> dimod.SampleSet:
    milliseconds = max(1, round(1000 * seconds / TABU_READS))
    return TabuSampler().sample(bqm, num_reads=TABU_READS, timeout=milliseconds, seed=seed)


def peer(sampler: Callable[..., dimod.SampleSet], reading: lsopt.Reading, seconds: float, seed: int) -> float:
    best = sampler(as_bqm(reading.model), seconds, seed).first.sample
    return float(reading.model.objective([best[i] for i in range(reading.model.n)]))


def ours(reading: lsopt.Reading, seconds: float, seed: int) -> float:
    return lsopt.solve(reading, time_limit=seconds, seed=seed, threads=1).objective


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="For each peer. lsopt gets half.")
    parser.add_argument("--only", default="", help="Keep the rows whose name holds this.")
    given = parser.parse_args()
    whole, half = f"{given.seconds:g} s", f"{given.seconds / 2:g} s"
    header("Model", "Bits", f"Annealer, {whole}", f"Tabu, {whole}", f"lsopt, {half}", "lsopt is")
    for name, reading in readings(given.folder):
        if given.only not in name:
            continue
        runs = [functools.partial(peer, sampler, reading, given.seconds) for sampler in (annealed, tabu)]
        runs.append(functools.partial(ours, reading, given.seconds / 2))
        *peers, found = (statistics.median(map(run, range(given.seeds))) for run in runs)
        verdict = "better" if found < min(peers) else "equal" if found == min(peers) else "WORSE"
        row(name, f"{reading.model.n:,}", *(f"{value:,.10g}" for value in (*peers, found)), verdict)


if __name__ == "__main__":
    main()
