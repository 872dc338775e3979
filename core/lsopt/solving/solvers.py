"""The methods that `solve` runs, each ready for one instance."""

import dataclasses
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.specs import fitting
from lsopt.data.instances import Instances
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import evaluator_for
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Instance
from lsopt.interfaces.search import LocalSearch
from lsopt.interfaces.shipped_policy import ShippedPolicy
from lsopt.interfaces.sweeping import SweepingHead
from lsopt.learning.method import Method
from lsopt.learning.trained import Trained
from lsopt.solving.archive import Archiving


@dataclass(frozen=True)
class Solver:
    """A search or a trained policy, with its parameters."""

    label: str
    agent: Agent
    params: np.ndarray
    code_key: tuple | None = None
    """What decides the code of the agent and the problem. None if it may change while this process runs."""

    @classmethod
    def of(cls, trained: Trained, instances: Instances, named: Any = None) -> "Solver":
        """Of a result's runs, take the one that validated best. `named` is how the user called it."""
        method = trained.method(instances.problems)
        if isinstance(method.head, SweepingHead):
            method = dataclasses.replace(method, head=method.head.for_solving())
        agent = method.check(instances)
        if trained.search:
            label, params = method.label, np.asarray(trained.search.untuned(instances[0]), float)
        else:
            assert trained.result
            label = Path(named).name if isinstance(named, str | os.PathLike) else trained.result.name
            params = trained.result.best_run().weights
        agent.check_parameters(params)
        return cls(label, agent, params, _code_key(method, instances))

    def evaluator(self, instances: Instances, device: Device, archived: int = 0) -> Evaluator:
        """With `archived`, its episodes note so many of their best solutions, if they are compiled."""
        archiving = bool(archived) and self.agent.compiled and instances[0].problem.compiled
        evaluator = evaluator_for(
            Archiving(self.agent, archived) if archiving else self.agent, instances, device
        )
        evaluator.code_key = self.code_key and (self.code_key, archiving)
        return evaluator


def default_solvers(instances: Instances, instance: Instance) -> list[Solver]:
    """Those that the problem names for `instance`, or else the default search, ready for `instances`."""
    if names := instance.problem.solvers(instance):
        return [Solver.of(_installed_method(name), instances, name) for name in names]
    return [usual_solver(instances)]


def usual_solver(instances: Instances) -> Solver:
    """The default search for this kind of problem."""
    return Solver.of(Trained(fitting(LocalSearch, None, instances.problems, "solver")), instances)


def _installed_method(name: str) -> Trained:
    """Unlike a name that the user gives, it never means a file."""
    if isinstance(name, str) and parse_spec(name)[0] in registry.installed().of(ShippedPolicy):
        return _shipped(registry.create(ShippedPolicy, name).path)
    return Trained(registry.create(LocalSearch, name))


@functools.cache
def _shipped(path: Path) -> Trained:
    return Trained.find(path)


def _code_key(method: Method, instances: Instances) -> tuple | None:
    """Finding a kernel by its source takes milliseconds. The code of installed packages can go by name."""
    packages = registry.installed().packages.items()
    installed = {_top_module(plugin) for plugin, package in packages if package != registry.UNPACKAGED}
    parts = [*method.plugins, instances[0].problem]
    if any(_top_module(type(part)) not in installed or vars(part).keys() - part.options for part in parts):
        return None
    size = None if isinstance(method.optimizer, LocalSearch) else instances.shape.size
    return size, *((type(part), part.spec) for part in parts)


def _top_module(plugin: type) -> str:
    return plugin.__module__.partition(".")[0]
