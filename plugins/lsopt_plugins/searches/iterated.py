"""Iterated local search (Lourenço, Martin and Stützle 2003)."""

from typing import Any

import numpy as np

import lsopt


class IteratedLocalSearch(lsopt.LocalSearch):
    """First-improvement descents, each from the best local optimum so far with some random bits flipped.

    A local optimum that is as good as the best one takes its place, so the search drifts over plateaus.
    """

    name = "iterated-local-search"
    parameters = ("kick",)
    kick: int | None = lsopt.option(
        None, "The bits that a perturbation flips; auto tunes it over 2..N/2.", minimum=1, maximum=1 << 24
    )

    def grid(self, size: int) -> np.ndarray:
        kicks = [self.kick] if self.kick else np.unique(np.geomspace(2, max(2, size // 2), 10).round())
        return np.array(kicks, float)[:, None]

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        return np.array([self.kick or max(4, instance.size // 8)])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """The descent goes round `order`. `home` is the accepted local optimum, once `has_home` is set."""
        counts = dict.fromkeys(("cursor", "just_flipped", "has_home"), (np.int64, 1))
        bits = dict.fromkeys(("home", "kicked"), (np.int8, shape.size))
        return {**counts, **bits, "order": (np.int32, shape.size), "home_value": (shape.value_type, 1)}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        for i in range(p.n):
            s.order[i] = i
        _shuffle_front(p, s, p.n)

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        # The bit that has just improved comes last in the round, and need not be looked at.
        for _ in range(p.n - s.just_flipped[0]):
            move = s.order[s.cursor[0]]
            s.cursor[0] = s.cursor[0] + 1 if s.cursor[0] + 1 < p.n else 0
            lsopt.looked(p, 1)
            if p.gains[move] > 0:
                s.just_flipped[0] = 1
                return move
        if not s.has_home[0] or p.value[0] >= s.home_value[0]:
            s.has_home[0], s.home_value[0] = 1, p.value[0]
            for i in range(p.n):
                s.home[i] = p.bits[i]
        _queue_kick(p, s)
        return lsopt.QUEUED


def _queue_kick(p: lsopt.Fields, s: Any) -> None:
    """Go to a perturbed copy of home. The next descent meets its bits last, so as not to undo it at once."""
    kick = max(1, min(p.n, int(p.params[0] + 0.5)))
    _shuffle_front(p, s, kick)
    for place in range(kick):
        s.kicked[s.order[place]] = 1
    for i in range(p.n):
        if p.bits[i] != s.home[i] ^ s.kicked[i]:
            lsopt.queue_flip(p, i)
        s.kicked[i] = 0
    s.cursor[0], s.just_flipped[0] = kick % p.n, 0
    lsopt.looked(p, 1)
    lsopt.spend(p, p.n)


def _shuffle_front(p: lsopt.Fields, s: Any, count: int) -> None:
    for place in range(count):
        other = place + lsopt.below(p, p.n - place)
        s.order[place], s.order[other] = s.order[other], s.order[place]
