"""The methods that `solve` runs, each ready for one instance."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.catalog.specs import fitting
from lsopt.data.instances import Instances
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.trained import Trained


@dataclass(frozen=True)
class Solver:
    """A search or a trained policy, with its parameters."""

    label: str
    agent: Agent
    params: np.ndarray

    @classmethod
    def of(cls, trained: Trained, instances: Instances, named: Any = None) -> "Solver":
        """Of a result's runs, take the one that validated best. `named` is how the user called it."""
        method = trained.method(instances.problems)
        method.check(instances)
        if trained.search:
            label, params = method.label, np.asarray(trained.search.untuned(instances[0]), float)
        else:
            assert trained.result
            label = Path(named).name if isinstance(named, str | os.PathLike) else trained.result.name
            params = trained.result.best_run().weights
        agent = method.agent(instances.shape)
        agent.check_parameters(params)
        return cls(label, agent, params)


def default_solvers(instances: Instances) -> list[Solver]:
    """Those that the problem names for this instance, or else the default search."""
    instance = instances[0]
    if names := instance.problem.solvers(instance):
        return [Solver.of(Trained.find(name), instances, name) for name in names]
    return [Solver.of(Trained(fitting(LocalSearch, None, instances.problems, "solver")), instances)]
