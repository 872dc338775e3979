"""The sampling head."""

from typing import TYPE_CHECKING, Any

import lsopt

if TYPE_CHECKING:
    from torch import Tensor


class Softmax(lsopt.Head):
    """A move drawn from the softmax of the scores."""

    name = "softmax"
    relative = True
    temperature: float = lsopt.option(1.0, "Scores are divided by this.", minimum=1e-6, maximum=1e6)

    def choose(self, p: lsopt.Fields, s: Any, scores: Any) -> int:
        return lsopt.sample_softmax(p, scores, self.temperature)

    def softmax_temperature(self) -> float:
        return self.temperature

    def log_probabilities(self, scores: "Tensor", mask: "Tensor") -> "Tensor":
        # Each pass skipped here is one less in the backward direction too.
        scaled = scores if self.temperature == 1 else scores / self.temperature
        return (scaled if mask.all() else scaled.masked_fill(~mask, -1e30)).log_softmax(-1)
