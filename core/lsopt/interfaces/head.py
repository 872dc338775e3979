"""The interface of heads, which turn scores into a move."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from lsopt.interfaces.agent import Stateful
from lsopt.interfaces.plugin import Plugin

if TYPE_CHECKING:
    from torch import Tensor


class Head(Plugin, Stateful, ABC):
    """Picks a move from the scores."""

    kind = "head"
    relative: ClassVar[bool] = False
    """Whether adding one number to all scores changes nothing. Networks then do a little less work."""
    equivariant: ClassVar[bool] = True
    """Whether reordering the scores reorders the choices in the same way. The kit checks it."""

    @abstractmethod
    def choose(self, p: Any, s: Any, scores: Any) -> int:
        """Return a move below `p.moves`. `scores` may be overwritten."""

    def log_probabilities(self, scores: "Tensor", mask: "Tensor") -> "Tensor":
        """Optional: the distribution that `choose` draws from, [batch, move], finite on padding.

        Gradient trainers sample by softmax for a head that has none.
        """
        raise NotImplementedError

    @property
    def has_distribution(self) -> bool:
        return type(self).log_probabilities is not Head.log_probabilities
