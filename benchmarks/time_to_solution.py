"""Seconds until the default `solve` reaches the best known cut with 99% certainty, on all cores.

Each run has `--target` and a long time limit, and nothing is tuned. The waiting time is taken as exponential:
its mean is all the time spent over the number of hits, and the 99% time is ln(100) times that.
"""

import argparse
import csv
import math
import statistics
from pathlib import Path

import lsopt
from gset_curves import SET_ASIDE
from measuring import header, row

LONGEST_PUBLISHED = 100.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds gset/time_to_solution.csv")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--time-limit", type=float, default=10.0, help="of each run")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    with (arguments.data / "gset" / "time_to_solution.csv").open() as file:
        graphs = [line for line in csv.DictReader(file) if float(line["dsb_seconds"]) < LONGEST_PUBLISHED]
    header("Graph", "Target", "Hits", "Seconds for 99%", "Published", "Ratio")
    ratios, options = [], {"time_limit": arguments.time_limit, "threads": arguments.threads}
    for graph in graphs:
        reading, target = lsopt.read_file(arguments.data / "gset" / graph["file"])[1][0], int(graph["target"])
        runs = [lsopt.solve(reading, target=target, seed=seed, **options) for seed in range(arguments.seeds)]
        hits, published = sum(run.objective >= target for run in runs), float(graph["dsb_seconds"])
        seconds = math.log(100) * sum(run.seconds for run in runs) / max(1, hits)
        ratios.append(seconds / published)
        name, bound = Path(graph["file"]).stem, "" if hits else "over "
        figures = f"{bound}{seconds:.3g}", f"{published:.3g}", f"{bound}{ratios[-1]:.2g}"
        row(name + " †" * (name in SET_ASIDE), f"{target:,}", f"{hits} of {len(runs)}", *figures)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
