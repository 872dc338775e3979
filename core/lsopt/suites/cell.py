"""One cell of a suite: what it computes, and whether a stored result is still that."""

import dataclasses
import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.commands.evaluate import evaluation
from lsopt.data.fingerprints import digest, of_terms
from lsopt.data.splits import SPLITS
from lsopt.engine.devices import Device
from lsopt.errors import InputError, LsoptError
from lsopt.files import visible_files
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.shipped_policy import ShippedPolicy
from lsopt.learning.experiment import Experiment
from lsopt.learning.request import Request
from lsopt.learning.resuming import CannotResume
from lsopt.learning.trained import Trained
from lsopt.monitoring import Observer
from lsopt.results.naming import DIGEST, difference, resolved
from lsopt.results.result import Result
from lsopt.text import printable, slug

_POLICIES = {"method", "init"}


def path_settings(settings: dict[str, Any]) -> list[str]:
    """The names of a cell's settings that hold a path."""
    files = [key for key in sorted(_POLICIES) if settings.get(key, "").lower().endswith(".h5")]
    return [split for split in SPLITS if split in settings] + files


class Changed(InputError):
    """A cell's file holds the result of other settings."""


def contents(path: Path) -> dict[str, bytes]:
    """A file, or the visible files under a folder, by their path from its parent."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    path = path.resolve()
    return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in visible_files(path)}


@dataclass(frozen=True)
class Cell:
    """One method on one problem with one seed."""

    problem: str
    name: str
    settings: dict[str, Any]
    """Arguments of `evaluate` if there is a `method`, else of `run`."""
    published: float | None = None
    remark: str = ""
    fingerprint: str = ""
    """The digest that the test instances must have."""

    @property
    def label(self) -> str:
        return printable(f"{self.problem} / {self.name} / seed {self.settings['seed']}")

    @property
    def file_name(self) -> str:
        return f"{slug(self.problem)}_{slug(self.name)}_seed{self.settings['seed']}.h5"

    @property
    def inputs(self) -> dict[str, Path]:
        """The files and folders that it reads, by setting."""
        return {key: Path(self.settings[key]) for key in path_settings(self.settings)}

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """The settings, with specs in full and files by their content."""
        files, shipped = self.inputs, registry.installed().of(ShippedPolicy)
        for key in self.settings.keys() & _POLICIES - files.keys():
            if parse_spec(self.settings[key])[0].lower() in shipped:
                files[key] = registry.create(ShippedPolicy, self.settings[key]).path
        digests = {key: DIGEST + _digest_of(path) for key, path in files.items()}
        return resolved(self.settings | digests)

    def check(self) -> None:
        """Raise InputError if a spec is invalid or an input is missing."""
        _ = self.identity

    def is_finished_in(self, stored: Result) -> bool:
        """Whether nothing is left to do. Raises Changed if `stored` was finished with other settings."""
        if stored.status != "complete" or stored.settings.cell is None:
            return False
        now = self.identity
        try:
            then = resolved(json.loads(stored.settings.cell))
        except InputError as error:
            raise Changed(f"Its settings are no longer valid: {error}") from None
        if then != now:
            raise Changed(f"It was run with {difference(then, now)}.")
        if not self._has_pinned_instances(stored):
            raise Changed("It was tested on other instances than those that the suite pins.")
        return True

    def stamp(self, result: Result) -> bool:
        """Write into a finished result what `bench` and leaderboards read. Returns whether it was new."""
        before = result.settings
        result.settings = dataclasses.replace(
            before,
            name=self.name,
            cell=json.dumps(self.identity, sort_keys=True),
            suite_problem=self.problem,
            published=self.published,
            remark=self.remark or None,
        )
        return result.settings != before

    def compute(self, path: Path, resume: bool, force: bool, device: Device, progress: Observer) -> Result:
        """Train or test. Checkpoints go to `path`, which the caller holds and finally writes.

        With `force`, a file that cannot be resumed is replaced.
        """
        settings: dict[str, Any] = self.settings | {"name": self.name}
        if "method" in settings:
            if resume and not force:
                raise Changed("Its file was not written by this cell.")
            method = settings.pop("method")
            result = evaluation(Trained.find(method), Request(**settings), device, progress)
            if result.status != "complete":
                raise InputError(f"{method} is unfinished. Resume it with `lsopt run --resume`.")
            self._check_instances(result)
            return result
        experiment = Experiment(Request(**settings), device, progress)
        self._check_instances(experiment.result)
        try:
            return experiment.run(path, resume)
        except CannotResume as error:
            if not force:
                raise Changed(str(error)) from None
        return experiment.run(path, resume=False)

    def _has_pinned_instances(self, result: Result) -> bool:
        fingerprints = result.fingerprints["test"]
        return self.fingerprint in ("", digest(fingerprints), digest(of_terms(fingerprints)))

    def _check_instances(self, result: Result) -> None:
        if not self._has_pinned_instances(result):
            found = digest(result.fingerprints["test"])
            raise LsoptError(
                f"The test instances have fingerprint {found}, but the suite pins {self.fingerprint}, so "
                f"scores would not be comparable. NumPy {np.__version__} may draw other random numbers."
            )


def _digest_of(path: Path) -> str:
    digests = [hashlib.sha256(content).digest() for content in contents(path).values()]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
