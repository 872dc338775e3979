"""`solve` on files of the MaxSAT Evaluations, beside its peers, and on very large formulas. One thread.

    python benchmarks/maxsat_peers.py files FOLDER --peer   # FOLDER has the files and a peers.csv
    python benchmarks/maxsat_peers.py settings FOLDER       # learned against hand-set parameters
    python benchmarks/maxsat_peers.py large

A file's score is (best known + 1) / (cost + 1), at most 1, or 0 if nothing feasible was found. peers.csv
has the columns file and best_known, and the costs of two solvers that were run elsewhere.
"""

import argparse
import csv
import functools
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import lsopt
from measuring import LSOPT, header, measured, row

HELD_OUT = ("max-realizability", "maxclique", "routing", "scheduling", "spot5")
"""The families that were set aside before the search was written. Never tune on them."""
RECORDED = {"spb_maxsat_10s": "SPB-MaxSAT, 10 s", "aperture_10s": "Aperture, 10 s"}
Solver = Callable[[lsopt.Reading, int], int | None]


def cost_of(solution: lsopt.Solution) -> int | None:
    return int(solution.exact) if solution.feasible else None


def lsopt_solver(method: str | None, options: argparse.Namespace) -> Solver:
    limit = {"work": options.work} if options.work else {"time_limit": options.seconds}
    return lambda reading, seed: cost_of(lsopt.solve(reading, method, seed=seed, threads=1, **limit))


def peer_cost(reading: lsopt.Reading, seconds: float) -> int | None:
    """CoreTrail, from `hermax`. It takes no seed, and lsopt scores its solution.

    In hermax 1.2.10, SPB-MaxSAT and NuWLS return nothing when their time is up, and Aperture takes no limit.
    """
    from hermax.incremental import CoreTrail
    from pysat.formula import WCNF

    peer = CoreTrail(WCNF(from_string=lsopt.create(lsopt.Format, "wcnf").write(reading.model)))
    if not peer.solve(time_limit=seconds):
        return None
    bits = np.zeros(reading.model.n, np.int8)
    bits[[literal - 1 for literal in peer.get_model() if 0 < literal <= len(bits)]] = 1
    return cost_of(lsopt.score(reading, bits))


def program_cost(program: Path, reading: lsopt.Reading, seconds: float) -> int | None:
    """A solver that follows the Evaluation's rules: it gets a file, and prints its solution on SIGTERM."""
    with tempfile.TemporaryDirectory() as folder:
        formula, answer = Path(folder, "formula.wcnf"), Path(folder, "answer")
        formula.write_text(lsopt.create(lsopt.Format, "wcnf").write(reading.model))
        with answer.open("w") as output:
            command = ["timeout", "--kill-after=5", str(seconds), program.resolve(), formula]
            subprocess.run(command, stdout=output, check=False)
        return cost_of(lsopt.score(reading, answer)) if "\nv " in answer.read_text() else None


def compare(options: argparse.Namespace, solvers: dict[str, Solver]) -> None:
    """A row of costs for each file that has a best known one, then the mean scores."""
    with (options.folder / "peers.csv").open() as file:
        entries = [entry for entry in csv.DictReader(file) if entry["best_known"]]
    recorded = RECORDED if options.table == "files" else {}
    peers = {}
    if options.peer:
        peers[f"CoreTrail, {options.seconds:g} s"] = peer_cost
    if options.peer_program:
        title = f"{options.peer_program.name}, {options.seconds:g} s"
        peers[title] = functools.partial(program_cost, options.peer_program)
    header("File", "Best known", *solvers, *peers, *recorded.values())
    scores: dict[bool, list[list[float]]] = {True: [], False: []}
    for entry in entries:
        (reading,) = lsopt.read_file(options.folder / entry["file"])[1]
        columns = [[solve(reading, seed) for seed in range(options.seeds)] for solve in solvers.values()]
        columns += [[peer(reading, options.seconds)] for peer in peers.values()]
        columns += [[int(entry[key]) if entry[key].isdigit() else None] for key in recorded]
        best, held_out = int(entry["best_known"]), entry["file"].startswith(HELD_OUT)
        scores[held_out].append(
            [
                np.mean([0 if cost is None else min(1, (best + 1) / (cost + 1)) for cost in each])
                for each in columns
            ]
        )
        cells = [", ".join("none" if cost is None else str(cost) for cost in each) for each in columns]
        row(entry["file"].removesuffix(".wcnf.xz") + " (held out)" * held_out, best, *cells)
    for title, rows in ("held out", scores[True]), ("all files", scores[True] + scores[False]):
        row(f"**Score, {title}**", "", *(f"{mean:.4f}" for mean in np.mean(rows, axis=0)))


def large(options: argparse.Namespace) -> None:
    """Many clauses, and one long clause, each at two sizes to show how time and memory grow."""
    limit = ("--work", options.work) if options.work else ("--time-limit", options.seconds)
    header("Formula", "Literals", "Cost", "Search, s", "Whole command, s", "GB")
    with tempfile.TemporaryDirectory() as folder:
        for size in options.size // 4, options.size:
            spec = f"maxsat:n={size // 8},ratio=8,hard=0.3,weighted=true"
            (many,) = lsopt.generate(spec, out=Path(folder, str(size)), count=1)
            long = Path(folder, "long.wcnf")
            variables = range(1, size + 1)
            units = "".join(f"{1 + variable % 7} -{variable} 0\n" for variable in variables)
            long.write_text(f"h {' '.join(map(str, variables))} 0\n{units}")
            for title, path, literals in (
                ("clauses", many, 3 * size),
                ("literals in a clause", long, 2 * size),
            ):
                command = (*LSOPT, "solve", path, "--threads", 1, "--json")
                if size < options.size:
                    measured(*command, "--steps", 1000)  # so that its kernel is compiled
                run = measured(*command, *limit)
                cost = run.json["objective"] if run.json["feasible"] else "none"
                figures = (f"{value:.2f}" for value in (run.json["seconds"], run.seconds, run.gigabytes))
                row(f"{size:,} {title}", f"{literals:,}", cost, *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["files", "settings", "large"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--work", type=float, help="a counted budget for lsopt, in place of the seconds")
    parser.add_argument("--peer", action="store_true", help="also run CoreTrail; needs `pip install hermax`")
    parser.add_argument("--peer-program", type=Path, help="also run this entrant of the Evaluation")
    parser.add_argument("--size", type=int, default=1_000_000, help="of the large formulas")
    options = parser.parse_args()
    if options.table == "large":
        large(options)
    elif options.folder is None:
        parser.error("name the folder of the files")
    elif options.table == "files":
        budget = f"work {options.work:g}" if options.work else f"{options.seconds:g} s"
        compare(options, {f"lsopt, {budget}": lsopt_solver(None, options)})
    else:
        names = ("learned", "hand-set")
        compare(options, {name: lsopt_solver(f"clause-weighting:settings={name}", options) for name in names})


if __name__ == "__main__":
    main()
