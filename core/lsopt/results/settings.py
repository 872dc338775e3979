"""The settings of a result: typed in memory, and one flat table of names and values in files and JSON."""

import dataclasses
import functools
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lsopt.catalog import registry
from lsopt.catalog.specs import joined
from lsopt.data.instances import Split
from lsopt.data.splits import SPLITS, Splits
from lsopt.engine.budget import Budget
from lsopt.interfaces.plugin import Plugin


@dataclass(frozen=True)
class DataSettings:
    """Where the instances came from. A split has a path if it was read from files."""

    problem: str | None = None
    """The problems with all their options, joined by +."""
    problem_label: str | None = None
    """The same without the options that are at their default."""
    train: str | None = None
    validation: str | None = None
    test: str | None = None
    format: str | None = None
    train_instances: int | None = None
    validation_instances: int | None = None
    test_instances: int | None = None

    @classmethod
    def of(cls, splits: Splits, *used: Split) -> "DataSettings":
        """The settings of the splits that were used."""
        request = splits.request
        values: dict[str, Any] = {f"{split}_instances": len(splits[split]) for split in used}
        # The paths of the other splits decide which training files are held out.
        decisive = SPLITS if splits.from_files and request.test is None else used
        values |= {split: str(path) for split in decisive if (path := request.path(split)) is not None}
        if splits.uses_problem(*used):
            values |= {
                "problem": joined(splits.generators),
                "problem_label": joined(splits.generators, "label"),
            }
        return cls(**values, format=spec_of(request.format))

    def test_source(self, short: bool = False) -> str:
        """What the test instances are, in words. With `short`, a problem is named by its label."""
        problem = (short and self.problem_label) or self.problem
        return self.test or problem or f"held out of {self.train}"


@dataclass(frozen=True)
class MethodSettings:
    """The plugins with all their options: those of a policy, or a local search."""

    optimizer: str | None = None
    """The trainer, or a local search that tuned itself."""
    encoder: str | None = None
    network: str | None = None
    head: str | None = None
    search: str | None = None
    """The local search whose parameters the trainer tuned."""
    parameters: str | None = None
    """The names of a local search's parameters, joined by commas."""
    reads_structure: bool | None = None


@dataclass(frozen=True)
class TrainingSettings:
    """How the parameters were trained. All is None for a search that was only evaluated."""

    generations: int | None = None
    batch: int | None = None
    runs: int | None = None
    seed: int | None = None
    """That of the first run."""
    init: str | None = None
    """The result file or shipped policy that training started from."""
    init_digest: str | None = None
    """A digest of the parameters that it started from."""
    trained_on: str | None = None
    """In the evaluation of an earlier result, the problem or path that this was trained on."""


@dataclass(frozen=True)
class TestSettings:
    """How the parameters were tested, apart from the budget."""

    __test__ = False
    restarts: int | None = None
    test_seed: int | None = None
    record: int | None = None
    sense: str | None = None
    """Whether the objectives are maximised or minimised: max, min or mixed."""
    step_limits: str | None = None
    """The steps allowed on the test instances, "64" or "64 to 128", however the budget was written."""


@dataclass(frozen=True, eq=False)
class Settings(Mapping[str, Any]):
    """All that decided a result. A setting that does not apply is None.

    It is also a read-only mapping from the flat names that files and `--json` use, without the None values.

    Example:
        >>> settings = lsopt.evaluate("tabu", restarts=2, test_instances=3).settings
        >>> settings.testing.restarts, settings["restarts"], "encoder" in settings
        (2, 2, False)
    """

    name: str = ""
    """The method's name on leaderboards."""
    data: DataSettings = field(default_factory=DataSettings)
    method: MethodSettings = field(default_factory=MethodSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    budget: Budget = field(default_factory=Budget)
    """The limits of an episode, in training and in the test."""
    testing: TestSettings = field(default_factory=TestSettings)
    baseline: str | None = None
    """The search that was tuned and tested beside the method."""
    baseline_parameters: str | None = None
    cell: str | None = None
    """For the result of a suite, what its cell asked for, as JSON."""
    suite_problem: str | None = None
    """The problem's name in that suite."""
    published: float | None = None
    remark: str | None = None
    other: Mapping[str, Any] = field(default_factory=dict)
    """What a file held that this release does not know."""

    @classmethod
    def from_flat(cls, flat: Mapping[str, Any]) -> "Settings":
        """The reverse of `dict(settings)`. Raises TypeError or ValueError if a value does not fit."""
        left = dict(flat)
        return dataclasses.replace(_take(cls, left), other=left)

    def describe_budget(self) -> str:
        """The limits of an episode in words, such as "64 steps or 0.5 s"."""
        budget = self.budget
        limits = [f"{self.testing.step_limits} steps"] if budget.counts_steps else []
        limits += [f"{budget.evaluations:,} evaluations"] if budget.evaluations else []
        limits += [f"{budget.seconds:g} s"] if budget.seconds else []
        limits += [f"{budget.work:,.0f} units of work"] if budget.work else []
        return " or ".join(limits)

    @property
    def is_of_a_run(self) -> bool:
        """Whether `run` made the result. An evaluation cannot be resumed."""
        return self.data.train_instances is not None

    @functools.cached_property
    def _flat(self) -> dict[str, Any]:
        return flattened(self) | dict(self.other)

    def __getitem__(self, name: str) -> Any:
        return self._flat[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._flat)

    def __len__(self) -> int:
        return len(self._flat)

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with other values for some flat names. None removes a setting."""
        return self.from_flat(self._flat | dict(changes))

    def __ror__(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        return dict(defaults) | self._flat


def spec_of(given: Any) -> str | None:
    """The spec of a plugin that may be given as text, a class or an object."""
    if given is None or isinstance(given, str):
        return given
    return registry.create(Plugin, given).spec


_FLAT_NAMES = {"seconds": "time_limit"}


def flattened(group: Any) -> dict[str, Any]:
    """The values of some settings that are not None, by their flat names."""
    flat: dict[str, Any] = {}
    for name in _types(group.__class__):
        value = getattr(group, name)
        if dataclasses.is_dataclass(value):
            flat |= flattened(value)
        elif value is not None:
            flat[_FLAT_NAMES.get(name, name)] = value
    return flat


def _take(group: Any, flat: dict[str, Any]) -> Any:
    """Make the dataclass `group` from the entries of `flat` that belong to it, which are removed."""
    values = {}
    for name, kind in _types(group).items():
        if dataclasses.is_dataclass(kind):
            values[name] = _take(kind, flat)
        elif (value := flat.pop(_FLAT_NAMES.get(name, name), None)) is not None:
            if not (isinstance(value, kind) or (isinstance(value, int) and isinstance(0.0, kind))):
                raise TypeError(f"the setting {name} cannot be {value!r}")
            values[name] = value
    return group(**values)


@functools.cache
def _types(group: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(group)
    return {item.name: hints[item.name] for item in dataclasses.fields(group) if item.name != "other"}
