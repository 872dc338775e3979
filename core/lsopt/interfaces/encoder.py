"""The interface of encoders, which turn a search's state into features."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from lsopt.interfaces.agent import Stateful
from lsopt.interfaces.plugin import Plugin


class Encoder(Plugin, Stateful, ABC):
    """Gives the features of each move. Encoders join with `+`, and a feature's name appears once."""

    kind = "encoder"
    requires = frozenset({"bits"})
    features: ClassVar[tuple[str, ...]]
    equivariant: ClassVar[bool] = True
    """Whether reordering the bits reorders the features in the same way. The kit checks it."""

    def prepare(self, p: Any, s: Any) -> None:
        """Called once per step before `encode`, for work that all moves share."""

    @abstractmethod
    def encode(self, p: Any, s: Any, i: int) -> tuple:
        """Return one number per name in `features`, for move `i`."""
