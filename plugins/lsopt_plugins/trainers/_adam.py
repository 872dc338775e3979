"""Adam (Kingma and Ba 2015) on one flat tensor, with state that a checkpoint can hold.

`torch.optim.Adam` gives the same steps, but its import and its overhead per step exceed a small update.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

_FIRST, _SECOND, _EPSILON = 0.9, 0.999, 1e-8


class Adam:
    def __init__(self, params: np.ndarray, state: dict[str, Any], rate: float, device: str) -> None:
        self.params, self.rate = torch.tensor(params, device=device), rate
        self.forget()
        if state:
            self._steps = state["steps"]
            self._mean, self._square = (torch.tensor(state[key], device=device) for key in ("mean", "square"))

    def forget(self) -> None:
        """Start afresh from the current parameters."""
        self._steps, self._mean, self._square = (
            0,
            torch.zeros_like(self.params),
            torch.zeros_like(self.params),
        )

    def ascend(self, gradient: Tensor) -> None:
        self._steps += 1
        self._mean.lerp_(gradient, 1 - _FIRST)
        self._square.lerp_(gradient * gradient, 1 - _SECOND)
        spread = (self._square / (1 - _SECOND**self._steps)).sqrt_().add_(_EPSILON)
        self.params.addcdiv_(self._mean, spread, value=self.rate / (1 - _FIRST**self._steps))

    def numbers(self) -> tuple[np.ndarray, dict[str, Any]]:
        """The parameters and the state, as NumPy arrays."""
        params, mean, square = (tensor.cpu().numpy() for tensor in (self.params, self._mean, self._square))
        return params, {"steps": self._steps, "mean": mean, "square": square}
