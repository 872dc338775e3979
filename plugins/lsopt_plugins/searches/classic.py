"""What the four searches of the Neuro-LS thesis (Touhami 2024) share: their two kinds of randomness."""

from abc import abstractmethod
from typing import Any, Literal

import numpy as np

import lsopt


class ClassicSearch(lsopt.LocalSearch):
    """A search whose random draws are fresh, or as published a function of the current bits."""

    rng: Literal["fresh", "state"] = lsopt.option(
        "fresh", "With state, every draw is seeded by a hash of the current bits, which makes searches cycle."
    )

    @property
    def hashed(self) -> bool:
        return self.rng == "state"

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"hash": (np.uint64, 1)}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        if self.hashed:
            for i in range(p.n):
                if p.bits[i]:
                    _toggle(s, i)

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        if self.hashed:
            p.rng[0] = s.hash[0]
        return self.pick(p, s)

    def moved(self, p: lsopt.Fields, s: Any, move: int) -> None:
        if self.hashed:
            _toggle(s, move)

    @abstractmethod
    def pick(self, p: lsopt.Fields, s: Any) -> int:
        """The search's own rule."""


def _toggle(s: Any, i: int) -> None:
    s.hash[0] ^= lsopt.mix(np.uint64(i + 1))


def draw_unseen(p: lsopt.Fields, s: Any, drawn: int) -> int:
    """The next move of a random order, in constant time: a Fisher-Yates shuffle that restarts each step.

    `s.shuffled[i]` counts only if `s.stamps[i]` is this step's, so nothing is reset between steps.
    """
    stamp = p.step[0] + 1
    place = drawn + lsopt.below(p, p.n - drawn)
    move = s.shuffled[place] if s.stamps[place] == stamp else place
    s.shuffled[place] = s.shuffled[drawn] if s.stamps[drawn] == stamp else drawn
    s.stamps[place] = stamp
    return move


def shuffle_state(shape: lsopt.Shape) -> lsopt.State:
    return {"shuffled": (np.int64, shape.size), "stamps": (np.int64, shape.size)}


def whole_numbers(fixed: int | None, size: int) -> np.ndarray:
    """A grid of one parameter: its given value, or 1..N-1, which past 64 is thinned geometrically."""
    if fixed is not None:
        return np.array([[fixed]])
    top = max(1, size - 1)
    return (np.arange(1, top + 1) if top < 64 else np.unique(np.geomspace(1, top, 48).round()))[:, None]
