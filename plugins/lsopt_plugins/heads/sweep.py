"""The head of a local rule that anneals once."""

from typing import Any, Literal

import numpy as np

import lsopt
from lsopt import lanes

_BLOCKS = 8  # at least this many to a sweep, since the bits of one block do not see each other's flips
_USUAL_BLOCK = 128


class Sweep(lsopt.SweepingHead):
    """Sweeps the bits a block at a time and flips those with a positive score, in one anneal."""

    name = "sweep"
    equivariant = False
    flips: Literal["all", "best"] = lsopt.option(
        "all", "Which bits of a block flip: all that ask, or only the one with the highest score."
    )
    block: int | None = lsopt.option(
        None, "The bits in a block; auto is N/8, from 16 to 128.", minimum=16, maximum=lsopt.MAX_BLOCK
    )

    @property
    def fixed_block(self) -> int:
        return self.block or 0

    @property
    def queue(self) -> Any:
        return _queue_all if self.flips == "all" else _queue_best

    def check(self) -> None:
        if self.fixed_block % lanes.PADDING:
            raise lsopt.InputError(f"The block of {self.name} must be a multiple of {lanes.PADDING}.")

    def block_size(self, p: Any) -> int:
        if self.fixed_block:
            return self.fixed_block
        return max(lanes.PADDING, min(_USUAL_BLOCK, p.n // _BLOCKS & -lanes.PADDING))

    def pick(self, p: Any, s: Any, scores: Any, first: int, count: int) -> None:
        self.queue(p, scores, first, count)


def _queue_all(p: Any, scores: Any, first: int, count: int) -> None:
    for k in range(0, count, lanes.width()):
        lsopt.queue_flips(p, first + k, (lanes.load(scores, k) > np.float32(0)) & lanes.inside(k, count))


def _queue_best(p: Any, scores: Any, first: int, count: int) -> None:
    top, best = lsopt.highest(scores, count), count - 1
    for k in range(0, count, lanes.width()):
        found = lanes.load(scores, k) == top
        best = min(best, k + lanes.first(found) if lanes.count(found) else count)
    if top > 0:
        lsopt.queue_flip(p, first + best)
