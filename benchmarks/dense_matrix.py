"""Give `lsopt.solve` dense matrices, and see how soon its search starts and how much memory it takes.

Prints a Markdown table. The exit code is 1 if a search starts after 2 seconds or a process takes 1 GB.
"""

import argparse
import sys

from measuring import header, measured, row

KINDS = {
    "Floats": "pass",
    "Decimals of two places": "np.round(matrix, 2, out=matrix)",
    "Integers": "matrix = rng.integers(-100, 101, matrix.shape)",
    "Floats of 32 bits": "matrix = matrix.astype(np.float32)",
}
SOLVE = """
import json, sys, time
import numpy as np
import lsopt

rng = np.random.default_rng(0)
matrix = rng.normal(size=(int(sys.argv[1]),) * 2)
{change}
began = time.perf_counter()
found = lsopt.solve(matrix, time_limit=float(sys.argv[2]), threads=1)
outside = time.perf_counter() - began - found.seconds
model = lsopt.create(lsopt.Format, "matrix").convert(matrix).model
began = time.perf_counter()
assert model.objective(found.bits) == found.exact
scoring = time.perf_counter() - began
assert np.isclose(found.bits @ (matrix @ found.bits), found.objective, rtol=1e-5)
print(json.dumps([outside, scoring, found.objective]))
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000)
    parser.add_argument("--time-limit", type=float, default=1.0)
    arguments = parser.parse_args()
    failed = False
    header("Entries", "All but the search", "An exact objective", "Peak memory", "Objective")
    for kind, change in KINDS.items():
        command = sys.executable, "-c", SOLVE.format(change=change)
        for _ in range(2):  # the first run compiles
            run = measured(*command, arguments.size, arguments.time_limit)
        outside, scoring, objective = run.json
        row(
            kind,
            f"{outside:.2f} s",
            f"{scoring * 1000:.0f} ms",
            f"{run.gigabytes:.2f} GB",
            f"{objective:,.0f}",
        )
        failed |= outside >= 2 or run.gigabytes >= 1
    print("\nThe times include loading the plugins, and the memory the caller's matrix.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
