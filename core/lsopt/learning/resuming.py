"""Going on from a result file: what a request takes from it, and whether it is of the same experiment."""

import contextlib
import dataclasses
from typing import Any

from lsopt.data.fingerprints import are_same
from lsopt.errors import InputError, LsoptError
from lsopt.learning.origin import Origin
from lsopt.learning.request import Request
from lsopt.results.naming import resolved
from lsopt.results.result import Result
from lsopt.results.settings import Settings, flattened


class CannotResume(InputError):
    """A result file is not that of this experiment."""


def to_resume(request: Request, checkpoint: Result) -> Request:
    """A request with all that it leaves open taken from the run that it resumes."""
    stored = checkpoint.settings
    if not stored.is_of_a_run:
        raise CannotResume(f"Cannot resume {checkpoint.path}: it holds an evaluation, not a run.")
    filled = request.filled({**stored, "baseline": stored.baseline is not None, "init": None})
    return dataclasses.replace(filled, init=Origin.kept_in(checkpoint)) if request.init is None else filled


def adds_generations(planned: Result, stored: Result) -> bool:
    return (planned.settings.training.generations or 0) > (stored.settings.training.generations or 0)


def check_resumable(planned: Result, stored: Result, extend: bool = False) -> None:
    """Raise CannotResume unless `stored` has the planned settings and instances.

    With `extend`, it may have had fewer generations.
    """
    refusal = f"Cannot resume {stored.path}"
    then, now = _decisive(stored.settings), _decisive(planned.settings)
    if extend and adds_generations(planned, stored):
        then["generations"] = now["generations"]
    for key in sorted(then.keys() | now.keys()):
        if not _agree(key, then.get(key), now.get(key)):
            raise CannotResume(f"{refusal}: it was run with {key} {then.get(key)}, not {now.get(key)}.")
    for split, fingerprints in planned.fingerprints.items():
        if split not in stored.fingerprints or not are_same(fingerprints, stored.fingerprints[split]):
            raise CannotResume(f"{refusal}: its {split} instances were different.")


def _decisive(settings: Settings) -> dict[str, Any]:
    """The settings that decide the scores. Files may move: their content is compared."""
    replace = dataclasses.replace
    groups = (
        replace(settings.data, train=None, validation=None, test=None, problem_label=None),
        replace(settings.method, reads_structure=None),
        replace(settings.training, init=None),
        settings.budget,
        replace(settings.testing, record=None),
    )
    return {key: value for group in groups for key, value in flattened(group).items()}


def _agree(key: str, then: Any, now: Any) -> bool:
    """Whether two values are equal, or are specs of which one lacks an option that was added since."""
    if then != now and isinstance(then, str) and isinstance(now, str):
        with contextlib.suppress(LsoptError):
            return resolved({key: then}) == resolved({key: now})
    return then == now
