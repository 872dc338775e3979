"""`lsopt.evaluate`: test a trained policy or a local search."""

import contextlib
import dataclasses
from pathlib import Path

import numpy as np

from lsopt.catalog.specs import Spec, Specs
from lsopt.data.splits import Splits
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim
from lsopt.interfaces.format import Format
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.protocol import Protocol
from lsopt.learning.request import Request
from lsopt.learning.trained import Trained
from lsopt.learning.training import tuned
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.settings import DataSettings, Settings
from lsopt.results.versions import versions


def evaluate(
    method: Spec | PathLike | Result,
    problem: Specs | None = None,
    *,
    test: PathLike | None = None,
    train: PathLike | None = None,
    test_instances: int | None = None,
    format: str | Format | None = None,
    restarts: int | None = None,
    steps: int | str | None = None,
    evaluations: int | None = None,
    time_limit: float | None = None,
    work: float | None = None,
    seed: int | None = None,
    record: int | None = None,
    name: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
) -> Result:
    """Test a trained policy or a local search.

    A result is tested as it was before, unless other instances or budgets are given. A search is first
    tuned under the same budget, on `train` or the problem's training instances, never on the test instances.

    Args:
        method: A result, a result file, a shipped policy's name or a local search.
        problem: Generates the instances that have no path, and gives its options to files of its kind.
        test: A file or folder of test instances.
        train: A file or folder of instances to tune a search on.
        test_instances: How many to test on: by default up to 1,000.
        format: The format of the files: by default it is detected.
        steps: The steps of an episode: a number, or a multiple of the size such as "4N". If no budget is
            given, 2N or a control task's own limit.
        evaluations: The neighbours that an episode may look at.
        time_limit: The seconds of an episode.
        work: The counted work of an episode, such as 2e7. A unit stands for about a nanosecond.
        restarts: Test starts per instance: by default 10, or on a control task 1.
        seed: Chooses the starts: by default 0, or that of the test which is repeated.
        record: Keep the first episode on so many test instances, step by step.
        name: The method's name on leaderboards.
        out: A result file to write.
        force: Overwrite `out`.
        device: "auto", "cpu", "cuda", "cuda:INDEX" or "debug".
        threads: CPU threads: by default all cores.
        progress: Called with a `Progress` now and then.

    Returns:
        A new result. That of an unfinished run has the status "interrupted".

    Example:
        >>> result = lsopt.evaluate("nk-best", "nk:n=100", test_instances=10, steps="4N")
        >>> result.test.mean > 0.7
        True
    """
    request = Request(
        problem=problem,
        train=train,
        test=test,
        format=format,
        test_instances=test_instances,
        seed=seed,
        steps=steps,
        evaluations=evaluations,
        time_limit=time_limit,
        work=work,
        restarts=restarts,
        record=record,
        name=name,
    )
    opened = open_device(device, threads)
    trained = Trained.find(method)
    with contextlib.nullcontext() if out is None else claim(Path(out), force):
        result = evaluation(trained, request, opened, progress, strict=True)
        if out is not None:
            result.path = Path(out)
            storage.save(result, out)
    return result


def evaluation(
    trained: Trained, request: Request, device: Device, progress: Observer, strict: bool = False
) -> Result:
    """Test as `evaluate` does. Only with `strict` is a problem refused that has no effect beside test files.

    In a suite, such a problem is there for the other methods to train on.
    """
    earlier = trained.result
    if earlier and request.problem is None and request.test is None:
        if earlier.settings.data.problem and earlier.problems:
            request = dataclasses.replace(request, problem=earlier.problems)
        splits = Splits(request := request.to_test_again(earlier.settings))
    else:
        splits = Splits(request)
        if earlier and strict:
            splits.check_problem_applies("test")
    method = trained.method(splits.problems("test"))
    progress(Progress("Preparing instances"))
    protocol = Protocol.of(splits, request, request.seed or 0)
    instances = protocol.instances
    method.check(instances)
    agent = method.agent(instances.shape)
    settings = Settings(
        name=request.name or (trained.result.name if trained.result else method.label),
        data=DataSettings.of(splits, "test"),
        method=method.settings(),
        budget=request.budget,
        testing=protocol.settings(),
    )
    found = versions([*instances.problems, *method.plugins], device)
    result = Result(settings, splits.fingerprints("test"), device.name, found, "complete")
    result.method, result.problems = method, splits.generators
    with single_threaded_libraries(not agent.compiled):
        if trained.result:
            _take_training(result, trained.result)
            agent.check_parameters(result.runs[0].weights)
        else:
            assert trained.search
            result.runs = [_prepared(trained.search, splits, request.budget, device, progress)]
            result.fingerprints |= splits.fingerprints("train") if result.runs[0].generation else {}
        progress(Progress("Testing"))
        for run in result.runs:
            run.test = protocol.test(agent, run.weights, device)
    return result


def _take_training(result: Result, earlier: Result) -> None:
    """Carry over what was trained and how. Testing a run that is unfinished does not finish it."""
    if not earlier.runs:
        raise InputError(f"{earlier.path or earlier.name} holds no parameters yet.")
    stored = earlier.settings
    source = stored.training.trained_on or stored.data.train or stored.data.problem_label or ""
    training = dataclasses.replace(stored.training, trained_on=source)
    result.settings = dataclasses.replace(result.settings, method=stored.method, training=training)
    result.runs = [dataclasses.replace(run, resume={}) for run in earlier.runs]
    result.fingerprints = earlier.fingerprints | result.fingerprints
    result.status = "complete" if earlier.status == "complete" else "interrupted"


def _prepared(search: LocalSearch, splits: Splits, budget: Budget, device: Device, progress: Observer) -> Run:
    """A search's parameters: as given, tuned, or without training instances its own guess."""
    grid = search.grid(splits["test"].shape.size)
    if len(grid) == 1:
        return Run(0, np.asarray(grid[0], float))
    request = splits.request
    if request.test is not None and request.problem is None and request.train is None:
        progress(Progress(note=f"{search.name} is not tuned: pass --train or --problem to tune it."))
        return Run(0, np.asarray(search.untuned(splits["test"][0]), float))
    Method(search).check(splits["train"])
    return tuned(search, splits["train"], budget, device, progress)
