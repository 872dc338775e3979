"""The head of a local rule that anneals once."""

from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

_BLOCKS = 8  # at least this many to a sweep, since the bits of one block do not see each other's flips
_USUAL_BLOCK = 128


class Sweep(lsopt.SweepingHead):
    """Sweeps the bits a block at a time and flips those with a positive score, in one anneal.

    `solve` runs a rule that was trained with this head under `reheat`.
    """

    name = "sweep"
    equivariant = False
    uses_structure = reads_structure = True
    block: int | None = lsopt.option(
        None, "The bits in a block; auto is N/8, from 16 to 128.", minimum=16, maximum=lsopt.MAX_BLOCK
    )

    @property
    def fixed_block(self) -> int:
        return self.block or 0

    def check(self) -> None:
        if self.fixed_block % lanes.PADDING:
            raise lsopt.InputError(f"The block of {self.name} must be a multiple of {lanes.PADDING}.")

    def for_solving(self) -> lsopt.SweepingHead:
        if type(self) is not Sweep:  # a subclass may pick in its own way
            return self
        return lsopt.create(lsopt.SweepingHead, f"reheat:block={self.block or 'auto'}")

    def block_size(self, p: lsopt.Fields) -> int:
        if self.fixed_block:
            return self.fixed_block
        return max(lanes.PADDING, min(_USUAL_BLOCK, p.n // _BLOCKS & -lanes.PADDING))

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`bars` holds, for each bit of the block from `first` on, the gain at which it stops asking."""
        return {"bars": (np.float32, lsopt.MAX_BLOCK), "first": (np.int64, 1)}

    def pick(self, p: lsopt.Fields, s: Any, scores: Any, first: int, count: int) -> None:
        s.first[0] = first
        for k in range(0, count, lanes.width()):
            wishes, gains = lanes.load(scores, k), lanes.real(lanes.load(p.gains, first + k))
            lanes.store(s.bars, k, gains - wishes * lanes.load(p.gain_spread, first + k))
            lsopt.queue_flips(p, first + k, (wishes > np.float32(0)) & lanes.inside(k, count))

    def confirms(self, p: lsopt.Fields, s: Any, bit: int) -> bool:
        """Linked bits that flip together undo each other, so a score falls with the gain, in spreads."""
        return np.float32(p.gains[bit]) >= s.bars[bit - s.first[0]]
