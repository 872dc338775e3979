"""Solve every public instance in best_known.csv, and print a Markdown table of how near and how soon.

Each search stops at the best known value. The exit code is 1 if a result is infeasible or better than a
proven optimum, or misses the best known value in a folder where that is required.
"""

import argparse
import csv
import itertools
import sys
from fractions import Fraction
from pathlib import Path

import lsopt

REQUIRED = ("orlib_bqp", "biqmac_qubo", "biqmac_maxcut", "qbsolv", "mqlib", "cnf", "puboi", "rmnk")
SECONDS, WCNF_SECONDS = 2.0, 10.0
ROUNDING = Fraction(1, 10**9)  # of the decimals in the table


def folder_of(row: dict[str, str]) -> str:
    return row["file"].partition("/")[0]


def solve_row(
    row: dict[str, str], data: Path, seed: int, threads: int | None
) -> tuple[lsopt.Solution, Fraction]:
    """The solution, and how far it falls short of the best known value."""
    flags, known = row["flags"].split(), Fraction(row["best_known"])
    sign = 1 if row["sense"] == "max" else -1
    solution = lsopt.solve(
        data / row["file"],
        format=flags[flags.index("--format") + 1] if "--format" in flags else None,
        sense="max" if "--maximize" in flags else None,
        index=int(row["index_in_file"]),
        time_limit=WCNF_SECONDS if ".wcnf" in row["file"] else SECONDS,
        target=known - sign * ROUNDING,
        seed=seed,
        threads=threads,
    )
    if solution.sense != row["sense"]:
        sys.exit(f"{row['file']} was {solution.sense}imised.")
    short = sign * (known - Fraction(solution.exact))
    return solution, Fraction(0) if abs(short) <= ROUNDING else short


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds best_known.csv")
    parser.add_argument("--only", default="", help="files whose path has this text")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    with (arguments.data / "best_known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if arguments.only in row["file"]]
    folders = [folder_of(row) for row in rows]
    rows.sort(key=lambda row: folders.index(folder_of(row)))
    failures = []
    print("| Folder | Instances | At best known | Slowest of those | The others, and their gaps |")
    print("|---|--:|--:|--:|---|")
    for folder, members in itertools.groupby(rows, folder_of):
        seconds, misses = [], []
        for row in members:
            solution, short = solve_row(row, arguments.data, arguments.seed, arguments.threads)
            outcome = f"{Path(row['file']).name}: {solution.objective_text} against {row['best_known']}"
            if not solution.feasible:
                misses.append(f"{outcome}, infeasible")
            elif short > 0:
                misses.append(f"{outcome} ({float(short) / (abs(float(row['best_known'])) or 1):.2%})")
            else:
                seconds.append(solution.seconds)
            impossible = short < 0 and row["proven_optimal"] == "yes"
            if not solution.feasible or impossible or (short > 0 and folder in REQUIRED):
                failures.append(f"{outcome} (index {row['index_in_file']})")
        slowest = f"{max(seconds):.3f} s" if seconds else ""
        cells = [folder, len(seconds) + len(misses), len(seconds), slowest, "; ".join(misses)]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
