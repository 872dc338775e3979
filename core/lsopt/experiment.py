"""`lsopt.run`: train, validate and test, with checkpoints."""

import contextlib
import dataclasses
import itertools
import re
import time
from pathlib import Path
from typing import Any

import numpy as np

from lsopt import registry, storage
from lsopt.arguments import checked
from lsopt.assessment import Protocol
from lsopt.budget import Budget
from lsopt.errors import InputError
from lsopt.evaluator.devices import Device, open_device
from lsopt.files import PathLike, claim, is_claimed
from lsopt.method import Method, Spec, Specs, common_ground
from lsopt.optimizer import LocalSearch
from lsopt.results import Result, Run
from lsopt.session import (
    Interrupted,
    Observer,
    Progress,
    StopSignal,
    ignore,
    single_threaded_libraries,
    versions,
)
from lsopt.splits import SPLITS, Splits
from lsopt.training import Training, fitted_plan, training_budget, tuned

CHECKPOINT_SECONDS = 5.0
_PARTS = ("optimizer", "encoder", "network", "head")
_SETTINGS = (
    *(
        "problem",
        *_PARTS,
        "generations",
        "batch",
        "steps",
        "restarts",
        "runs",
        "seed",
        "format",
        "record",
        "name",
    ),
    *SPLITS,
    *(f"{split}_instances" for split in SPLITS),
)
_MAY_CHANGE = (*SPLITS, "name", "record", "baseline", "baseline_parameters")


def run(
    problem: Specs | None = None,
    *,
    encoder: Specs | None = None,
    network: Spec | None = None,
    head: Spec | None = None,
    optimizer: Spec | None = None,
    generations: int | None = None,
    batch: int | None = None,
    steps: int | str | None = None,
    restarts: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    train: PathLike | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    train_instances: int | None = None,
    validation_instances: int | None = None,
    test_instances: int | None = None,
    format: Spec | None = None,
    record: int | None = None,
    name: str | None = None,
    baseline: bool = True,
    out: PathLike | None = None,
    folder: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
) -> Result:
    """Train a method, keep the policy that validates best, and test it beside the tuned baseline search.

    The arguments are those of `lsopt run`. The result is written to `out`, or under a new name in `folder`,
    or with neither nowhere. On Ctrl-C or SIGTERM it is saved and `Interrupted` is raised, which holds it.
    """
    arguments = locals()
    given = checked(**{key: arguments[key] for key in _SETTINGS})
    opened = open_device(device, threads)
    with contextlib.ExitStack() as stack:
        path = None if out is None else Path(out)
        if path:
            stack.enter_context(claim(path, overwrite=force or resume))
            if resume and path.exists():
                given = storage.load(path, brief=True).settings | given
        elif resume and folder is None:
            raise InputError("Resuming needs the result file: pass `out`.")
        experiment = Experiment(given, baseline, opened, progress)
        if path is None and folder is not None:
            path = _claim_new_name(stack, Path(folder), experiment.result, resume)
        experiment.result.path = path
        if path and resume and path.exists():
            experiment.take_up(storage.load(path))
        return experiment.finish()


def _claim_new_name(stack: contextlib.ExitStack, folder: Path, result: Result, resume: bool) -> Path:
    """Claim an unused name made from the settings or, to resume, the last file with the same settings."""
    words = f"{result.settings.get('problem_label', 'files')} {result.name}"
    stem = re.sub(r"[^a-z0-9]+", "-", words.replace("=", "").lower()).strip("-")[:120]
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.h5" for number in itertools.count(1))
    if resume and folder.is_dir():
        for path in sorted(folder.glob(f"{stem}*.h5"), key=lambda path: -path.stat().st_mtime):
            with contextlib.suppress(InputError):
                _check_same(result, storage.load(path, brief=True))
                break
        else:
            return _claim_new_name(stack, folder, result, False)
    else:
        path = next(name for name in names if not name.exists() and not is_claimed(name))
    stack.enter_context(claim(path, overwrite=resume))
    return path


def _check_same(new: Result, old: Result) -> None:
    for key in sorted((new.settings.keys() | old.settings.keys()) - set(_MAY_CHANGE)):
        then, now = old.settings.get(key), new.settings.get(key)
        if then != now:
            raise InputError(f"Cannot resume {old.path}: it was run with {key} {then}, not {now}.")
    for split, fingerprints in new.fingerprints.items():
        if not np.array_equal(fingerprints, old.fingerprints.get(split, ())):
            raise InputError(f"Cannot resume {old.path}: its {split} instances were different.")


class Experiment:
    """Resolves and checks everything on construction, so that bad input is refused before any training."""

    def __init__(self, given: dict[str, Any], baseline: bool, device: Device, progress: Observer) -> None:
        self._device, self._progress = device, progress
        self._budget = budget = Budget(given.get("steps"))
        splits = self._splits = Splits(given)
        problems = splits.problems("train")
        method = self._method = Method.of(problems, *(given.get(part) for part in _PARTS))
        progress(Progress("Preparing instances"))
        for split in SPLITS:
            method.check(splits[split])
        train = splits["train"]
        plan = fitted_plan(method.optimizer.plan(problems[0]), train, training_budget(method, train, budget))
        plan = dataclasses.replace(
            plan, **{key: given[key] for key in ("generations", "batch") if key in given}
        )
        restarts = given.get("restarts", splits["test"].problems[0].restarts)
        self._protocol = Protocol(splits["test"], restarts, budget, record=given.get("record", 0))
        self._training = Training(method, train, splits["validation"], budget, plan, device)
        provides = common_ground(problems + splits["test"].problems)
        self._baseline = registry.installed().cast(LocalSearch, "baseline", provides) if baseline else None
        settings = {"name": given.get("name", method.label), **splits.settings(*SPLITS), **method.settings()}
        settings |= {"generations": plan.generations, "batch": plan.batch, **self._protocol.settings()}
        settings |= {"runs": given.get("runs", 1), "seed": given.get("seed", 0)}
        if self._baseline and self._baseline.spec == method.optimizer.spec:
            self._baseline = None
        if self._baseline:
            settings |= {
                "baseline": self._baseline.label,
                "baseline_parameters": ",".join(self._baseline.parameters),
            }
        plugins = [*problems, *method.plugins]
        self.result = Result(settings, splits.fingerprints(*SPLITS), device.name, versions(plugins))
        self.result.method, self.result.problems = method, splits.generators
        self._next_checkpoint = 0.0
        if isinstance(method.optimizer, LocalSearch):
            progress(
                Progress(
                    note=f"{method.optimizer.name} is a local search: it uses no encoder, network or head."
                )
            )
        elif method.optimizer.follows_gradients and method.head and not method.head.has_distribution:
            progress(
                Progress(note=f"Training samples by softmax; validation and test use {method.head.name}.")
            )

    def take_up(self, stored: Result) -> None:
        """Go on from a stored result of the same experiment."""
        _check_same(self.result, stored)
        self.result.runs, self.result.baseline = stored.runs, stored.baseline
        if stored.status == "complete":
            stored.method, stored.problems = self._method, self.result.problems
            self.result = stored

    def finish(self) -> Result:
        result, settings = self.result, self.result.settings
        if result.status == "complete":
            return result
        with single_threaded_libraries(self._method.uses_torch), StopSignal() as stop:
            for index in range(settings["runs"]):
                if index == len(result.runs):
                    result.runs.append(self._training.start(settings["seed"] + index))
                current = result.runs[index]
                if current.resume:
                    self._train(current, index, stop)
                if current.test is None:
                    self._progress(Progress("Testing"))
                    agent = self._method.agent(self._protocol.instances.shape)
                    current.test = self._protocol.test(agent, current.weights, self._device)
                if stop.number:
                    break
            if self._baseline and result.baseline is None:
                self._progress(Progress(f"Tuning and testing {self._baseline.name}"))
                baseline = tuned(self._baseline, self._splits["train"], self._budget, self._device)
                baseline.test = self._protocol.test(self._baseline, baseline.weights, self._device)
                result.baseline = baseline
            unfinished = len(result.runs) < settings["runs"] or result.runs[-1].resume
            result.status = "interrupted" if unfinished else "complete"
            self._save()
        if stop.number:
            raise Interrupted(result, stop.number)
        return result

    def _train(self, current: Run, index: int, stop: StopSignal) -> None:
        runs, total = self.result.settings["runs"], self.result.settings["generations"]
        stage = "Training" if runs == 1 else f"Run {index + 1} of {runs}"
        self._progress(Progress("Compiling"))
        current.test = None
        for _ in self._training.generations(current):
            best = max(current.validation["score"]) if current.validation else None
            left = current.cost.seconds / current.generation * (total * (runs - index) - current.generation)
            self._progress(Progress(stage, current.generation, total, best, left))
            if stop.number and current.generation < total:
                self._training.settle(current)
                self.result.status = "interrupted"
                break
            if self._checkpoint_due():
                self._save()
        if stop.number or runs == 1:
            self._save()

    def _checkpoint_due(self) -> bool:
        return time.monotonic() >= self._next_checkpoint

    def _save(self) -> None:
        if self.result.path:
            began = time.monotonic()
            storage.save(self.result, self.result.path)
            self._next_checkpoint = time.monotonic() + max(
                CHECKPOINT_SECONDS, 20 * (time.monotonic() - began)
            )
