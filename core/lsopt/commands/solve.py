"""`lsopt.solve`: the best solution of one instance."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec
from lsopt.data.sources import Source
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim
from lsopt.interfaces.format import Format, Sense
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.signals import Interrupted, StopSignal
from lsopt.solving.given import bits_of, target_of
from lsopt.solving.job import Job
from lsopt.solving.solution import Exact, Solution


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
    start: Any = None,
    solutions: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
    improved: Callable[[Solution], None] | None = None,
) -> Solution:
    """Find the best solution of one instance.

    Args:
        instance: A path, or a model in memory, such as a QUBO matrix or dict, a dimod model, a networkx
            graph or a list of edges to cut.
        method: A search, a shipped policy, or a result or its file. By default lsopt chooses, and
            enumerates instances of up to 20 bits.
        format: The format's name, if the input leaves a doubt.
        index: Which instance of a file that holds several, from 1.
        sense: "max" or "min", in place of the format's own.
        problem: The spec of the file's problem, to give it options.
        time_limit: Seconds for the search. With no limit at all, it is N/100, from 0.2 to 10.
        steps: A limit per thread: a number, or a multiple of the size such as "100N".
        work: A limit per thread in counted units of about a nanosecond. Like `steps`, it repeats exactly.
        target: Stop at a feasible objective this good.
        start: A solution to start from, in any form that `score` takes. The result is never worse.
        solutions: How many distinct solutions to keep. All but the best are in `others`.
        seed: Decides all random draws.
        out: Write the solution to this file, as JSON.
        force: Overwrite `out`.
        device: "auto", "cpu", "cuda", "cuda:INDEX" or "debug".
        threads: By default, all cores.
        progress: Is told the stages, and how the input was read.
        improved: Is given better solutions as they come, at most 20 a second, and always the last. It may
            be called from any thread, one call at a time.

    Returns:
        The best solution, with its objective computed again from the bits in exact arithmetic.

    Raises:
        InputError: The input or an argument is wrong.
        Interrupted: Ctrl-C or SIGTERM ended it. Its `result` is the best solution, and `out` was written.
        UnwrittenError: `out` could not be written in the end. Its `result` is the best solution.

    Example:
        >>> found = solve([(0, 1, 3), (1, 2, 1), (2, 0, 1)], solutions=3)
        >>> found.objective, [other.objective for other in found.others]
        (4, [4, 4])
    """
    numbers = {"seed": 0, "solutions": 1} | checked(seed=seed, solutions=solutions)
    budget = Budget(steps, seconds=time_limit, work=work)
    goal, opened = target_of(target), open_device(device, threads)
    if out is not None and _same_file(instance, out):
        raise InputError(f"{out} is the instance itself. Choose another --out.")
    trained = None if method is None else Trained.find(method)
    with contextlib.nullcontext() if out is None else claim(Path(out), force):
        progress(Progress("Reading"))
        source = Source.open(instance, format, index, sense, problem)
        progress(Progress(note=source.description))
        first = None if start is None else bits_of(start, source, "The start")
        progress(Progress("Compiling"))
        with StopSignal() as signal:
            job = Job(source, opened, trained, method, goal, lambda: signal.number, improved)
            solution = job.solve(budget, numbers["seed"], first, numbers["solutions"])
            if out is not None:
                solution.save(out)
            job.announce(solution)
    if signal.number:
        raise Interrupted(solution, signal.number)
    return solution


def _same_file(instance: Any, out: PathLike) -> bool:
    return isinstance(instance, str | os.PathLike) and Path(out).resolve() == Path(instance).resolve()
