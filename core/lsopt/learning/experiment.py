"""One experiment: train, validate and test, with checkpoints."""

import dataclasses
import time
from typing import Any

import numpy as np

from lsopt.catalog.defaults import default
from lsopt.catalog.specs import common_ground
from lsopt.data.splits import SPLITS, Splits
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.errors import InputError
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.protocol import Protocol
from lsopt.learning.training import Training, fitted_plan, training_budget, tuned
from lsopt.monitoring import Observer, Progress
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.versions import versions
from lsopt.signals import Interrupted, StopSignal

CHECKPOINT_SECONDS = 5.0
PARTS = ("optimizer", "encoder", "network", "head")
_MAY_CHANGE = (*SPLITS, "name", "record", "baseline", "baseline_parameters")


def check_same(new: Result, old: Result) -> None:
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
        method = self._method = Method.of(problems, *(given.get(part) for part in PARTS))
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
        self._baseline = default(LocalSearch, "baseline", provides) if baseline else None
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
        check_same(self.result, stored)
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
