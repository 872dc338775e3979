"""The table of Naumov and Blagov from the results of the `cartpole` suite, with the steps needed for 150."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import lsopt
from measuring import header, row

FULL_SCORE = 150


def steps_to_full_score(run: lsopt.Run) -> float:
    """The training steps spent when every validation episode first lasts to the end."""
    reached = np.flatnonzero(run.validation["score"] >= FULL_SCORE)
    return run.validation["moves"][reached[0]] if len(reached) else np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder of `lsopt bench cartpole`")
    methods = defaultdict(list)
    for path in sorted(parser.parse_args().results.glob("*.h5")):
        result = lsopt.load(path, brief=True)
        methods[result.name].append(result)
    header(
        "Method, iterations",
        "Seeds",
        "Score ± SD",
        "Published",
        "Seconds ± SD",
        "Steps to 150: median (quartiles)",
    )
    for name, results in methods.items():
        scores, seconds = np.array([(r.scores.mean(), r.train.seconds) for r in results]).T
        needed = [steps_to_full_score(result.runs[0]) for result in results]
        low, middle, high = np.quantile(needed, (0.25, 0.5, 0.75), method="nearest")
        cells = [name, len(results), f"{scores.mean():.2f} ± {scores.std(ddof=1):.2f}"]
        cells += [
            results[0].settings.get("published", ""),
            f"{seconds.mean():.2f} ± {seconds.std(ddof=1):.2f}",
        ]
        row(*cells, f"{middle:,.0f} ({low:,.0f} to {high:,.0f})")


if __name__ == "__main__":
    main()
