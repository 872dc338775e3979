"""Finds what a METHOD argument names: a result, a result file, a shipped policy or a local search."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsopt.catalog import registry
from lsopt.errors import InputError, unknown
from lsopt.interfaces.optimizer import Trainer
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.search import LocalSearch
from lsopt.interfaces.shipped_policy import ShippedPolicy
from lsopt.learning.method import Method
from lsopt.results.naming import refuse_imports
from lsopt.results.result import Result


@dataclass(frozen=True)
class Trained:
    """A search that is still to be tuned, or the result of an earlier run."""

    search: LocalSearch | None = None
    result: Result | None = None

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
            from lsopt.results import storage

            return cls(result=storage.load(method))
        return cls(result=method) if isinstance(method, Result) else cls(registry.create(LocalSearch, method))

    def method(self, problems: list[Problem]) -> Method:
        """The plugins, checked against the problems."""
        if self.result is None:
            return Method.of(problems, self.search)
        if self.result.method:
            return self.result.method
        stored = self.result.settings.method
        # The trainer has done its work, and its package need not be installed.
        if stored.network is None:
            search = stored.search or stored.optimizer
            refuse_imports({"search": search})
            return Method.of(problems, search)
        refuse_imports({"encoder": stored.encoder, "network": stored.network, "head": stored.head})
        return Method.of(problems, None, stored.encoder, stored.network, stored.head)
