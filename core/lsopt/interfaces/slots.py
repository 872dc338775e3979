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
        """Look at an array of all slots.

        Args:
            name: A state array, such as "p.bits".

        Returns:
            [slot, padded length]. Change it only through `write`.
        """

    def write(self, name: str, rows: np.ndarray, values: Any) -> None:
        """Set the first entries of an array in some slots.

        Args:
            name: A state array, such as "p.bits".
            rows: The slots.
            values: One row for each of them.
        """

    def resource(self, row: int, make: Callable[[], Any]) -> Any:
        """Keep an object in a slot from one episode to the next. It is closed with the evaluator.

        Args:
            row: The slot.
            make: Makes the object, if the slot has none yet.

        Returns:
            The slot's object.
        """
