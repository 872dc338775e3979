"""The parts that make a policy *local*: a head that sweeps the bits, and a network with a memory per bit.

A local policy scores one block of bits in a step and may flip several of them, so a step's cost does not
grow with N. A pass over all blocks is a *sweep*. Its *phase* runs from 0 to 1 over one anneal.
"""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from lsopt.fields import Fields
from lsopt.interfaces.head import Head
from lsopt.interfaces.network import Network
from lsopt.primitives import progress

if TYPE_CHECKING:
    from torch import Tensor

MAX_BLOCK = 256
"""The most bits in a block, and the distance between two features of one of them."""
NO_SWEEP = -1.0
"""What `SweepingHead.begin_sweep` returns when it takes a step for itself."""


class SweepingHead(Head):
    """Chooses which bits of each block to flip, and the phase of each sweep.

    Example:
        >>> import lsopt
        >>> class Eager(lsopt.SweepingHead):
        ...     name = "eager"
        ...     def pick(self, p, s, scores, first, count):
        ...         for k in range(count):
        ...             if scores[k] > 0:
        ...                 lsopt.queue_flip(p, first + k)
    """

    def block_size(self, p: Fields) -> int:
        """Compiled: choose how many bits a step scores.

        Args:
            p: The episode.

        Returns:
            A multiple of 16 up to MAX_BLOCK.
        """
        return 16

    def begin_sweep(self, p: Fields, s: Any) -> float:
        """Compiled: called before the first block of each sweep.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.

        Returns:
            The sweep's phase, by default the share of the budget spent. To spend the step on flips of its
            own, the head queues them and returns NO_SWEEP.
        """
        return progress(p)

    @abstractmethod
    def pick(self, p: Fields, s: Any, scores: Any, first: int, count: int) -> None:
        """Compiled: queue the flips of one block.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
            scores: `scores[k]` is that of bit `first + k`.
            first: The block's first bit.
            count: The number of its bits.
        """

    def confirms(self, p: Fields, s: Any, bit: int) -> bool:
        """Compiled: look at a queued flip again, now that those before it are made.

        Args:
            p: The episode, with the gains current.
            s: This plugin's own arrays, as `state` declares them.
            bit: The bit whose turn it is.

        Returns:
            Whether to flip it.
        """
        return True

    def for_solving(self) -> "SweepingHead":
        """Adapt to `solve`, where budgets are far longer than in training.

        Returns:
            The head that `solve` puts in this one's place. By default, itself.
        """
        return self

    def choose(self, p: Fields, s: Any, scores: Any) -> int:
        raise NotImplementedError("A local policy calls `pick`.")


class RecurrentNetwork(Network):
    """Scores a block of bits from their features and from what it remembers of each, in `state`.

    It needs a sweeping head, and a trainer that follows no gradients.

    Example:
        >>> import lsopt, numpy as np
        >>> class Weighted(lsopt.RecurrentNetwork):
        ...     name = "weighted"
        ...     def initial(self, rng):
        ...         return np.ones(self.inputs)
        ...     def forward_block(self, w, s, x, scores, first, count, stride):
        ...         for k in range(count):
        ...             scores[k] = 0
        ...             for f in range(self.inputs):
        ...                 scores[k] += w[f] * x[f * stride + k]
    """

    def begin_sweep(self, w: Any, s: Any, phase: float) -> None:
        """Compiled: work that all blocks of a sweep share, such as a schedule.

        Args:
            w: The parameters, as float32.
            s: This plugin's own arrays, as `state` declares them.
            phase: How far the anneal has come, from 0 to 1.
        """

    @abstractmethod
    def forward_block(self, w: Any, s: Any, x: Any, scores: Any, first: int, count: int, stride: int) -> None:
        """Compiled: score one block, and update what is remembered of its bits.

        Args:
            w: The parameters, as float32.
            s: This plugin's own arrays, as `state` declares them.
            x: Feature f of bit `first + k` is `x[f * stride + k]`.
            scores: To be filled: `scores[k]` for bit `first + k`.
            first: The block's first bit.
            count: The number of its bits.
            stride: The distance between two features in `x`.
        """

    def flipped(self, w: Any, s: Any, i: int) -> None:
        """Compiled: called after a bit has been flipped because of its score.

        Args:
            w: The parameters, as float32.
            s: This plugin's own arrays, as `state` declares them.
            i: The bit.
        """

    def work_per_bit(self) -> float:
        """Say what scoring counts toward a budget in work.

        Returns:
            About how many nanoseconds `forward_block` takes for each bit.
        """
        return 0.25

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        raise NotImplementedError("A local policy calls `forward_block`.")

    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        raise NotImplementedError("A recurrent network is trained without gradients.")
