"""One experiment: train, validate and test, with checkpoints."""

import dataclasses
import time
from pathlib import Path

from lsopt.catalog.defaults import default
from lsopt.catalog.specs import provided_by_all
from lsopt.data.splits import SPLITS, Splits
from lsopt.engine import sharing
from lsopt.engine.devices import Device
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.origin import Origin, method_and_origin
from lsopt.learning.planning import plan_for
from lsopt.learning.protocol import Protocol
from lsopt.learning.request import Request
from lsopt.learning.resuming import adds_generations, check_resumable
from lsopt.learning.training import Training, tuned
from lsopt.monitoring import Observer, Progress
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.settings import DataSettings, Settings, TrainingSettings
from lsopt.results.versions import versions
from lsopt.signals import Interrupted, StopSignal

_RUNS_SIDE_BY_SIDE = 16
CHECKPOINT_SECONDS = 5.0
_CHECKPOINT_SHARE = 0.05  # of the time: a large checkpoint is written less often


class Experiment:
    """Resolves and checks everything on construction, so that bad input is refused before any training."""

    def __init__(self, request: Request, device: Device, progress: Observer) -> None:
        self._device, self._progress, self._budget = device, progress, request.budget
        splits = self.splits = Splits(request)
        problems = splits.problems("train")
        method, origin = method_and_origin(request, problems)
        self._method = method
        progress(Progress("Preparing instances"))
        self._protocol = Protocol.of(splits, request, seed=0)
        for split in SPLITS:
            method.check(splits[split])
        usual = plan_for(method, splits["train"], self._budget)
        plan = self._plan = dataclasses.replace(
            usual, generations=request.generations or usual.generations, batch=request.batch or usual.batch
        )
        start = origin.weights if origin else None
        self._training = Training(
            method, splits["train"], splits["validation"], self._budget, plan, device, start
        )
        first_seed = request.seed or 0
        self._seeds = range(first_seed, first_seed + (request.runs or 1))
        self._baseline = None if request.baseline is False else self._find_baseline()
        self._next_checkpoint = 0.0
        self.result = Result(
            self._settings(request.name or method.label, origin),
            splits.fingerprints(*SPLITS) | ({"init": origin.seen} if origin else {}),
            device.name,
            versions([*problems, *method.plugins], device),
            method=method,
            problems=splits.generators,
        )
        if note := _note_on(method):
            progress(Progress(note=note))

    def _settings(self, name: str, origin: Origin | None) -> Settings:
        plan, baseline = self._plan, self._baseline
        training = TrainingSettings(plan.generations, plan.batch, len(self._seeds), self._seeds[0])
        if origin:
            training = dataclasses.replace(training, init=origin.label, init_digest=origin.digest)
        return Settings(
            name=name,
            data=DataSettings.of(self.splits, *SPLITS),
            method=self._method.settings(),
            training=training,
            budget=self._budget,
            testing=self._protocol.settings(),
            baseline=baseline.label if baseline else None,
            baseline_parameters=",".join(baseline.parameters) if baseline else None,
        )

    def _find_baseline(self) -> LocalSearch | None:
        """The search to set the method beside, unless the method is that search."""
        provides = provided_by_all(self.splits.problems("train") + self.splits.problems("test"))
        search = default(LocalSearch, "baseline", provides)
        return search if search and search.spec != self._method.optimizer.spec else None

    def run(self, path: Path | None, resume: bool, extend: bool = False) -> Result:
        """Train and test, with checkpoints in `path`, which the caller holds.

        `resume` goes on from that file, or raises CannotResume. With `extend` it may get more generations.
        """
        self.result.path = path
        if path and resume and path.exists():
            stored = storage.load(path)
            check_resumable(self.result, stored, extend)
            self._take_up(stored)
        return self.result if self.result.status == "complete" else self._finish()

    def _take_up(self, stored: Result) -> None:
        result = self.result
        lacks_baseline = self._baseline and not stored.baseline
        if stored.status == "complete" and not lacks_baseline and not adds_generations(result, stored):
            self.result = dataclasses.replace(stored, method=result.method, problems=result.problems)
            return
        result.runs = stored.runs
        if stored.baseline and stored.settings.baseline:  # one that is already tested is never thrown away
            result.baseline = stored.baseline
            result.settings = dataclasses.replace(
                result.settings,
                baseline=stored.settings.baseline,
                baseline_parameters=stored.settings.baseline_parameters,
            )

    def _finish(self) -> Result:
        result = self.result
        with single_threaded_libraries(self._method.uses_torch), StopSignal() as stop:
            at_once = _RUNS_SIDE_BY_SIDE if self._device.shares_launches else 1
            for first in range(0, len(self._seeds), at_once):
                result.runs += map(self._training.start, self._seeds[len(result.runs) : first + at_once])
                current = result.runs[first : first + at_once]
                if any(run.generation < self._plan.generations for run in current):
                    self._train(current, first, stop)
                for run in current:
                    if run.test is None:
                        self._progress(Progress("Testing"))
                        agent = self._method.agent(self._protocol.instances.shape)
                        run.test = self._protocol.test(agent, run.weights, self._device)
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

    def _train(self, current: list[Run], first: int, stop: StopSignal) -> None:
        """Train some runs side by side, a generation at a time. `first` is the place of the first."""
        runs, total = len(self._seeds), self._plan.generations
        which = f"Run {first + 1}" if len(current) == 1 else f"Runs {first + 1} to {first + len(current)}"
        stage = "Training" if runs == 1 else f"{which} of {runs}"
        self._progress(Progress("Compiling"))
        steps = [(run, self._training.generations(run)) for run in current]
        while steps := [(run, generations) for run, generations in steps if run.generation < total]:
            for run, _ in steps:
                run.test = None
            sharing.take_turns([generations.__next__ for _, generations in steps])
            shown = min((run for run, _ in steps), key=lambda run: run.generation)
            best = max(shown.validation["score"]) if shown.validation else None
            to_do = total * (runs - first) - sum(run.generation for run in current)
            left = shown.cost.seconds / shown.generation * to_do
            self._progress(Progress(stage, shown.generation, total, best, left))
            if stop.number and shown.generation < total:
                for run, _ in steps:
                    if run.generation < total:
                        self._training.settle(run)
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
            ended = time.monotonic()
            self._next_checkpoint = ended + max(CHECKPOINT_SECONDS, (ended - began) / _CHECKPOINT_SHARE)


def _note_on(method: Method) -> str:
    """What a user may not expect of a method, if anything."""
    if search := method.local_search:
        return f"{search.name} is a local search: it uses no encoder, network or head."
    if method.optimizer.follows_gradients and method.head and not method.head.has_distribution:
        return f"Training samples by softmax; validation and test use {method.head.name}."
    return ""
