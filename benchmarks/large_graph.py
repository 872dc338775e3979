"""Run `lsopt solve` on random graphs of up to a million nodes and five million edges.

Prints a Markdown table. The exit code is 1 if a run takes 2 GB or misses its time limit by a tenth.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LSOPT = [sys.executable, "-m", "lsopt_cli"]
READ = """
import lsopt, sys, time
lsopt.installed()
began = time.perf_counter()
lsopt.read_file(sys.argv[1])
print(time.perf_counter() - began)
"""


def measured(*command: object) -> tuple[str, float, float]:
    """A command's output, seconds and peak memory in GB."""
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdout
        output = child.stdout.read().decode()
        usage = os.wait4(child.pid, 0)[2]
    return output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", nargs="+", type=int, default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--time-limit", type=float, default=5.0)
    arguments = parser.parse_args()
    limit, failed = arguments.time_limit, False
    print(f"| Nodes | Edges | Reading | Search of {limit:g} s | Whole command | Peak memory | Edges cut |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.txt"
        path.write_text("2 1\n1 2 1\n")
        measured(*LSOPT, "solve", path)  # compile
        path.write_text("4000000000 1\n1 2 1\n")
        solved, refusal, _ = measured(*LSOPT, "solve", path)
        for nodes in arguments.nodes:
            spec = f"maxcut:n={nodes},degree=10"
            made = measured(
                *LSOPT, "generate", "--problem", spec, "--count", 1, "--out", folder, "--force", "--json"
            )
            (path,) = json.loads(made[0])["files"]
            reading = float(measured(sys.executable, "-c", READ, path)[0])
            output, whole, memory = measured(*LSOPT, "solve", path, "--time-limit", limit, "--json")
            report = json.loads(output)
            seconds = " | ".join(f"{value:.2f} s" for value in (reading, report["seconds"], whole))
            cut = report["objective"] / (5 * nodes)
            print(f"| {nodes:,} | {5 * nodes:,} | {seconds} | {memory:.2f} GB | {cut:.2%} |", flush=True)
            failed |= memory >= 2 or abs(report["seconds"] / limit - 1) > 0.1
    print(f"\nA header of four billion nodes was {'NOT ' if solved else ''}refused, in {refusal:.2f} s.")
    return failed or bool(solved)


if __name__ == "__main__":
    sys.exit(main())
