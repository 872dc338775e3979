"""Time every plugin, reader and command: cold and warm, small and large, with peak memory.

Each row runs in a process of its own, and starts with an empty kernel cache unless --cache names one.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import lsopt
from measuring import LSOPT, header, measured, row

SIZES = (20, 50, 100, 500, 5000)
FEW = {"validation_instances": 1, "test_instances": 1, "restarts": 1, "baseline": False, "threads": 1}
SPARSE = {"qubo": "qubo:n={n},density={density}", "nk": "nk:n={n},k=4"}
WRITTEN_FROM = {"maxcut": "maxcut", "cnf": "maxsat", "wcnf": "maxsat", "puboi": "pubo"}
WRITTEN_FROM |= {"nk": "nk", "rmnk": "nk", "dimacs-graph": "maxcut"}


def sized(problem: str, n: int) -> str:
    """A spec of n bits, with a degree that does not grow."""
    return SPARSE.get(problem, problem if "{" in problem else problem + ":n={n}").format(n=n, density=8 / n)


def clocked(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - began


def step_cost(problem: str, n: int, trains: bool, **method: str) -> float:
    """Microseconds per step, with the trainer's updates if it `trains`."""
    spec, steps = sized(problem, n), min(2 * n, 1000)
    episodes = max(2, 4_000_000 // (steps * (n + 32)))
    if trains:
        budget = {"generations": 2, "batch": episodes, "train_instances": 4}
        cost = lsopt.run(spec, steps=steps, **budget, **FEW, **method).train
        return (cost.seconds - cost.validation_seconds) / cost.moves * 1e6
    budget = {"generations": 1, "batch": 1, "train_instances": 1}
    subject = method.get("search") or lsopt.run(spec, steps=1, **budget, **FEW, **method)
    result = lsopt.evaluate(subject, spec, steps=steps, test_instances=2, restarts=episodes // 2, threads=1)
    return result.runs[0].test.seconds / result.scores.size / steps * 1e6


def fixed(search: type[lsopt.LocalSearch]) -> str:
    """A search's spec with nothing left to tune."""
    problem = lsopt.create(lsopt.Problem, "maxsat:n=50")
    instance = problem.instance(problem.generate(np.random.default_rng(0)))
    pairs = zip(search.parameters, search().untuned(instance), strict=True)
    return f"{search.name}:" + ",".join(f"{name}={value:g}" for name, value in pairs)


def plugin_cases() -> Iterator[tuple[str, dict[str, Any]]]:
    of, tabu = lsopt.installed().of, {"search": "tabu:tenure=3"}
    for name in ("maxcut", "maxsat", "nk", "pubo", "qubo"):  # those whose option n is the number of bits
        yield f"problem {name}, under tabu", {"problem": name, **tabu}
    for k in (1, 8, 12):
        yield f"problem nk, K={k}, under tabu", {"problem": f"nk:n={{n}},k={k}", **tabu}
    for name, search in of(lsopt.LocalSearch).items():
        yield (
            f"search {name}",
            {"problem": "nk" if search.requires == {"bits"} else "maxsat", "search": fixed(search)},
        )
    for kind in (lsopt.Encoder, lsopt.Head, lsopt.Network):
        for name in (name for name, plugin in of(kind).items() if plugin.requires <= {"bits"}):
            yield f"{kind.kind} {name}", {"problem": "nk", kind.kind: name}
    for name in of(lsopt.Trainer):
        yield f"trainer {name}", {"problem": "nk", "optimizer": name, "trains": True}


def plugin_row(trains: bool = False, **case: str) -> list[str]:
    _, cold = clocked(step_cost, n=SIZES[0], trains=trains, **case)
    _, warm = clocked(step_cost, n=SIZES[0], trains=trains, **case)
    costs = [step_cost(n=n, trains=trains, **case) for n in SIZES]
    return [
        f"{cold:.1f} s",
        f"{warm:.2f} s",
        *(f"{cost:,.2f}" for cost in costs),
        f"{costs[-1] / costs[-2]:.1f}",
    ]


def plugins(folder: Path, environment: Callable[[], dict[str, str]]) -> None:
    header(
        "Python API, one thread", "Cold", "Warm", "µs per step: N=20", *map(str, SIZES[1:]), "Growth", "GB"
    )
    for title, case in plugin_cases():
        child = measured(sys.executable, __file__, "--case", json.dumps(case), env=environment())
        row(title, *child.json, f"{child.gigabytes:.2f}")


def batches(folder: Path, environment: Callable[[], dict[str, str]]) -> None:
    header("`lsopt.evaluate`, warm, all threads", "1 episode", "10,000", "100,000", "Growth")
    pole = lsopt.run("cartpole", optimizer="simple-es", generations=20)
    for method, problem in (("tabu:tenure=3", "nk:n=50,k=4"), ("general", "nk:n=50,k=4"), (pole, "cartpole")):
        shapes = ((1, 1), (1, 1), (100, 100), (100, 1000))
        times = [
            clocked(lsopt.evaluate, method, problem, test_instances=i, restarts=r)[1] for i, r in shapes
        ][1:]
        row(
            f"{getattr(method, 'name', method)} on {problem}",
            *(f"{t:.3f} s" for t in times),
            f"{times[2] / times[1]:.1f}",
        )


def readers(folder: Path, environment: Callable[[], dict[str, str]]) -> None:
    header("`lsopt.read_file`", "N=50", "N=10,000", "N=100,000", "Growth", "MB/s")
    for name, kind in lsopt.installed().of(lsopt.Format).items():
        if kind.write is lsopt.Format.write or name == "ising":
            continue  # nothing generates these, so inputs.py times them
        times = []
        for n in (50, 10_000, 100_000):
            spec = sized(WRITTEN_FROM.get(name, "qubo"), n)
            (path,) = lsopt.generate(spec, out=folder / f"{name}{n}", count=1, format=name)
            times.append(min(clocked(lsopt.read_file, path, name)[1] for _ in range(2)))
        rate = path.stat().st_size / times[2] / 1e6
        row(name, *(f"{t * 1e3:,.1f} ms" for t in times), f"{times[2] / times[1]:.1f}", f"{rate:.0f}")


COMMANDS = (
    "--help",
    "plugins list",
    "generate --problem maxcut:n={n} --count 1 --out {n} --force",
    "solve {n}/{file} --work 1e6 --out {n}.json --force",
    "score {n}/{file} {n}.json",
    "eval general --test {n} --restarts 2",
    "run --problem nk:n={n},k=4 --generations 2 --batch 4 {few} --record 1 --out {n}.h5 --force",
    "run --problem nk:n={n},k=4 --optimizer ppo-kl --generations 2 --batch 4 {few} --out rl.h5 --force",
    "show {n}.h5",
    "plot anytime {n}.h5 --out plot.png --force",
    "leaderboard {n}.h5",
    "bench {n}.toml --out bench{turn}",
)


def commands(folder: Path, environment: Callable[[], dict[str, str]]) -> None:
    header("Command line", "Cold, N=50", "Warm, N=50", "N=500", "N=5,000", "GB at N=5,000")
    row(
        "(Python importing numpy and numba)",
        "",
        f"{measured(sys.executable, '-c', 'import numba').seconds:.2f} s",
        "",
        "",
        "",
    )
    few = "--steps 1000 --train-instances 4 --validation-instances 2 --test-instances 2 --restarts 2"
    for command in COMMANDS:
        runs, variables = [], environment()
        for turn, n in enumerate((50, 50, 500, 5000)):
            (folder / f"{n}.toml").write_text(f'test = "{n}"\nmethods = ["annealing", "tabu"]')
            file = next((path.name for path in folder.glob(f"{n}/*")), "")
            words = command.format(n=n, file=file, few=few, turn=turn).split()
            runs.append(measured(*LSOPT, *words, cwd=folder, env=variables))
        title = " ".join(word for word in command.split() if word in (words[0], "list", "ppo-kl"))
        row(f"`{title}`", *(f"{run.seconds:.2f} s" for run in runs), f"{runs[-1].gigabytes:.2f}")


def main() -> None:
    # A child's peak memory starts at its parent's, so the tables that keep this process small come first.
    tables = {table.__name__: table for table in (plugins, commands, batches, readers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, action="append")
    parser.add_argument("--cache", help="a kernel cache to keep, with which nothing is really cold")
    parser.add_argument("--case", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        print(json.dumps(plugin_row(**json.loads(arguments.case))))
        return
    with tempfile.TemporaryDirectory() as folder:

        def environment() -> dict[str, str]:
            return os.environ | {"LSOPT_CACHE": arguments.cache or tempfile.mkdtemp(dir=folder)}

        for name in arguments.only or tables:
            tables[name](Path(folder), environment)


if __name__ == "__main__":
    main()
