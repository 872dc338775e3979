"""The default `solve` beside that of release 0.1.0 on Gset graphs: mean cuts on one thread, by time limit.

Prints a Markdown table and draws quality against time. The exit code is 1 unless a limit of 0.2 s is as good
as the earlier release's 2 s on two thirds of the graphs, and as its 0.4 s on all.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import lsopt
from measuring import header, measured, row

SET_ASIDE = ("G19", "G28", "G33", "G35", "G64")
"""No choice in lsopt was made by the results on these."""
LIMITS = {"0.2.0": (0.005, 0.02, 0.06, 0.2, 1.0), "0.1.0": (0.005, 0.02, 0.2, 0.4, 2.0)}
Cuts = dict[str, dict[float, list[float]]]
"""The cut of each seed, by release and time limit."""


def print_cuts(path: str, seeds: int, limits: list[float]) -> None:
    """Runs in a process of its own, under either release."""
    reading = lsopt.read_file(path)[1][0]
    lsopt.solve(reading, steps=1, threads=1)  # compile, or load from the cache
    cuts = [
        [lsopt.solve(reading, time_limit=limit, threads=1, seed=seed).objective for seed in range(seeds)]
        for limit in limits
    ]
    print(json.dumps(cuts))


def cuts_of(path: Path, earlier: Path, seeds: int) -> Cuts:
    found = {}
    for release, limits in LIMITS.items():
        folders = [earlier / part for part in ("core", "plugins", "cli")] if release == "0.1.0" else sys.path
        paths = os.pathsep.join(map(str, [*folders, Path(__file__).parent]))
        code = f"import gset_curves; gset_curves.print_cuts({str(path)!r}, {seeds}, {limits})"
        cuts = measured(sys.executable, "-c", code, env=os.environ | {"PYTHONPATH": paths}).json
        found[release] = dict(zip(limits, cuts, strict=True))
    return found


def draw(graphs: dict[str, Cuts], out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    groups = {
        "Graphs used in development": graphs.keys() - SET_ASIDE,
        "Graphs set aside": graphs.keys() & SET_ASIDE,
    }
    names = {"0.2.0": "Learned rule with reheating", "0.1.0": "Annealing (lsopt 0.1.0)"}
    for axes, (title, members) in zip(figure.subplots(1, 2, sharey=True), groups.items(), strict=True):
        for release, limits in LIMITS.items():
            gaps = []
            for cuts in map(graphs.get, members):
                best = max(max(seeds) for by_limit in cuts.values() for seeds in by_limit.values())
                gaps.append([100 * (1 - np.mean(cuts[release][limit]) / best) for limit in limits])
            axes.loglog(limits, np.mean(gaps, axis=0), "o-", label=names[release])
        axes.set(title=f"{title} ({len(members)})", xlabel="Seconds on one thread")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}%")
        axes.grid(alpha=0.3, which="both")
    figure.axes[0].set_ylabel("Mean gap to the best cut found")
    figure.axes[0].legend()
    figure.savefig(out, dpi=100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds gset/")
    parser.add_argument("earlier", type=Path, help="a checkout of release 0.1.0")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="graphs at a time")
    parser.add_argument("--figure", type=Path, default=Path("gset.png"))
    arguments = parser.parse_args()
    paths = sorted((arguments.data / "gset").glob("G*.txt"), key=lambda path: int(path.stem[1:]))
    header("Graph", "5 ms", "0.1.0, 5 ms", "0.2 s", "0.1.0, 0.2 s", "0.1.0, 0.4 s", "0.1.0, 2 s")
    graphs, tenfold, twofold = {}, 0, 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda path: cuts_of(path, arguments.earlier, arguments.seeds), paths)
        for path, cuts in zip(paths, results, strict=True):
            graphs[path.stem] = cuts
            new, old = ({limit: np.mean(seeds) for limit, seeds in cuts[key].items()} for key in LIMITS)
            means = new[0.005], old[0.005], new[0.2], old[0.2], old[0.4], old[2.0]
            row(path.stem + " †" * (path.stem in SET_ASIDE), *(f"{mean:,.1f}" for mean in means))
            tenfold, twofold = tenfold + (new[0.2] >= old[2.0]), twofold + (new[0.2] >= old[0.4])
    print(
        f"\nOf {len(paths)} graphs, 0.2 s matches the earlier 2 s on {tenfold}, and its 0.4 s on {twofold}."
    )
    draw(graphs, arguments.figure)
    return int(3 * tenfold < 2 * len(paths) or twofold < len(paths))


if __name__ == "__main__":
    sys.exit(main())
