"""The ε-greedy head."""

from typing import Any

import lsopt


class EpsilonGreedy(lsopt.Head):
    """The move with the highest score or, with probability ε, a random one."""

    name = "epsilon-greedy"
    api_version = 1
    relative = True
    epsilon: float = lsopt.option(0.05, "The probability of a random move.", minimum=0, maximum=1)

    def choose(self, p: lsopt.Fields, s: Any, scores: Any) -> int:
        return lsopt.below(p, p.moves) if lsopt.uniform(p) < self.epsilon else lsopt.argbest(p, scores)
