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
from lsopt.fields import Fields
from lsopt.interfaces.format import Sense
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.slots import HostSlots

State = Mapping[str, Any]
"""Arrays to allocate, as name: (dtype, length), or name: a nested State. Each starts an episode at zero."""


@dataclass(eq=False)
class Instance:
    """One instance, in the form that kernels read. Kernels maximise its *value*.

    Example:
        Costs of 1.50 and 0.25, kept as whole cents:

        >>> Instance(2, {"cents": np.array([150, 25])}, unit=0.01, gain_scale=0.01, sense="min").nbytes
        16
    """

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
        """Identify the content, by which results are matched.

        Returns:
            A digest in hexadecimal.
        """
        digest = hashlib.sha256(f"{self.problem.identity} {self.size} {self.unit:.12g} {self.sense}".encode())
        for _, value in sorted((self.data | self.constants).items()):
            digest.update(np.ascontiguousarray(value).data)
        constant = hashlib.sha256(float(self.offset).hex().encode()).hexdigest()[:8] if self.offset else ""
        return digest.hexdigest()[:16] + constant


class Problem(Plugin, ABC):
    """Makes instances and runs episodes on them. Subclass BitProblem or ControlProblem.

    Example:
        >>> import lsopt
        >>> problem = lsopt.create(lsopt.Problem, "nk:n=12,k=2")
        >>> problem.instance(problem.generate(np.random.default_rng(0))).size
        12
    """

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
    """If not, episodes run step by step, and `host_begin` and `host_advance` do the work in plain Python."""
    at_once: ClassVar[int] = 8192
    """When episodes run step by step, about how many may be under way together."""
    slowdown: ClassVar[float] = 1.0
    """Roughly how much slower than usual a step is. First-try budgets are cut by it."""

    @abstractmethod
    def generate(self, rng: np.random.Generator) -> Any:
        """Draw a random instance, in plain Python.

        Args:
            rng: The only source of randomness.

        Returns:
            An Instance, or any model that `build` turns into one. It always goes through `build`.
        """

    def build(self, model: Any, sense: Sense | None = None) -> Instance:
        """Bring a model into the form that kernels read. By default it has to be an Instance already.

        Args:
            model: What `generate` returned, or what a format read.
            sense: Whether to maximise or minimise it. None stands for the problem's usual sense.

        Returns:
            The instance.
        """
        if not isinstance(model, Instance):
            raise InputError(f"Problem {self.name} cannot build an instance from a {type(model).__name__}.")
        return model

    def instance(self, model: Any, sense: Sense | None = None) -> Instance:
        """`build`, as lsopt calls it.

        Args:
            model: As for `build`.
            sense: As for `build`.

        Returns:
            The instance, with this plugin as its `problem`.
        """
        built = self.build(model, sense)
        built.problem = self
        return built

    @property
    def identity(self) -> str:
        """What, beside an instance's data, decides its scores."""
        return self.name

    def state(self, instance: Instance) -> State:
        """Declare the arrays that this plugin keeps in `p` during an episode. They start at zero.

        Args:
            instance: An instance that this problem built.

        Returns:
            `{name: (dtype, length)}`
        """
        return {}

    @abstractmethod
    def episode_state(self, instance: Instance) -> State:
        """For a new kind of problem: declare all the arrays of `p` that change.

        Args:
            instance: An instance that this problem built.

        Returns:
            `state`, with the arrays that all problems of the kind have, `value` and `score` among them.
        """

    @abstractmethod
    def moves(self, instance: Instance) -> int:
        """Count the moves.

        Args:
            instance: An instance that this problem built.

        Returns:
            How many there are to choose from.
        """

    @abstractmethod
    def steps(self, instance: Instance) -> int:
        """Choose the length of an episode for which the user sets no budget.

        Args:
            instance: An instance that this problem built.

        Returns:
            The number of steps.
        """

    def return_scale(self, instance: Instance) -> float:
        """Scale values to *returns*, which trainers maximise, so that no instance outweighs another.

        Args:
            instance: An instance that this problem built.

        Returns:
            The factor that takes an episode's `p.score[0]` to its return.
        """
        return instance.unit

    @abstractmethod
    def begin(self, p: Fields) -> None:
        """Compiled, for a new kind of problem: start an episode.

        Args:
            p: The episode.
        """

    @abstractmethod
    def advance(self, p: Fields, move: int) -> None:
        """Compiled, for a new kind of problem: make a move.

        Args:
            p: The episode, whose `value`, `score` and `done` it keeps current.
            move: The move.
        """

    def host_begin(self, slots: HostSlots, rows: np.ndarray) -> None:
        """If not `compiled`: fill the state of some episodes in plain Python, after `begin`.

        Args:
            slots: The episodes under way.
            rows: The slots of those that begin.
        """
        raise NotImplementedError

    def host_advance(self, slots: HostSlots, rows: np.ndarray) -> None:
        """If not `compiled`: update the state of some episodes in plain Python, after `advance`.

        Args:
            slots: The episodes under way.
            rows: The slots of those that made a move, which is in `p.last_move[0]`.
        """
        raise NotImplementedError


class ControlProblem(Problem):
    """A task with a vector of observations, discrete actions, and the sum of rewards as its score.

    Example:
        >>> import lsopt
        >>> class Guess(lsopt.ControlProblem):
        ...     name = "guess"
        ...
        ...     def generate(self, rng):
        ...         return lsopt.Instance(1, {"answer": rng.integers(2)})
        ...
        ...     def moves(self, instance):
        ...         return 2
        ...
        ...     def steps(self, instance):
        ...         return 1
        ...
        ...     def reset(self, p):
        ...         p.observation[0] = p.answer
        ...
        ...     def step(self, p, move):
        ...         return 1.0 if move == p.answer else 0.0
    """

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
    def reset(self, p: Fields) -> None:
        """Compiled: start an episode.

        Args:
            p: The episode, whose `observation` it fills.
        """

    @abstractmethod
    def step(self, p: Fields, move: int) -> float:
        """Compiled: act.

        Args:
            p: The episode. It fills `p.observation`, and sets `p.done[0] = 1` in a terminal state.
            move: The action.

        Returns:
            The reward.
        """

    def begin(self, p: Fields) -> None:
        self.reset(p)

    def advance(self, p: Fields, move: int) -> None:
        p.value[0] = self.step(p, move)
        p.score[0] += p.value[0]
