"""Checks of trainers, and of the tuning of local searches."""

import copy
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lsopt.engine.budget import Budget
from lsopt.engine.selection import open_device
from lsopt.errors import PluginError
from lsopt.interfaces.optimizer import Plan
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.training import Training
from lsopt.results import storage
from lsopt.results.result import Result, Run
from lsopt.results.settings import Settings
from lsopt.testing.episodes import compare_speed
from lsopt.testing.randomness import require_repeatable
from lsopt.testing.subject import NotApplicable, Subject, require

_GENERATIONS = 4


def grid_fits(subject: Subject) -> str:
    search, instance = subject.plugin, subject.instances[0]
    grid, guess = np.asarray(search.grid(instance.size)), np.asarray(search.untuned(instance))
    count = len(search.parameters)
    require(
        grid.ndim == 2 and len(grid) and grid.shape[1:] == guess.shape == (count,),
        f"With {count} names in `parameters`, `grid` must have shape (candidates, {count}) and `untuned` "
        f"({count},), not {grid.shape} and {guess.shape}.",
    )
    require(np.isfinite(grid).all() and np.isfinite(guess).all(), "A parameter is NaN or infinite.")
    return f"{len(grid)} candidates to tune among." if len(grid) > 1 else "Nothing to tune."


def _training(subject: Subject, full: bool = False) -> Training:
    """Trainers hold no kernels, so theirs are always compiled. Searches are tuned in plain Python."""
    search = isinstance(subject.plugin, LocalSearch)
    method, instances = subject.method, subject.instances
    plan = Plan(_GENERATIONS, 100 if full else 1 if search else 8, validations=2, validation_starts=1)
    budget = Budget() if full else Budget(1 if search else 8)
    return Training(method, instances, instances, budget, plan, open_device("debug" if search else "cpu", 1))


def _finish(training: Training, run: Run) -> dict[str, np.ndarray]:
    proposals = [np.array(run.resume["memory"]["policy"]) for _ in training.generations(run)]
    return {"parameters": proposals[-1], "returns": np.array(run.training["return"])}


def repeats(subject: Subject) -> str:
    training = _training(subject)
    require_repeatable(lambda: _finish(training, training.start(0)), "`task.rng`")
    return f"The same seed gives the same finite parameters after {_GENERATIONS} generations."


def resumes(subject: Subject) -> str:
    """A new object goes on from a result file, as it would in a new process."""
    if type(subject.plugin).step is LocalSearch.step:
        raise NotApplicable("Its tuning is lsopt's own.")
    whole, first, second = (_training(subject.beside(copy.copy(subject.pristine))) for _ in range(3))
    expected, run = _finish(whole, whole.start(0)), first.start(0)
    for _ in itertools.islice(first.generations(run), _GENERATIONS // 2):
        pass
    fault = "Keep all that changes in `memory`, as arrays, numbers and dicts, and nothing on `self`."
    with tempfile.TemporaryDirectory() as folder:
        storage.save(Result(Settings(), {}, "cpu", {}, runs=[run]), Path(folder) / "checkpoint.h5")
        run = storage.load(Path(folder) / "checkpoint.h5").runs[0]
    try:
        resumed = _finish(second, run)
    except (AttributeError, KeyError, TypeError) as error:
        raise PluginError(f"A resumed run raises {type(error).__name__}: {error}. {fault}") from error
    same = all(np.array_equal(resumed[name], expected[name], equal_nan=True) for name in expected)
    require(same, f"A resumed run differs from an unbroken one. {fault}")
    return "A run that is saved halfway and resumed ends as an unbroken one."


def _training_rates(subject: Subject) -> Callable[[], float]:
    training = _training(subject, full=True)

    def sample() -> float:
        _finish(training, run := training.start(0))
        return run.cost.moves / run.cost.seconds

    return sample


def speed(subject: Subject) -> str:
    return compare_speed(subject, _training_rates, "training moves per second")
