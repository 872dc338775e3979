"""Where an experiment's training, validation and test instances come from."""

import functools
from dataclasses import dataclass

import numpy as np

from lsopt.catalog.specs import Specs, problems_of
from lsopt.data.file_problems import require_effect
from lsopt.data.fingerprints import of_terms
from lsopt.data.instances import Instances, Split, from_files, generated
from lsopt.files import PathLike
from lsopt.interfaces.format import Format
from lsopt.interfaces.problem import Problem

SPLITS: tuple[Split, ...] = ("train", "validation", "test")


@dataclass(frozen=True)
class DataRequest:
    """The instances that a user asks for: a problem that generates them, or a path for a split."""

    problem: Specs | None = None
    train: PathLike | None = None
    validation: PathLike | None = None
    test: PathLike | None = None
    format: str | Format | None = None
    train_instances: int | None = None
    validation_instances: int | None = None
    test_instances: int | None = None

    def path(self, split: Split) -> PathLike | None:
        return getattr(self, split)

    def count(self, split: Split) -> int | None:
        return getattr(self, f"{split}_instances")


class Splits:
    """Files where a path is given, else generated. Training files with no problem named supply the rest."""

    def __init__(self, request: DataRequest) -> None:
        self.request = request
        self._sets: dict[Split, Instances] = {}
        self.from_files = request.problem is None and request.train is not None
        self.generators = [] if self.from_files else problems_of(request.problem)
        self._named = [] if request.problem is None else self.generators

    def __getitem__(self, split: Split) -> Instances:
        if split not in self._sets:
            self._sets[split] = self._make(split)
        return self._sets[split]

    def generates(self, split: Split) -> bool:
        return not self.from_files and self.request.path(split) is None

    def _make(self, split: Split) -> Instances:
        count = self.request.count(split)
        if self.generates(split):
            return generated(self.generators, split, count)
        instances = self._shares[split] if self.from_files and split in self._shares else self._read(split)
        return instances if count is None else Instances(instances.__getitem__, min(count, len(instances)))

    def _read(self, split: Split) -> Instances:
        path = self.request.path(split)
        assert path is not None
        return from_files(path, self.request.format, self._named)

    @functools.cached_property
    def _shares(self) -> dict[Split, Instances]:
        """Hold out a tenth of the training files for each split that has none, if there are enough."""
        everything = self._read("train")
        missing = [split for split in SPLITS[1:] if self.request.path(split) is None]
        takers: list[Split] = [*missing, "train"]
        # By fingerprint, so that the choice is as good as random and copies of a file stay together.
        fingerprints = of_terms(everything.fingerprints)
        unique = np.unique(fingerprints)
        if len(unique) <= len(missing):
            return dict.fromkeys(takers, everything)
        share = max(1, len(unique) // 10)
        parts = np.split(unique, [share * (i + 1) for i in range(len(missing))])
        chosen = (np.flatnonzero(np.isin(fingerprints, part)) for part in parts)
        return {
            split: Instances.of([everything[i] for i in indices])
            for split, indices in zip(takers, chosen, strict=True)
        }

    def problems(self, split: Split) -> list[Problem]:
        """The problems of a split, without generating it."""
        return self.generators if self.generates(split) else self[split].problems

    def uses_problem(self, *splits: Split) -> bool:
        """Whether the problem generates one of these splits, or builds instances from its files."""
        return any(problem in self.generators for split in splits for problem in self.problems(split))

    def check_problem_applies(self, *splits: Split) -> None:
        """Raise InputError if these splits are all files, and the problem that was named would be ignored."""
        if self._named and not any(map(self.generates, splits)):
            used = [problem for split in splits for problem in self.problems(split)]
            require_effect(self._named, used, self.request.path(splits[0]))

    def fingerprints(self, *splits: Split) -> dict[str, np.ndarray]:
        return {split: self[split].fingerprints for split in splits}
