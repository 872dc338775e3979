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
    """Scores moves from their features and a flat parameter vector."""

    kind = "network"
    requires = frozenset({"bits"})
    compiled: ClassVar[bool] = True
    equivariant: ClassVar[bool] = True
    """Whether reordering the moves reorders the scores in the same way. The kit checks it."""
    inputs: int
    """The number of features. Like `shape`, it is set before `setup`."""
    shape: Shape
    relative: bool
    """Whether the head sees only differences of scores, so that a term common to all may be left out."""

    def bind(self, inputs: int, shape: Shape, relative: bool = False) -> Self:
        """A copy of this network for some number of features."""
        bound = copy.copy(self)
        bound.inputs, bound.shape, bound.relative = inputs, shape, relative
        bound.setup()
        return bound

    def setup(self) -> None:
        """Derive constants from `inputs` and the options. Reading `shape` ties the network to one size."""

    @abstractmethod
    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Draw starting parameters."""

    def state(self, shape: Shape) -> State:
        """The scratch arrays of `s`."""
        return {}

    @abstractmethod
    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        """Compiled: fill `scores`. Feature f of move i is `x[f * stride + i]`, for i below `n`."""

    def backward(self, w: Any, s: Any, x: Any, slopes: Any, gradient: Any, n: int, stride: int) -> None:
        """Compiled and optional: after `forward`, add the gradient of sum(slopes * scores).

        Parameter j owns the 16 entries of `gradient` from 16 j on, which are summed later.
        Without this method, and on a GPU, gradient trainers differentiate `torch_forward`.
        """
        raise NotImplementedError

    @abstractmethod
    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        """`forward` in torch: features [batch, feature, move] to scores [batch, move].

        `mask` [batch, move] is false on padding.
        """
