"""The interface of encoders, which turn a search's state into features."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from lsopt.fields import Fields
from lsopt.interfaces.agent import Stateful
from lsopt.interfaces.plugin import Plugin


class Encoder(Plugin, Stateful, ABC):
    """Gives the features of each move. Encoders join with `+`.

    Example:
        >>> import lsopt
        >>> class Improving(lsopt.Encoder):
        ...     name, features = "improving", ("improves",)
        ...
        ...     def encode(self, p, s, i):
        ...         return (p.gains[i] > 0,)
    """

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

    def prepare(self, p: Fields, s: Any) -> None:
        """Compiled: work that all moves share. It runs before `encode`, once a step or a sweep.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
        """

    @abstractmethod
    def encode(self, p: Fields, s: Any, i: int) -> tuple:
        """Compiled: describe one move.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
            i: The move.

        Returns:
            A tuple with one number for each name in `features`.
        """
