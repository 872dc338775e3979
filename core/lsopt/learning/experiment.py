"""One experiment: train, validate and test, with checkpoints."""

import dataclasses
import time
from pathlib import Path

from lsopt.catalog.defaults import default
from lsopt.catalog.specs import provided_by_all
from lsopt.data.fingerprints import are_same
from lsopt.data.splits import SPLITS, Splits
from lsopt.engine.devices import Device
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.errors import InputError
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.origin import method_and_origin
from lsopt.learning.planning import plan_for
from lsopt.learning.protocol import Protocol
from lsopt.learning.request import Request
from lsopt.learning.training import Training, tuned
from lsopt.monitoring import Observer, Progress
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.settings import DataSettings, Settings, TrainingSettings
from lsopt.results.versions import versions
from lsopt.signals import Interrupted, StopSignal

CHECKPOINT_SECONDS = 5.0
_MAY_CHANGE = (
    *SPLITS,
    "name",
    "init",
    "record",
    "baseline",
    "baseline_parameters",
    "cell",
    "published",
    "remark",
)


class CannotResume(InputError):
    """A result file is not that of this experiment."""


class Experiment:
    """Resolves and checks everything on construction, so that bad input is refused before any training."""

    def __init__(self, request: Request, device: Device, progress: Observer) -> None:
        self._device, self._progress = device, progress
        self._budget = budget = request.budget
        splits = self.splits = Splits(request)
        problems = splits.problems("train")
        method, origin = method_and_origin(request, problems)
        self._method = method
        progress(Progress("Preparing instances"))
        self._protocol = Protocol.of(splits, request, seed=0)
        for split in SPLITS:
            method.check(splits[split])
        train = splits["train"]
        plan = plan_for(method, train, budget)
        self._plan = dataclasses.replace(
            plan, generations=request.generations or plan.generations, batch=request.batch or plan.batch
        )
        self._training = Training(
            method,
            train,
            splits["validation"],
            budget,
            self._plan,
            device,
            origin.weights if origin else None,
        )
        first_seed = request.seed or 0
        self._seeds = range(first_seed, first_seed + (request.runs or 1))
        self._baseline = None if request.baseline is False else self._find_baseline()
        settings = Settings(
            name=request.name or method.label,
            data=DataSettings.of(splits, *SPLITS),
            method=method.settings(),
            training=TrainingSettings(
                self._plan.generations,
                self._plan.batch,
                len(self._seeds),
                first_seed,
                origin.label if origin else None,
                origin.digest if origin else None,
            ),
            budget=budget,
            testing=self._protocol.settings(),
            baseline=self._baseline.label if self._baseline else None,
            baseline_parameters=",".join(self._baseline.parameters) if self._baseline else None,
        )
        plugins = [*problems, *method.plugins]
        self.result = Result(settings, splits.fingerprints(*SPLITS), device.name, versions(plugins, device))
        self.result.method, self.result.problems = method, splits.generators
        if origin:
            self.result.fingerprints["init"] = origin.seen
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

    def _find_baseline(self) -> LocalSearch | None:
        """The search to set the method beside, unless the method is that search."""
        provides = provided_by_all(self.splits.problems("train") + self.splits.problems("test"))
        search = default(LocalSearch, "baseline", provides)
        return search if search and search.spec != self._method.optimizer.spec else None

    def check_resumable(self, stored: Result, extend: bool = False) -> None:
        """Raise CannotResume unless `stored` has the same settings and instances.

        With `extend`, it may have been planned with fewer generations.
        """
        refusal, settings = f"Cannot resume {stored.path}", self.result.settings
        for key in sorted((settings.keys() | stored.settings.keys()) - set(_MAY_CHANGE)):
            then, now = stored.settings.get(key), settings.get(key)
            if then != now and not (extend and key == "generations" and self._adds_generations(stored)):
                raise CannotResume(f"{refusal}: it was run with {key} {then}, not {now}.")
        for split, fingerprints in self.result.fingerprints.items():
            if split not in stored.fingerprints or not are_same(fingerprints, stored.fingerprints[split]):
                raise CannotResume(f"{refusal}: its {split} instances were different.")

    def _adds_generations(self, stored: Result) -> bool:
        return self._plan.generations > (stored.settings.training.generations or 0)

    def run(self, path: Path | None, resume: bool, extend: bool = False) -> Result:
        """Train and test, with checkpoints in `path`, which the caller holds. `resume` goes on from it."""
        self.result.path = path
        if path and resume and path.exists():
            stored = storage.load(path)
            self.check_resumable(stored, extend)
            self._take_up(stored)
        return self.result if self.result.status == "complete" else self._finish()

    def _take_up(self, stored: Result) -> None:
        lacks_baseline = self._baseline and not stored.baseline
        if stored.status == "complete" and not lacks_baseline and not self._adds_generations(stored):
            stored.method, stored.problems = self._method, self.result.problems
            self.result = stored
        else:
            self.result.runs = stored.runs
            same_baseline = stored.settings.baseline == self.result.settings.baseline
            self.result.baseline = stored.baseline if same_baseline else None

    def _finish(self) -> Result:
        result = self.result
        with single_threaded_libraries(self._method.uses_torch), StopSignal() as stop:
            for index, seed in enumerate(self._seeds):
                if index == len(result.runs):
                    result.runs.append(self._training.start(seed))
                current = result.runs[index]
                if current.generation < self._plan.generations:
                    self._train(current, index, stop)
                if current.test is None:
                    self._progress(Progress("Testing"))
                    agent = self._method.agent(self._protocol.instances.shape)
                    current.test = self._protocol.test(agent, current.weights, self._device)
                if stop.number:
                    break
            if self._baseline and result.baseline is None:
                baseline = tuned(
                    self._baseline, self.splits["train"], self._budget, self._device, self._progress
                )
                baseline.test = self._protocol.test(self._baseline, baseline.weights, self._device)
                result.baseline = baseline
            done = sum(run.generation for run in result.runs)
            unfinished = done < len(self._seeds) * self._plan.generations
            result.status = "interrupted" if unfinished else "complete"
            self._save()
        if stop.number:
            raise Interrupted(result, stop.number)
        return result

    def _train(self, current: Run, index: int, stop: StopSignal) -> None:
        runs, total = len(self._seeds), self._plan.generations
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
