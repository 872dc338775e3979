"""The plugin under test, among defaults that complete it to a method on a problem."""

import copy
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.defaults import default, is_default
from lsopt.data.instances import Instances, generated
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.policy import Policy
from lsopt.engine.selection import open_device
from lsopt.engine.steering import Steering
from lsopt.errors import LsoptError, PluginError
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.optimizer import Optimizer
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.search import LocalSearch
from lsopt.interfaces.sweeping import RecurrentNetwork, SweepingHead
from lsopt.learning.method import Method
from lsopt.testing.probes import Blind


class NotApplicable(LsoptError):
    """A check has no meaning for this plugin, or was not asked for."""


class Advice(LsoptError):
    """The plugin is right, but could be better."""


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise PluginError(fault)


@dataclass
class Subject:
    plugin: Any
    devices: tuple[str, ...]
    timed: bool

    def __post_init__(self) -> None:
        self.pristine = copy.copy(self.plugin)
        """The plugin as it was before any check ran it."""

    def beside(self, other: Plugin) -> "Subject":
        """Another plugin of this kind in the same setting."""
        twin = Subject(other, self.devices, self.timed)
        if other.kind != "problem":
            vars(twin).update(problem=self.problem, instances=self.instances)
        return twin

    def device(self, name: str) -> Device:
        if name != "debug" and name not in self.devices:
            raise NotApplicable("Not asked for.")
        return open_device(name, 1)

    @functools.cached_property
    def problem(self) -> Problem:
        """The plugin itself, or else a problem that suits it: the default one if it does."""
        if isinstance(self.plugin, Problem):
            return self.plugin
        suited = [p for p in registry.installed().of(Problem).values() if self.plugin.requires <= p.provides]
        if not suited:
            raise NotApplicable(f"No installed problem provides {', '.join(sorted(self.plugin.requires))}.")
        return max(suited, key=lambda problem: (is_default(problem), problem.compiled))()

    @property
    def bit_problem(self) -> BitProblem:
        if not isinstance(self.problem, BitProblem):
            raise NotApplicable("It is not a problem over bits.")
        return self.problem

    @property
    def sweeps(self) -> bool:
        """Whether it works only in a local policy."""
        return isinstance(self.plugin, SweepingHead | RecurrentNetwork)

    @functools.cached_property
    def instances(self) -> Instances:
        return generated([self.problem], "train", 2)

    @functools.cached_property
    def method(self) -> Method:
        if self.plugin is self.problem:
            search = default(LocalSearch, "baseline", self.problem.provides)
            return Method.of([self.problem], search)
        argument = "optimizer" if isinstance(self.plugin, Optimizer) else self.plugin.kind
        return Method.of([self.problem], **{argument: self.plugin})

    def agent(self) -> Agent:
        return self.method.agent(self.instances.shape)

    def parameters(self, agent: Agent) -> np.ndarray:
        """One candidate, [1, parameter]."""
        if isinstance(agent, LocalSearch):
            return np.asarray(agent.untuned(self.instances[0]))[None]
        assert isinstance(agent, Policy)
        rng = np.random.default_rng(0)
        weights = np.asarray(agent.network.initial(rng), np.float64)
        return (weights + rng.normal(0, 0.1, weights.shape))[None]  # zero biases would hide faults

    def walk(self, encoder: Encoder | None, steps: int, slots: int = 2) -> Iterator[tuple[str, Steering]]:
        """Random moves on the first instances, in plain Python. Yields at the start and after each step."""
        rows, rng = np.arange(slots), np.random.default_rng(0)
        encoders = [encoder or Blind()]
        steering = Steering(encoders, self.instances, len(rows), Budget(steps), self.device("debug"))
        steering.begin(rows, Episodes.of(rows, 1, 0))
        yield "at the start", steering
        moves = rng.integers(self.instances.moves[rows])
        for step in range(1, steps + 1):
            if step % 5:  # now and then a move is made twice, and so undone
                moves = rng.integers(self.instances.moves[rows])
            steering.step(moves)
            yield f"after step {step}", steering
