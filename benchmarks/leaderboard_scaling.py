"""Time the leaderboard on 100 and on 1,000 result files. In proportion, the ratio is 10.

python benchmarks/leaderboard_scaling.py
"""

import dataclasses
import tempfile
import time
from pathlib import Path

import numpy as np

import lsopt

COUNTS = (100, 1000)
FORMATS = ("terminal", "markdown", "csv", "json", "latex", "html")
# How file i differs from the others.
LAYOUTS = {
    "one table": lambda i: {"name": f"method {i}"},
    "ten seeds a row": lambda i: {"name": f"method {i // 10}"},
    "a table a file": lambda i: {"test_seed": i},
}


def write_files(template: lsopt.Result, folder: Path, count: int, layout: str) -> None:
    rng, run = np.random.default_rng(0), template.runs[0]
    for i in range(count):
        test = dataclasses.replace(run.test, scores=rng.permutation(run.test.scores))
        runs = [dataclasses.replace(run, seed=i, test=test)]
        settings = template.settings | LAYOUTS[layout](i)
        lsopt.save(dataclasses.replace(template, settings=settings, runs=runs), folder / f"{i}.h5")


def seconds(folder: Path) -> float:
    """Processor time to read, rank and write every format."""
    began = time.process_time()
    board = lsopt.leaderboard(folder)
    for format in FORMATS:
        board.render(format)
    return time.process_time() - began


def main() -> None:
    template = lsopt.evaluate("tabu", "nk:n=32,k=8", test_instances=1000)
    lsopt.leaderboard(template).render("html")  # imports and fonts
    print(f"{'Layout':<16}", *(f"{count:>6,} files" for count in COUNTS), "  Ratio")
    for layout in LAYOUTS:
        times = []
        for count in COUNTS:
            with tempfile.TemporaryDirectory() as folder:
                write_files(template, Path(folder), count, layout)
                times.append(seconds(Path(folder)))
        print(f"{layout:<16}", *(f"{taken:>10.2f} s" for taken in times), f"{times[1] / times[0]:>7.1f}")


if __name__ == "__main__":
    main()
