"""Finds what a METHOD argument names: a result, a result file, a shipped policy or a local search."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from lsopt import registry
from lsopt.errors import InputError, unknown
from lsopt.method import Method
from lsopt.optimizer import LocalSearch, Trainer
from lsopt.plugin import Plugin, parse_spec
from lsopt.problem import Problem

if TYPE_CHECKING:
    from lsopt.results import Result


class ShippedPolicy(Plugin):
    """A result file inside a package, under a name."""

    kind = "policy"
    path: Path
    command: ClassVar[str] = ""
    """The command line that trains it again."""

    @classmethod
    def describe(cls) -> dict[str, Any]:
        return super().describe() | {"command": cls.command}


@dataclass(frozen=True)
class Trained:
    """A search that is still to be tuned, or the result of an earlier run."""

    search: LocalSearch | None = None
    result: "Result | None" = None

    @classmethod
    def find(cls, method: Any) -> "Trained":
        installed = registry.installed()
        if isinstance(method, str):
            name = parse_spec(method)[0].lower() if not os.path.isfile(method) else ""  # noqa: PTH113
            searches, shipped = installed.of(LocalSearch), installed.of(ShippedPolicy)
            if name in searches:
                return cls(registry.create(LocalSearch, method))
            if name in shipped:
                return cls.find(registry.create(ShippedPolicy, method).path)
            if name in installed.of(Trainer):
                raise InputError(f"{name} is a trainer. Train with `lsopt run`, and pass its result file.")
            if name and not (Path(method).suffix or os.sep in method):
                installed.explain_failure(name)
                raise unknown("search, policy or result file", method, [*searches, *shipped])
        if isinstance(method, str | os.PathLike):
            from lsopt import storage

            return cls(result=storage.load(method))
        return cls(result=method) if hasattr(method, "runs") else cls(registry.create(LocalSearch, method))

    def method(self, problems: list[Problem]) -> Method:
        """The plugins, checked against the problems."""
        if self.result is None:
            return Method.of(problems, self.search)
        if self.result.method:
            return self.result.method
        settings = self.result.settings
        if "network" not in settings:
            return Method.of(problems, settings["optimizer"])
        # The trainer has done its work, and its package need not be installed.
        return Method.of(problems, None, settings["encoder"], settings["network"], settings["head"])
