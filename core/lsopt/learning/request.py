"""What a user asks of a run or an evaluation, before any default is filled in."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec, Specs
from lsopt.data.splits import DataRequest
from lsopt.engine.budget import Budget
from lsopt.results.naming import refuse_imports
from lsopt.results.settings import Settings


@dataclass(frozen=True)
class Request(DataRequest):
    """The arguments of `run` and `evaluate` that decide a result. None leaves the choice to lsopt.

    The names are those of the flags, of a suite's keys and of the flat settings.
    """

    encoder: Specs | None = None
    network: Spec | None = None
    head: Spec | None = None
    optimizer: Spec | None = None
    search: Spec | None = None
    init: Any = None
    """A result, a result file, a shipped policy or a search."""
    generations: int | None = None
    batch: int | None = None
    runs: int | None = None
    seed: int | None = None
    steps: int | str | None = None
    evaluations: int | None = None
    time_limit: float | None = None
    work: float | None = None
    restarts: int | None = None
    record: int | None = None
    name: str | None = None
    baseline: bool | None = None

    def __post_init__(self) -> None:
        for name, value in checked(**vars(self)).items():
            object.__setattr__(self, name, value)
        _ = self.budget

    @property
    def budget(self) -> Budget:
        return Budget(self.steps, self.evaluations, self.time_limit, self.work)

    def to_test_again(self, stored: Settings) -> "Request":
        """This request, with the instances, starts and budget that it leaves open taken from a result."""
        kept = [item.name for item in dataclasses.fields(DataRequest)] + ["restarts"]
        if self.budget == Budget():
            kept += ["steps", "evaluations", "time_limit", "work"]
        return self.filled({name: stored.get(name) for name in kept} | {"seed": stored.testing.test_seed})

    def filled(self, values: dict[str, Any]) -> "Request":
        """This request, with a result's `values` for all that it leaves open."""
        left_open = [name for name, value in vars(self).items() if value is None]
        taken = {name: values.get(name) for name in left_open}
        refuse_imports(taken)
        return dataclasses.replace(self, **taken)
