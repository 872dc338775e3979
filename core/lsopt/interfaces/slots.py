"""What a problem that runs in plain Python sees of the episodes under way."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np


class HostSlots(Protocol):
    """A batch of episodes, each in one row, or slot, of the state arrays.

    Example:
        >>> def host_advance(self, slots, rows):
        ...     moves = slots.read("p.last_move")[rows, 0]
        ...     slots.write("p.observation", rows, [self.observe_after(move) for move in moves])
    """

    def read(self, name: str) -> np.ndarray:
        """A state array such as "p.bits", [slot, padded length]. Change it only through `write`."""

    def write(self, name: str, rows: np.ndarray, values: Any) -> None:
        """Set the first entries of some slots' array, from one row of `values` for each."""

    def resource(self, row: int, make: Callable[[], Any]) -> Any:
        """An object that a slot keeps from one episode to the next. It is closed with the evaluator."""
