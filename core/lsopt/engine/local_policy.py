"""A local policy: encoders, a network and a sweeping head, applied to one block of bits in a step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt.engine.policy import Policy
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.network import Network
from lsopt.interfaces.problem import State
from lsopt.interfaces.sweeping import MAX_BLOCK, NO_SWEEP, RecurrentNetwork, SweepingHead
from lsopt.primitives import QUEUED, looked, spend

SHORTEST_SWEEP = 256
"""On fewer bits, a sweep goes round until it has visited this many, since setting one up is costly."""
_SWEEP_WORK = 40.0


class _WithoutMemory:
    """An ordinary network in the place of a recurrent one. It sees each block as a whole instance."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def begin_sweep(self, w: Any, s: Any, phase: float) -> None:
        pass

    def forward_block(self, w: Any, s: Any, x: Any, scores: Any, first: int, count: int, stride: int) -> None:
        self.network.forward(w, s, x, scores, count, stride)

    def flipped(self, w: Any, s: Any, i: int) -> None:
        pass


class LocalPolicy(Policy):
    """Encodes a block, scores it, and lets the head flip any of its bits."""

    head: SweepingHead
    fits_budget = True
    looks_at = "batch"

    def __init__(
        self, encoders: Sequence[Encoder], network: Network, head: SweepingHead, shape: Shape
    ) -> None:
        for encoder in encoders:
            if not encoder.local or encoder.looks_ahead:
                raise InputError(
                    f"The encoder {encoder.name} does work on all N bits after every flip, and the head "
                    f"{head.name} flips many bits in a step. Choose another encoder or head."
                )
        if not network.compiled:
            raise InputError(f"The head {head.name} needs a compiled network, which {network.name} is not.")
        super().__init__(encoders, network, head, shape)
        self.rule: Any = _WithoutMemory(self.network)
        if isinstance(self.network, RecurrentNetwork):
            self.rule, self._work_per_move = self.network, self.network.work_per_bit()

    def state(self, shape: Shape) -> State:
        return {
            **super().state(shape),
            "features": (np.float32, self.feature_count * MAX_BLOCK),
            "scores": (np.float32, MAX_BLOCK),
            "cursor": (np.int64, 1),
            "bits_left": (np.int64, 1),
            "by_score": (np.int64, 1),
        }

    def choose(self, p: Fields, s: Any) -> int:
        first = s.cursor[0]
        if first == 0:
            if s.bits_left[0] <= 0:
                phase = self.head.begin_sweep(p, s.head)
                s.by_score[0] = phase != NO_SWEEP
                if phase == NO_SWEEP:
                    return QUEUED
                self.rule.begin_sweep(p.params, s.network, phase)
                spend(p, _SWEEP_WORK)
                s.bits_left[0] = SHORTEST_SWEEP
            self.encoders.prepare(p, s.encoders)
            s.bits_left[0] -= p.n
        count = min(self.head.block_size(p), p.n - first)
        self.encoders.encode_block(p, s.encoders, s.features, first, count)
        self.rule.forward_block(p.params, s.network, s.features, s.scores, first, count, MAX_BLOCK)
        self.head.pick(p, s.head, s.scores, first, count)
        looked(p, count)
        spend(p, self._work_per_move * count)
        s.cursor[0] = first + count if first + count < p.n else 0
        return int(QUEUED)  # for a bare constant, all that takes a move would be compiled once more

    def confirms(self, p: Fields, s: Any, bit: int) -> bool:
        return self.head.confirms(p, s.head, bit)

    def moved(self, p: Fields, s: Any, move: int) -> None:
        self.encoders.moved(p, s.encoders, move)
        self.head.moved(p, s.head, move)
        if s.by_score[0]:
            self.rule.flipped(p.params, s.network, move)

    def copy_features(self, p: Fields, s: Any, target: Any, index: int) -> None:
        """A step sees only one block, so there is no row of features to record."""
