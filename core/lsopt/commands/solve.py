"""`lsopt.solve`: the best solution of one instance."""

import contextlib
import json
import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec
from lsopt.data.instances import Instances
from lsopt.data.sources import Source
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim, write_file
from lsopt.interfaces.format import Format, Sense
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.signals import Interrupted, StopSignal
from lsopt.solving.incumbent import Incumbent
from lsopt.solving.rounds import Rounds
from lsopt.solving.schedule import spend_budget
from lsopt.solving.solution import Exact, Solution
from lsopt.solving.solvers import Solver, default_solvers


def solve(
    instance: Any,
    method: Any = None,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
    problem: Spec | None = None,
    time_limit: float | None = None,
    steps: int | str | None = None,
    work: float | None = None,
    target: Exact | str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
    improved: Callable[[Solution], None] | None = None,
) -> Solution:
    """Search a file, a QUBO matrix or a list of edges to cut. The arguments are those of `lsopt solve`.

    `improved` is given better solutions as they come, the last one included. Ctrl-C raises Interrupted,
    whose `result` is the best solution, after `out` has been written.
    """
    seed = checked(seed=seed).get("seed", 0)
    budget = Budget(steps, seconds=time_limit, work=work)
    goal, opened = _target(target), open_device(device, threads)
    if (
        out is not None
        and isinstance(instance, str | os.PathLike)
        and Path(out).resolve() == Path(instance).resolve()
    ):
        raise InputError(f"{out} is the instance itself. Choose another --out.")
    trained = None if method is None else Trained.find(method)
    with contextlib.nullcontext() if out is None else claim(Path(out), force):
        progress(Progress("Reading"))
        source = Source.open(instance, format, index, sense, problem)
        progress(Progress(note=source.description))
        if budget == Budget():
            budget = Budget(seconds=min(10.0, max(0.2, source.instance.size / 100)))
        instances = Instances.of([source.instance])
        solvers = [Solver.of(trained, instances, method)] if trained else default_solvers(instances)
        exact = None if trained else source.instance.problem.exact_solver(source.instance)
        progress(Progress("Compiling"))
        with StopSignal() as signal:
            incumbent = Incumbent(source.instance, opened, budget.seconds, goal, signal, improved)
            rounds = Rounds(instances, budget, seed, opened, incumbent)
            spend_budget(rounds, solvers, exact, None)
            facts: dict[str, Any] = {"seconds": incumbent.seconds, "steps": rounds.steps, "seed": seed}
            facts |= {"stopped": incumbent.stopped, "method": _credits(rounds.used)}
            solution = incumbent.best().described(source, **facts)
            if out is not None:
                write_file(Path(out), json.dumps(solution.to_dict(), indent=2).encode() + b"\n")
            incumbent.announce()
    if signal.number:
        raise Interrupted(solution, signal.number)
    return solution


def _credits(shares: dict[str, float]) -> str:
    """The solvers that ran, with their shares of the budget if there were several."""
    if len(shares) == 1:
        return next(iter(shares))
    total = sum(shares.values())
    return ", ".join(
        f"{name} {shares[name] / total:.0%}" for name in sorted(shares, key=lambda n: -shares[n])
    )


def _target(target: Exact | str | None) -> Exact | None:
    """A whole number stays exact. Any other is compared as a float, as objectives are printed."""
    if target is None or isinstance(target, Fraction):
        return target
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if np.isfinite(float(target)):
            with contextlib.suppress(ValueError):
                return int(str(target))
            return float(target)
    raise InputError(f"The target must be a finite number, not {target!r}.")
