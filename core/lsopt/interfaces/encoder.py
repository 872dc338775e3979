"""The interface of encoders, which turn a search's state into features."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from lsopt.interfaces.agent import Stateful
from lsopt.interfaces.plugin import Plugin


class Encoder(Plugin, Stateful, ABC):
    """Gives the features of each move. Encoders join with `+`."""

    kind = "encoder"
    requires = frozenset({"bits"})
    features: ClassVar[tuple[str, ...]]
    shared_features: ClassVar[tuple[str, ...]] = ()
    """The features that are the same in every encoder that lists them here, such as "gain" for `lsopt.gain`.

    Joined encoders give each of these once. All other features are kept, whatever their names.
    """
    local: ClassVar[bool] = True
    """Whether `moved` does no work on all N bits, so that a sweeping head can use it."""
    equivariant: ClassVar[bool] = True
    """Whether reordering the bits reorders the features in the same way. The kit checks it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "encode" in vars(cls) and "shared_features" not in vars(cls):
            cls.shared_features = ()  # the promise was made for another `encode`

    def prepare(self, p: Any, s: Any) -> None:
        """Called once per step before `encode`, for work that all moves share."""

    @abstractmethod
    def encode(self, p: Any, s: Any, i: int) -> tuple:
        """Return one number per name in `features`, for move `i`."""
