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
from lsopt.interfaces.plugin import Plugin, parse_spec
from lsopt.interfaces.problem import Instance
from lsopt.interfaces.search import LocalSearch
from lsopt.interfaces.shipped_policy import ShippedPolicy
from lsopt.interfaces.sweeping import SweepingHead
from lsopt.learning.method import Method
from lsopt.learning.trained import Trained
from lsopt.solving.archive import Archiving

# Building a policy's agent takes longer than a short search, so it is kept for other models of its size.
_MOST_RECENT = 256
_recent_policies: dict[tuple, "Solver"] = {}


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
        return [_installed_solver(name, instances) for name in names]
    return [usual_solver(instances)]


def usual_solver(instances: Instances) -> Solver:
    """The default search for this kind of problem."""
    return Solver.of(Trained(fitting(LocalSearch, None, instances.problems, "solver")), instances)


def _installed_solver(name: str, instances: Instances) -> Solver:
    """Unlike a name that the user gives, it never means a file."""
    if not (isinstance(name, str) and parse_spec(name)[0] in registry.installed().of(ShippedPolicy)):
        return Solver.of(Trained(registry.create(LocalSearch, name)), instances, name)
    path = registry.create(ShippedPolicy, name).path
    key = name, path, _plugin_key(instances[0].problem), instances.shape
    if solver := _recent_policies.get(key):
        return solver
    solver = Solver.of(_shipped(path), instances, name)
    if solver.code_key:
        if len(_recent_policies) >= _MOST_RECENT:
            _recent_policies.clear()
        _recent_policies[key] = solver
    return solver


@functools.cache
def _shipped(path: Path) -> Trained:
    return Trained.find(path)


def _code_key(method: Method, instances: Instances) -> tuple | None:
    """Finding a kernel by its source takes milliseconds. The code of installed packages can go by name."""
    keys = [_plugin_key(part) for part in (*method.plugins, instances[0].problem)]
    size = None if isinstance(method.optimizer, LocalSearch) else instances.shape.size
    return (size, *keys) if all(keys) else None


def _plugin_key(plugin: Plugin) -> tuple | None:
    """The class and spec of a plugin, if they decide its code."""
    packages = registry.installed().packages.items()
    module = _top_module(type(plugin))
    installed = any(
        _top_module(other) == module and package != registry.UNPACKAGED for other, package in packages
    )
    return (type(plugin), plugin.spec) if installed and not vars(plugin).keys() - plugin.options else None


def _top_module(plugin: type) -> str:
    return plugin.__module__.partition(".")[0]
