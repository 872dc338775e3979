"""The interfaces of problems: over bits, and control tasks.

Methods whose first argument after `self` is `p` are compiled. `p` is a named tuple of the instance's
`data`, the arrays of `state`, and the fields that every episode has.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from lsopt.errors import InputError
from lsopt.interfaces.format import Sense
from lsopt.interfaces.plugin import Plugin

State = Mapping[str, Any]
"""Arrays to allocate, as name: (dtype, length), or name: a nested State. Each starts an episode at zero."""


@dataclass(eq=False)
class Instance:
    """One instance, in the form that kernels read. Kernels maximise its *value*."""

    size: int
    """The number of bits, or of entries in an observation."""
    data: dict[str, Any]
    """Numbers and 1-D arrays, which kernels see as fields of `p`."""
    gain_type: type = np.int64
    """The type of `p.gains`. With integers, the running value never drifts."""
    unit: float = 1.0
    offset: float = 0.0
    """score = value * unit + offset. The score is the objective, negated if that is minimised."""
    gain_scale: float = 1.0
    """A gain times this is of the order of 1: what networks see."""
    sense: Sense = "max"
    model: Any = None
    """Whatever `objective` needs beyond `data`."""
    constants: dict[str, int] = field(default_factory=dict)
    """Fields of `p` that are compiled in, such as the length of an inner loop. Each value compiles anew."""
    problem: Any = field(default=None, repr=False)
    """The plugin that runs this instance. lsopt sets it."""
    name: str = ""
    """For an instance that was read, its file, and its number if the file holds several. lsopt sets it."""

    @property
    def nbytes(self) -> int:
        return sum(np.asarray(value).nbytes for value in self.data.values())

    def fingerprint(self) -> str:
        """A digest of the content, by which results are matched."""
        digest = hashlib.sha256(f"{self.problem.identity} {self.size} {self.unit:.12g} {self.sense}".encode())
        for _, value in sorted((self.data | self.constants).items()):
            digest.update(np.ascontiguousarray(value).data)
        constant = hashlib.sha256(float(self.offset).hex().encode()).hexdigest()[:8] if self.offset else ""
        return digest.hexdigest()[:16] + constant


class Problem(Plugin, ABC):
    """Makes instances and runs episodes on them. Subclass BitProblem or ControlProblem."""

    kind = "problem"
    provides: ClassVar[frozenset[str]] = frozenset()
    """What encoders, networks and searches may rely on: see `Plugin.requires`."""
    restarts: ClassVar[int] = 10
    """The default number of test episodes per instance."""
    format: ClassVar[str | None] = None
    """The format in which `lsopt generate` writes what `generate` returns."""
    generator_options: ClassVar[tuple[str, ...]] = ()
    """The options that only `generate` reads. Beside files, where they could do nothing, they are refused."""
    compiled: ClassVar[bool] = True
    slowdown: ClassVar[float] = 1.0
    """Roughly how much slower than usual a step is. First-try budgets are cut by it."""

    @abstractmethod
    def generate(self, rng: np.random.Generator) -> Any:
        """Draw a random Instance, or a model that `build` turns into one."""

    def build(self, model: Any, sense: Sense | None = None) -> Instance:
        """Turn what `generate` or a format gave into an Instance. `sense` overrides the usual one."""
        if not isinstance(model, Instance):
            raise InputError(f"Problem {self.name} cannot build an instance from a {type(model).__name__}.")
        return model

    def instance(self, model: Any, sense: Sense | None = None) -> Instance:
        """`build`, tied to this plugin."""
        built = self.build(model, sense)
        built.problem = self
        return built

    @property
    def identity(self) -> str:
        """What, beside an instance's data, decides its scores."""
        return self.name

    def state(self, instance: Instance) -> State:
        """The arrays that this plugin keeps during an episode."""
        return {}

    @abstractmethod
    def episode_state(self, instance: Instance) -> State:
        """`state`, with the arrays that all problems of its kind have, `value` and `score` among them."""

    @abstractmethod
    def moves(self, instance: Instance) -> int:
        """The number of moves to choose from."""

    @abstractmethod
    def steps(self, instance: Instance) -> int:
        """The default length of an episode."""

    def return_scale(self, instance: Instance) -> float:
        """A value times this is a *return*: what trainers maximise, alike in scale on all instances."""
        return instance.unit

    @abstractmethod
    def begin(self, p: Any) -> None:
        """Start an episode."""

    @abstractmethod
    def advance(self, p: Any, move: int) -> None:
        """Make a move, and keep `p.value[0]`, `p.score[0]` and `p.done[0]` current."""


class ControlProblem(Problem):
    """A task with a vector of observations, discrete actions, and the sum of rewards as its score."""

    provides = frozenset({"observation"})
    restarts = 1

    def episode_state(self, instance: Instance) -> State:
        return {
            "observation": (np.float32, instance.size),
            "value": (np.float64, 1),
            "score": (np.float64, 1),
            **self.state(instance),
        }

    @abstractmethod
    def reset(self, p: Any) -> None:
        """Fill `p.observation`."""

    @abstractmethod
    def step(self, p: Any, move: int) -> float:
        """Act, fill `p.observation` and return the reward. Set `p.done[0] = 1` on a terminal state."""

    def begin(self, p: Any) -> None:
        self.reset(p)

    def advance(self, p: Any, move: int) -> None:
        p.value[0] = self.step(p, move)
        p.score[0] += p.value[0]
