"""lsopt, in half the time, against dwave-samplers on Gset graphs with one thread each.

A pilot on other seeds picks the peer for each graph and time: the better sampler, at its best split of
reads and sweeps. Both sides start from arrays in memory, and their set-up is timed. Prints a Markdown
table; the exit code is 1 if lsopt's mean cut is lower in any row.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads

import argparse
import csv
import functools
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import lsopt
from lsopt_plugins.models import Graph

READS = (1, 4, 16, 64)
PILOT_SEED = 1000
PILOT_SECONDS = 3.0
"""For each candidate at a peer time of one second. Longer times try the two splits that it points to."""
TABU_NODES = 5000
"""TabuSampler builds dense matrices. Past this size that alone takes longer than the peer's time."""


@dataclass(frozen=True)
class Trial:
    cut: float
    seconds: float


def timed(graph: Graph, solver: Callable[[], np.ndarray]) -> Trial:
    began = time.perf_counter()
    bits = solver()
    seconds = time.perf_counter() - began
    return Trial(float(graph.objective(bits)), seconds)


def average(trials: list[Trial]) -> Trial:
    return Trial(mean(trial.cut for trial in trials), mean(trial.seconds for trial in trials))


def sample(graph: Graph, sampler: dimod.Sampler, **options: int) -> Trial:
    def solver() -> np.ndarray:
        couplings = (*graph.edges.T, graph.weights.floats())
        bqm = dimod.BQM.from_numpy_vectors(np.zeros(graph.n), couplings, 0, "SPIN")
        samples = sampler.sample(bqm, **options)
        return samples.record.sample[samples.record.energy.argmin(), np.argsort(list(samples.variables))] > 0

    return timed(graph, solver)


class Peer:
    """Runs either sampler so that a call takes the given time, set-up included."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        annealer = SimulatedAnnealingSampler()
        self.set_up = min(sample(graph, annealer, num_sweeps=2).seconds for _ in range(2))
        sweeps = 10_000_000 // graph.n
        self.rates = dict.fromkeys(
            READS, sweeps / (sample(graph, annealer, num_sweeps=sweeps).seconds - self.set_up)
        )

    def run(self, name: str, reads: int, seconds: float, seed: int) -> Trial:
        if name == "tabu":  # its set-up comes on top, to its advantage
            timeout = int(1000 * seconds / reads)
            return sample(self.graph, TabuSampler(), num_reads=reads, timeout=timeout, seed=seed)
        sweeps = max(1, int(self.rates[reads] * (seconds - self.set_up) / reads))
        trial = sample(self.graph, SimulatedAnnealingSampler(), num_reads=reads, num_sweeps=sweeps, seed=seed)
        self.rates[reads] = reads * sweeps / (trial.seconds - self.set_up)
        return trial

    def pilot(self, name: str, reads: int, seconds: float, count: int) -> float:
        return mean(self.run(name, reads, seconds, PILOT_SEED + seed).cut for seed in range(count))

    @functools.cached_property
    def best_in_a_second(self) -> tuple[str, int]:
        """Reads are raised until the cut falls. Tabu stays in only if its first run is near the annealer."""
        count, cuts = round(PILOT_SECONDS), {}
        for reads in READS:
            cuts["annealing", reads] = self.pilot("annealing", reads, 1.0, count)
            if cuts["annealing", reads] < max(cuts.values()):
                break
        if self.graph.n <= TABU_NODES and self.pilot("tabu", 1, 1.0, 1) >= 0.999 * max(cuts.values()):
            cuts |= {("tabu", reads): self.pilot("tabu", reads, 1.0, count) for reads in READS[:2]}
        return max(cuts, key=lambda choice: (cuts[choice], choice[1]))

    def best(self, seconds: float) -> tuple[str, int]:
        """More time goes into longer reads or into more of them, whichever the pilot favours."""
        name, reads = self.best_in_a_second
        splits = [more for more in READS if reads <= more <= reads * seconds] or [reads]
        if len(splits) > 1:
            reads = max(splits, key=lambda more: (self.pilot(name, more, seconds, 2), more))
        return name, reads


def ours(reading: lsopt.Reading, seconds: float, seed: int) -> Trial:
    def solve(limit: float) -> Trial:
        return timed(reading.model, lambda: lsopt.solve(reading, time_limit=limit, threads=1, seed=seed).bits)

    set_up = solve(1e-3).seconds
    return solve(max(1e-3, seconds - 1.5 * set_up))


def compare(path: Path, known: float, times: list[float], seeds: int) -> list[tuple[str, bool]]:
    reading = lsopt.read_file(path)[1][0]
    lsopt.solve(reading, steps=1, threads=1)  # compile, or load from the cache
    peer, rows = Peer(reading.model), []
    for seconds in times:
        name, reads = peer.best(seconds)
        theirs = average([peer.run(name, reads, seconds, seed) for seed in range(seeds)])
        own = average([ours(reading, min(seconds, theirs.seconds) / 2, seed) for seed in range(seeds)])
        cells = [path.stem, f"{known:,.0f}", f"{name} × {reads}"]
        for side in (theirs, own):
            cells += [f"{side.seconds:.2f}", f"{side.cut:,.1f}", f"{1 - side.cut / known:.3%}"]
        rows.append((f"| {' | '.join(cells)} |", own.cut >= theirs.cut))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds best_known.csv and gset/")
    parser.add_argument("--graphs", nargs="+", help="names such as G14  [default: all]")
    parser.add_argument("--times", nargs="+", type=float, default=[1.0, 4.0], help="the peer's seconds")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="single-threaded processes")
    arguments = parser.parse_args()
    with (arguments.data / "best_known.csv").open() as file:
        known = {
            arguments.data / row["file"]: float(row["best_known"])
            for row in csv.DictReader(file)
            if row["file"].startswith("gset/")
            if not arguments.graphs or Path(row["file"]).stem in arguments.graphs
        }
    print(
        "| Graph | Best known | Peer × reads | Seconds | Mean cut | Gap | lsopt: seconds | Mean cut | Gap |"
    )
    print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
    losses = 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        work = functools.partial(compare, times=arguments.times, seeds=arguments.seeds)
        for rows in pool.map(work, known, known.values()):
            for row, held in rows:
                print(row, flush=True)
                losses += not held
    print(f"\nRows in which lsopt's mean cut is lower: {losses}.")
    return bool(losses)


if __name__ == "__main__":
    sys.exit(main())
