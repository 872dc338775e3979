"""Where an experiment's training, validation and test instances come from."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from lsopt.catalog.specs import joined, problems_of
from lsopt.data.instances import Instances, Split, from_files, generated
from lsopt.interfaces.problem import Problem

SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class Splits:
    """Files where a path is given, else generated. Training files with no problem named supply the rest."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self._sets: dict[str, Instances] = {}
        self.from_files = given.get("problem") is None and given.get("train") is not None
        self.generators = [] if self.from_files else problems_of(given.get("problem"))

    def __getitem__(self, split: Split) -> Instances:
        if split not in self._sets:
            self._sets[split] = self._make(split)
        return self._sets[split]

    def _make(self, split: Split) -> Instances:
        count = self._given.get(f"{split}_instances")
        if self.from_files and split in self._shares:
            instances = self._shares[split]
        elif self._given.get(split) is not None:
            instances = from_files(self._given[split], self._given.get("format"))
        else:
            return generated(self.generators, split, count)
        return instances if count is None else Instances(instances.__getitem__, min(count, len(instances)))

    @functools.cached_property
    def _shares(self) -> dict[str, Instances]:
        """Hold out a tenth of the training files for each split that has none, if there are enough."""
        everything = from_files(self._given["train"], self._given.get("format"))
        missing = [split for split in SPLITS[1:] if self._given.get(split) is None]
        # By fingerprint, so that the choice is as good as random and copies of a file stay together.
        unique = np.unique(everything.fingerprints)
        if len(unique) <= len(missing):
            return dict.fromkeys(["train", *missing], everything)
        share = max(1, len(unique) // 10)
        parts = np.split(unique, [share * (i + 1) for i in range(len(missing))])
        chosen = (np.flatnonzero(np.isin(everything.fingerprints, part)) for part in parts)
        return {
            split: Instances.of([everything[i] for i in indices])
            for split, indices in zip([*missing, "train"], chosen, strict=True)
        }

    def problems(self, split: Split) -> list[Problem]:
        """The problems of a split, without generating it."""
        generates = not self.from_files and self._given.get(split) is None
        return self.generators if generates else self[split].problems

    def settings(self, *splits: Split) -> dict[str, Any]:
        settings: dict[str, Any] = {f"{split}_instances": len(self[split]) for split in splits}
        paths = {split: str(self._given[split]) for split in splits if self._given.get(split) is not None}
        if self.generators and len(paths) < len(splits):
            settings |= {
                "problem": joined(self.generators),
                "problem_label": joined(self.generators, "label"),
            }
        file_format = self._given.get("format")
        return (
            settings | paths | ({"format": getattr(file_format, "spec", file_format)} if file_format else {})
        )

    def fingerprints(self, *splits: Split) -> dict[str, np.ndarray]:
        return {split: self[split].fingerprints for split in splits}
