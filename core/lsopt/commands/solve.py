"""`lsopt.solve` and `lsopt.score`: the best solution of one instance, and the worth of any."""

import contextlib
import dataclasses
import itertools
import json
import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import fitting
from lsopt.data.instances import Instances
from lsopt.data.sources import Source
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import evaluator_for, open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim, write_file
from lsopt.interfaces.format import Format, Sense
from lsopt.interfaces.problem import Instance
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.signals import Interrupted, StopSignal
from lsopt.solving.incumbent import Incumbent
from lsopt.solving.solution import Exact, Solution, bits_of

__all__ = ["Solution", "score", "solve"]

_SOLVE_KEY = 7 << 32
_GPU_EPISODES = 4096


def solve(
    instance: Any,
    method: Any = None,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
    time_limit: float | None = None,
    steps: int | str | None = None,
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
    budget, goal, opened = Budget(steps, seconds=time_limit), _target(target), open_device(device, threads)
    if (
        out is not None
        and isinstance(instance, str | os.PathLike)
        and Path(out).resolve() == Path(instance).resolve()
    ):
        raise InputError(f"{out} is the instance itself. Choose another --out.")
    trained = None if method is None else Trained.find(method)
    with contextlib.nullcontext() if out is None else claim(Path(out), force):
        progress(Progress("Reading"))
        source = Source.open(instance, format, index, sense)
        progress(Progress(note=source.description))
        if budget == Budget():
            budget = Budget(seconds=min(10.0, max(0.2, source.instance.size / 100)))
        chosen, params = _method(trained, source.instance)
        progress(Progress("Compiling"))
        with StopSignal() as signal:
            incumbent = Incumbent(source.instance, opened, budget.seconds, goal, signal, improved)
            taken = _search(source.instance, chosen, params, budget, seed, opened, incumbent)
            facts: dict[str, Any] = {"seconds": incumbent.seconds, "steps": taken, "seed": seed}
            facts |= {"stopped": incumbent.stopped or "steps", "method": chosen.label}
            solution = _described(incumbent.best(), source, **facts)
            if out is not None:
                write_file(Path(out), json.dumps(solution.to_dict(), indent=2).encode() + b"\n")
            incumbent.announce()
    if signal.number:
        raise Interrupted(solution, signal.number)
    return solution


def score(
    instance: Any,
    solution: Any,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
) -> Solution:
    """The exact objective of a Solution, a sequence or string of 0 and 1, or a file that holds one."""
    source = Source.open(instance, format, index, sense)
    return _described(Solution.of(source.instance, bits_of(solution, source.instance.size)), source)


def _described(solution: Solution, source: Source, **facts: Any) -> Solution:
    return dataclasses.replace(solution, format=source.format, description=source.description, **facts)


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


def _method(trained: Trained | None, instance: Instance) -> tuple[Method, np.ndarray]:
    """The method and its parameters: of a result's runs, those that validated best."""
    problems = [instance.problem]
    trained = trained or Trained(fitting(LocalSearch, None, problems, "solver"))
    method = trained.method(problems)
    if trained.search:
        return method, np.asarray(trained.search.untuned(instance), float)
    assert trained.result
    best = max(trained.result.runs, key=lambda run: max(run.validation.get("score", ()), default=-np.inf))
    return method, best.weights


def _search(
    instance: Instance,
    method: Method,
    params: np.ndarray,
    budget: Budget,
    seed: int,
    device: Device,
    incumbent: Incumbent,
) -> int:
    """Run an episode on each thread until the incumbent says stop, and return the steps taken."""
    instances = Instances.of([instance])
    method.check(instances)
    agent = method.agent(instances.shape)
    agent.check_parameters(params)
    evaluator = evaluator_for(agent, instances, device)
    count = device.workers * device.slots(_GPU_EPISODES, 64 * instance.size + instance.nbytes)
    allowed = int(budget.steps_for(instances.sizes, instances.steps)[0])
    length = allowed if isinstance(agent, LocalSearch) else int(instances.steps[0])
    taken = 0
    # A policy learnt on short episodes may circle in a long one, so it restarts on ever longer ones.
    for attempt in itertools.count():
        steps = min(length << attempt, allowed)
        seconds = budget.seconds and max(1e-6, budget.seconds - incumbent.seconds)
        episodes = Episodes.of(np.zeros(1, np.int64), count, _SOLVE_KEY, seed, attempt)
        rollouts = evaluator.run(
            params[None], episodes, Budget(steps, seconds=seconds), watch=incumbent.watch
        )
        taken += int(rollouts.steps.sum())
        allowed -= steps
        if budget.seconds and rollouts.steps.max() < steps:
            incumbent.stopped = incumbent.stopped or "time limit"
        if incumbent.stopped or not allowed:
            break
    return taken
