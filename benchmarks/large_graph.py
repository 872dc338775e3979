"""Run `lsopt solve` on random graphs of up to a million nodes and five million edges.

Prints a Markdown table. The exit code is 1 if a run takes 1 GB or misses its time limit by a tenth.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import LSOPT, header, measured, row

READ = """
import lsopt, sys, time
lsopt.installed()
began = time.perf_counter()
lsopt.read_file(sys.argv[1])
print(time.perf_counter() - began)
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", nargs="+", type=int, default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--time-limit", type=float, default=5.0)
    arguments = parser.parse_args()
    limit, failed = arguments.time_limit, False
    header("Nodes", "Edges", "Reading", f"Search of {limit:g} s", "Whole command", "Peak memory", "Edges cut")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.txt"
        made = measured(*LSOPT, "generate", "--problem", "maxcut:n=1000", "--out", folder, "--json")
        measured(*LSOPT, "solve", made.json["files"][0], "--time-limit", 0.5)  # compile
        path.write_text("4000000000 1\n1 2 1\n")
        refusal = measured(*LSOPT, "solve", path, code=2).seconds
        for nodes in arguments.nodes:
            spec = f"maxcut:n={nodes},degree=10"
            made = measured(
                *LSOPT, "generate", "--problem", spec, "--count", 1, "--out", folder, "--force", "--json"
            )
            (path,) = made.json["files"]
            reading = float(measured(sys.executable, "-c", READ, path).output)
            run = measured(*LSOPT, "solve", path, "--time-limit", limit, "--json")
            report, whole, memory = run.json, run.seconds, run.gigabytes
            seconds = (f"{value:.2f} s" for value in (reading, report["seconds"], whole))
            cut = report["objective"] / (5 * nodes)
            row(f"{nodes:,}", f"{5 * nodes:,}", *seconds, f"{memory:.2f} GB", f"{cut:.2%}")
            failed |= memory >= 1 or abs(report["seconds"] / limit - 1) > 0.1
    print(f"\nA header of four billion nodes was refused in {refusal:.2f} s.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
