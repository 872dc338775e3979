"""The interface of networks, which score moves from their features."""

import copy
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from lsopt.interfaces.agent import Shape
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.problem import State

if TYPE_CHECKING:
    from torch import Tensor


class Network(Plugin, ABC):
    """Scores moves from their features and a flat parameter vector.

    Example:
        >>> import lsopt
        >>> class First(lsopt.Network):
        ...     name = "first"
        ...
        ...     def initial(self, rng):
        ...         return rng.normal(size=1)
        ...
        ...     def forward(self, w, s, x, scores, n, stride):
        ...         for i in range(n):
        ...             scores[i] = w[0] * x[i]
        ...
        ...     def torch_forward(self, w, features, mask):
        ...         return w[0] * features[:, 0]
    """

    kind = "network"
    requires = frozenset({"bits"})
    compiled: ClassVar[bool] = True
    per_move = True
    """Whether it scores each move from that move's features, so that it takes instances of any size."""
    equivariant: ClassVar[bool] = True
    """Whether reordering the moves reorders the scores in the same way. The kit checks it."""
    inputs: int
    """The number of features. Like `shape`, it is set before `setup`."""
    shape: Shape
    relative: bool
    """Whether the head sees only differences of scores, so that a term common to all may be left out."""

    def bind(self, inputs: int, shape: Shape, relative: bool = False) -> Self:
        """Fit this network into a policy. lsopt calls it, and it calls `setup`.

        Args:
            inputs: The number of features.
            shape: The largest sizes among the instances.
            relative: Whether the head sees only differences of scores.

        Returns:
            A copy that has these three as attributes.
        """
        bound = copy.copy(self)
        bound.inputs, bound.shape, bound.relative = inputs, shape, relative
        bound.setup()
        return bound

    def setup(self) -> None:
        """Derive constants from `inputs` and the options. Reading `shape` ties the network to one size."""

    @abstractmethod
    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Draw starting parameters.

        Args:
            rng: The only source of randomness.

        Returns:
            A vector. Its length is the number of parameters.
        """

    def state(self, shape: Shape) -> State:
        """Declare the scratch arrays of `s`.

        Args:
            shape: The largest sizes that they have to serve.

        Returns:
            `{name: (dtype, length)}`
        """
        return {}

    @abstractmethod
    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        """Compiled: score all moves.

        Args:
            w: The parameters, as float32.
            s: This plugin's own arrays, as `state` declares them.
            x: Feature f of move i is `x[f * stride + i]`.
            scores: To be filled, with one number for each move.
            n: The number of bits, or of entries in an observation.
            stride: The distance between two features in `x`.
        """

    def backward(self, w: Any, s: Any, x: Any, slopes: Any, gradient: Any, n: int, stride: int) -> None:
        """Compiled and optional: after `forward`, add the gradient of sum(slopes * scores).

        Without this method, and on a GPU, gradient trainers differentiate `torch_forward`.

        Args:
            w: The parameters, as float32.
            s: The arrays as `forward` left them.
            x: Feature f of move i is `x[f * stride + i]`.
            slopes: The slope of the loss in each score.
            gradient: Parameter j owns the 16 entries from 16 j on, which are summed later.
            n: As for `forward`.
            stride: As for `forward`.
        """
        raise NotImplementedError

    def in_lockstep(self) -> Any:
        """Optional: the form of this network that serves sixteen episodes at once, one in each lane.

        On the CPU, large batches on small instances then run faster. It must round exactly as `forward` does.

        Returns:
            An object with `state` and `forward` like these. In its `w`, `x` and `scores`, what would be
            entry k is the vector at 16 k.
        """
        raise NotImplementedError

    def defines(self, method: str) -> bool:
        """Tell whether an optional method fits this network.

        Args:
            method: "backward" or "in_lockstep".

        Returns:
            False if it is missing, or inherited from a class whose `forward` has been replaced.
        """
        owner = next(kind for kind in type(self).__mro__ if method in vars(kind))
        return owner is not Network and type(self).forward is getattr(owner, "forward", type(self).forward)

    @abstractmethod
    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        """`forward` in torch, for a batch.

        Args:
            w: The parameters.
            features: [batch, feature, move]
            mask: [batch, move], false on padding.

        Returns:
            Scores [batch, move].
        """
