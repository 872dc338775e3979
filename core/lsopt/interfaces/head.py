"""The interface of heads, which turn scores into a move."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from lsopt.fields import Fields
from lsopt.interfaces.agent import Stateful
from lsopt.interfaces.plugin import Plugin

if TYPE_CHECKING:
    from torch import Tensor


class Head(Plugin, Stateful, ABC):
    """Picks a move from the scores.

    Example:
        >>> import lsopt
        >>> class Restless(lsopt.Head):
        ...     name = "restless"
        ...
        ...     def choose(self, p, s, scores):
        ...         return lsopt.below(p, p.moves) if p.step[0] % 9 == 0 else lsopt.argbest(p, scores)
    """

    kind = "head"
    relative: ClassVar[bool] = False
    """Whether adding one number to all scores changes nothing. Networks then do a little less work."""
    equivariant: ClassVar[bool] = True
    """Whether reordering the scores reorders the choices in the same way. The kit checks it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "log_probabilities" in vars(cls) and "softmax_temperature" not in vars(cls):
            cls.softmax_temperature = Head.softmax_temperature  # type: ignore[method-assign]

    @abstractmethod
    def choose(self, p: Fields, s: Any, scores: Any) -> int:
        """Compiled: pick the next move.

        Args:
            p: The episode.
            s: This plugin's own arrays, as `state` declares them.
            scores: The network's float32 for each move. They may be overwritten.

        Returns:
            A move below `p.moves`.
        """

    def log_probabilities(self, scores: "Tensor", mask: "Tensor") -> "Tensor":
        """Optional, in torch: the distribution that `choose` draws from.

        Gradient trainers sample by softmax for a head that has none.

        Args:
            scores: [batch, move]
            mask: [batch, move], false on padding.

        Returns:
            Log-probabilities [batch, move], finite also on padding.
        """
        raise NotImplementedError

    def softmax_temperature(self) -> float | None:
        """Optional: say that `log_probabilities` is a plain softmax, which gradient trainers do faster.

        Returns:
            The number by which the scores are divided, or None for any other distribution.
        """
        return None

    @property
    def has_distribution(self) -> bool:
        return type(self).log_probabilities is not Head.log_probabilities
