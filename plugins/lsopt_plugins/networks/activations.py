"""Activation functions: on vectors, their slopes in terms of their outputs, and their names in torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lsopt import lanes

if TYPE_CHECKING:
    from torch import Tensor

Name = Literal["tanh", "sigmoid", "relu", "leaky-relu"]
_ZERO, _LEAK, _HALF, _ONE = map(np.float32, (0, 0.01, 0.5, 1))


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Any], Any]
    pull_back: Callable[[Any, Any], Any]
    """(output, slope at the output) to the slope at the input."""
    torch_name: str

    def torch_apply(self, x: "Tensor") -> "Tensor":
        import torch

        return getattr(torch.nn.functional, self.torch_name)(x) if self.torch_name else x


LINEAR = Activation(lambda x: x, lambda y, slope: slope, "")
BY_NAME = {
    "tanh": Activation(lanes.tanh, lambda y, slope: slope * (_ONE - y * y), "tanh"),
    "sigmoid": Activation(
        lambda x: lanes.tanh(x * _HALF) * _HALF + _HALF, lambda y, slope: slope * y * (_ONE - y), "sigmoid"
    ),
    "relu": Activation(
        lambda x: lanes.maximum(x, _ZERO), lambda y, slope: lanes.where(y > 0, slope, _ZERO), "relu"
    ),
    "leaky-relu": Activation(
        lambda x: lanes.maximum(x, x * _LEAK),
        lambda y, slope: lanes.where(y > 0, slope, slope * _LEAK),
        "leaky_relu",
    ),
}
