"""`lsopt.evaluate`: test a trained policy or a local search."""

import contextlib
import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec, Specs
from lsopt.data.splits import Splits
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.engine.selection import open_device
from lsopt.files import PathLike, claim
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.protocol import Protocol
from lsopt.learning.trained import Trained
from lsopt.learning.training import tuned
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.versions import versions

_OF_THE_METHOD = (
    *("name", "optimizer", "encoder", "network", "head", "parameters", "reads_structure"),
    *("generations", "batch", "runs", "seed", "trained_on"),
)


def evaluate(
    method: Spec | PathLike | Result,
    problem: Specs | None = None,
    *,
    test: PathLike | None = None,
    train: PathLike | None = None,
    test_instances: int | None = None,
    format: Spec | None = None,
    restarts: int | None = None,
    steps: int | str | None = None,
    evaluations: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    record: int = 0,
    name: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
) -> Result:
    """Test a result, a result file, a shipped policy or a search. The arguments are those of `lsopt eval`.

    A result is tested as it was before, unless other instances or budgets are given. A search is first
    tuned on `train` or on the problem's training instances, never on the test instances.
    """
    given = checked(problem=problem, test=test, train=train, test_instances=test_instances, format=format)
    given |= checked(restarts=restarts, seed=seed, record=record)
    budget, opened = Budget(steps, evaluations, time_limit), open_device(device, threads)
    trained = Trained.find(method)
    if trained.result and problem is None and test is None:
        earlier = trained.result.settings
        kept = ("problem", "train", "validation", "test", "test_instances", "format", "restarts")
        given = {key: earlier[key] for key in kept if key in earlier} | given
        if budget == Budget():
            budget = Budget(earlier.get("steps"), earlier.get("evaluations"), earlier.get("time_limit"))
        if "problem" in earlier and trained.result.problems:
            given["problem"] = trained.result.problems
    with contextlib.nullcontext() if out is None else claim(Path(out), force):
        result = _evaluate(trained, given, budget, opened, progress)
        result.settings["name"] = name or result.name
        if out is not None:
            result.path = Path(out)
            storage.save(result, out)
    return result


def _evaluate(
    trained: Trained, given: dict[str, Any], budget: Budget, device: Device, progress: Observer
) -> Result:
    splits = Splits(given)
    method = trained.method(splits.problems("test"))
    progress(Progress("Preparing instances"))
    instances = splits["test"]
    method.check(instances)
    restarts = given.get("restarts", instances.problems[0].restarts)
    protocol = Protocol(instances, restarts, budget, given["seed"], given["record"])
    agent = method.agent(instances.shape)
    settings = {"name": method.label, **splits.settings("test"), **method.settings(), **protocol.settings()}
    if "test" not in given and splits.from_files:
        settings |= {key: str(given[key]) for key in ("train", "validation") if key in given}
    fingerprints = splits.fingerprints("test")
    with single_threaded_libraries(not agent.compiled):
        if earlier := trained.result:
            runs = [dataclasses.replace(run, resume={}) for run in earlier.runs]
            settings["trained_on"] = earlier.settings.get("problem_label") or earlier.settings.get(
                "train", ""
            )
            settings |= {key: earlier.settings[key] for key in _OF_THE_METHOD if key in earlier.settings}
            fingerprints = earlier.fingerprints | fingerprints
            agent.check_parameters(runs[0].weights)
        else:
            assert trained.search
            may_tune = "test" not in given or bool(given.keys() & {"problem", "train"})
            runs = [_prepared(trained.search, splits, may_tune, budget, device, progress)]
            fingerprints |= splits.fingerprints("train") if runs[0].generation else {}
        progress(Progress("Testing"))
        for run in runs:
            run.test = protocol.test(agent, run.weights, device)
    found = versions([*instances.problems, *method.plugins])
    return Result(
        settings,
        fingerprints,
        device.name,
        found,
        "complete",
        runs,
        method=method,
        problems=splits.generators,
    )


def _prepared(
    search: LocalSearch, splits: Splits, may_tune: bool, budget: Budget, device: Device, progress: Observer
) -> Run:
    """A search's parameters: as given, tuned, or without training instances its own guess."""
    grid = search.grid(splits["test"].shape.size)
    if len(grid) == 1:
        return Run(0, np.asarray(grid[0], float))
    if not may_tune:
        progress(Progress(note=f"{search.name} is not tuned: pass --train or --problem to tune it."))
        return Run(0, np.asarray(search.untuned(splits["test"][0]), float))
    progress(Progress(f"Tuning {search.name}"))
    Method(search).check(splits["train"])
    return tuned(search, splits["train"], budget, device)
