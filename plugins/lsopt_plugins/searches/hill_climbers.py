"""The three searches without memory."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.searches.classic import ClassicSearch, draw_unseen, shuffle_state, whole_numbers


class BestImprovement(ClassicSearch):
    """The move with the highest gain if that improves, else a random move (BHC+)."""

    name = "best-improvement"
    looks_at = "all"

    def pick(self, p: lsopt.Fields, s: Any) -> int:
        lsopt.looked(p, p.n)
        move = lsopt.argbest(p, p.gains)
        return move if p.gains[move] > 0 else lsopt.below(p, p.n)


class FirstImprovement(ClassicSearch):
    """The first improving move in a random order, else a random move (FHC+)."""

    name = "first-improvement"

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {**super().state(shape), **shuffle_state(shape)}

    def pick(self, p: lsopt.Fields, s: Any) -> int:
        for drawn in range(p.n):
            move = draw_unseen(p, s, drawn)
            lsopt.looked(p, 1)
            if p.gains[move] > 0:
                return move
        return lsopt.below(p, p.n)


class OneCommaLambda(ClassicSearch):
    """The best of λ distinct random moves, whether or not it improves: the (1,λ) evolution strategy."""

    name = "one-comma-lambda"
    looks_at = "batch"
    parameters = ("offspring",)
    offspring: int | None = lsopt.option(None, "λ; auto tunes it over 1..N-1.", minimum=1, maximum=1 << 24)

    def grid(self, size: int) -> np.ndarray:
        return whole_numbers(self.offspring, size)

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        return np.array([self.offspring or 1 + instance.size // 3])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {**super().state(shape), **shuffle_state(shape)}

    def pick(self, p: lsopt.Fields, s: Any) -> int:
        offspring = min(int(p.params[0]), p.n)
        lsopt.looked(p, offspring)
        best = draw_unseen(p, s, 0)
        for drawn in range(1, offspring):
            move = draw_unseen(p, s, drawn)
            best = move if p.gains[move] > p.gains[best] else best
        return best
