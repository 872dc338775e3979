"""A layer of `deepsets` with an episode in each lane. It adds in the same order, so it rounds alike."""

from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

_ZERO = np.float32(0)
_WIDTH = lanes.PADDING
_TILE = 5  # units at a time


class LockstepLayer:
    """A hidden layer, and then those after it. Entry k of an array is the vector at `k * 16`.

    A unit's output goes straight into the products of the next layer, since all would not fit in the cache.
    """

    def __init__(self, layer: Any) -> None:
        self.layer, self.above = layer, layer.next
        self.tile = min(_TILE, layer.outs)
        self.tiled = layer.outs - layer.outs % self.tile
        self.next: Any = LockstepLayer(self.above) if self.above.next.chain() else _Scores(self.above)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`sums` has sixteen entries for each input, as the lanes of one episode would hold them."""
        return {
            "sums": (np.float32, self.layer.ins * _WIDTH * _WIDTH),
            "shifts": (np.float32, self.layer.outs * _WIDTH),
            "outputs": (np.float32, self.tile * _WIDTH),
            "products": (np.float32, self.above.outs * shape.stride * _WIDTH),
            "next": self.next.state(shape),
        }

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        """`x` holds the features for the first layer, and for a later one its products."""
        if self.layer.remix and self.layer.is_first:
            for f in range(self.layer.ins):
                for part in range(_WIDTH):
                    total = lanes.spread(_ZERO)
                    for i in range(part, n, _WIDTH):
                        total += _get(x, f * stride + i)
                    _put(s.sums, f * _WIDTH + part, total)
        self.shift(w, s, n)
        # The first tile starts the products and the others add to them. Apart, neither has to ask which.
        self.units(w, s, x, n, stride, 0, self.tile)
        for first in range(self.tile, self.tiled, self.tile):
            self.units(w, s, x, n, stride, first, self.tile)
        if self.tiled < self.layer.outs:
            self.units(w, s, x, n, stride, self.tiled, self.layer.outs - self.tiled)
        self.next.forward(w, s.next, s.products, scores, n, stride)

    def shift(self, w: Any, s: Any, n: int) -> None:
        for j in range(self.layer.outs):
            _put(s.shifts, j, _get(w, self.layer.bias_at + j))
        if self.layer.remix:
            for f in range(self.layer.ins):
                mean = _total(s.sums, f * _WIDTH) * (np.float32(1) / np.float32(n))
                for j in range(self.layer.outs):
                    mixed = _get(w, self.layer.mixed_at + f * self.layer.outs + j)
                    _put(s.shifts, j, _get(s.shifts, j) + mixed * mean)

    def units(self, w: Any, s: Any, x: Any, n: int, stride: int, first: int, count: int) -> None:
        if self.above.remix:
            for at in range(first * _WIDTH, (first + count) * _WIDTH):
                _put(s.next.sums, at, lanes.spread(_ZERO))
        for i in range(n):
            for k in range(count):
                y = self.product(w, x, i, first + k, stride) + _get(s.shifts, first + k)
                y = self.layer.activation.apply(y)
                _put(s.outputs, k, y)
                if self.above.remix:
                    at = (first + k) * _WIDTH + (i & (_WIDTH - 1))
                    _put(s.next.sums, at, _get(s.next.sums, at) + y)
            for j in range(self.above.outs):
                y = _get(s.products, i * self.above.outs + j) if first else lanes.spread(_ZERO)
                for k in range(count):
                    y += _get(s.outputs, k) * _get(w, self.above.own_at + (first + k) * self.above.outs + j)
                _put(s.products, i * self.above.outs + j, y)

    def product(self, w: Any, x: Any, i: int, j: int, stride: int) -> Any:
        if not self.layer.is_first:
            return _get(x, i * self.layer.outs + j)
        y = lanes.spread(_ZERO)
        for f in range(self.layer.ins):
            y += _get(x, f * stride + i) * _get(w, self.layer.own_at + f * self.layer.outs + j)
        return y


class _Scores(LockstepLayer):
    """The last layer, which has one unit and no activation."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"sums": (np.float32, self.layer.ins * _WIDTH * _WIDTH), "shifts": (np.float32, _WIDTH)}

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        self.shift(w, s, n)
        for i in range(n):
            _put(scores, i, _get(x, i) + _get(s.shifts, 0))


def _get(array: Any, k: int) -> Any:
    return lanes.load(array, k * _WIDTH)


def _put(array: Any, k: int, vector: Any) -> None:
    lanes.store(array, k * _WIDTH, vector)


def _total(sums: Any, k: int) -> Any:
    """The sum of sixteen entries from k on, neighbours first, as in `lanes.totals`."""
    return (_quarter(sums, k) + _quarter(sums, k + 4)) + (_quarter(sums, k + 8) + _quarter(sums, k + 12))


def _quarter(sums: Any, k: int) -> Any:
    return (_get(sums, k) + _get(sums, k + 1)) + (_get(sums, k + 2) + _get(sums, k + 3))
