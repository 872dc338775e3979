"""What the evaluator runs on a problem: a policy or a local search."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from lsopt import lanes
from lsopt.fields import Fields
from lsopt.interfaces.problem import State

LooksAt = Literal["all", "batch", "one"]


@dataclass(frozen=True)
class Shape:
    """The largest sizes among the instances of a batch.

    Args:
        size: The most bits, or entries of an observation.
        moves: The most moves to choose from.
        gain_type: The type of `p.gains`.
        lengths: The longest of each array in the instances' `data`.

    Example:
        >>> Shape(20, 20, np.int32).stride
        32
    """

    size: int
    moves: int
    gain_type: type
    lengths: Mapping[str, int] = field(default_factory=dict, compare=False)

    @property
    def value_type(self) -> type:
        """The type of `p.value`, which holds any sum of gains."""
        return np.int64 if np.issubdtype(self.gain_type, np.integer) else np.float64

    @property
    def stride(self) -> int:
        """The distance between two features of one move."""
        return lanes.padded(self.size)


class Stateful:
    """A part with arrays of its own, `s`. Methods that take `p` are compiled."""

    looks_ahead = False
    """Whether it reads `p.pairs`, which bit problems then keep current: see `BitProblem.fill_pairs`."""

    reads_link_pairs = False
    """Whether it looks ahead through `p.link_pairs`, and has no `p.pairs`: see `by_link`."""

    uses_structure = False
    """Whether it reads `p.linked`, `p.linked_start`, `p.gain_spread` or `p.has_structure`: see Structure."""

    def state(self, shape: Shape) -> State:
        """Declare the arrays of `s`. They start each episode at zero.

        Args:
            shape: The largest sizes that they have to serve.

        Returns:
            `{name: (dtype, length)}`, such as `{"age": (np.int64, shape.size)}`.
        """
        return {}

    def by_link(self) -> Any:
        """Optional, for a part that looks ahead: the form of it that runs on large sparse instances.

        There, `p.link_pairs[k]` is what flipping bit i adds to the gain of `p.linked[k]`, for each link k of
        i, and no N × N table is kept. A subclass may read `p.pairs`, so it has to define this again.

        Returns:
            A part that does the same and sets `reads_link_pairs` and `uses_structure`, or None.
        """
        return None

    def start(self, p: Fields, s: Any) -> None:
        """Compiled: called before the first step.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
        """

    def moved(self, p: Fields, s: Any, move: int) -> None:
        """Compiled: called after each move, with the gains current. `p.step[0]` still is its step.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
            move: The move that was made.
        """


Part = TypeVar("Part", bound=Stateful)


def form_by_link(part: Part) -> Part | None:
    """A form of this part that needs no `p.pairs`, if there is one."""
    if not part.looks_ahead:
        return part
    return part.by_link() if "by_link" in vars(type(part)) else None


class Agent(Stateful, ABC):
    """Chooses moves. Its candidate parameters are the float32 array `p.params`."""

    feature_count = 0
    compiled = True
    looks_at: LooksAt = "one"
    """How a step reads the gains, which decides how a fitness function is called for them.

    "one": as they are read, one at a time. It is right for any method. "batch": together, since which ones
    are read does not depend on their values. "all": every gain, before the step. The last two are faster.
    """
    fits_budget = False
    """Whether it makes good use of an episode of any length. `solve` restarts one that does not."""

    @abstractmethod
    def choose(self, p: Fields, s: Any) -> int:
        """Compiled: decide the next step.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.

        Returns:
            A move below `p.moves`; STAY for none; or QUEUED for the flips given to `queue_flip`.
        """

    def confirms(self, p: Fields, s: Any, bit: int) -> bool:
        """Compiled: look at a queued flip again, now that those before it are made.

        Args:
            p: The episode, with the gains current.
            s: This plugin's own arrays, as `state` declares them.
            bit: The bit whose turn it is.

        Returns:
            Whether to flip it. By default every queued flip is made.
        """
        return True

    def check_parameters(self, params: np.ndarray) -> None:
        """Raise InputError if stored parameters do not fit this agent.

        Args:
            params: The vector that `p.params` would hold.
        """

    def copy_features(self, p: Fields, s: Any, target: Any, index: int) -> None:
        """Compiled: record the features of the last choice, if there are any.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
            target: The features of all recorded steps, end to end.
            index: Which of those steps this is.
        """
