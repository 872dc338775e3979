"""The permutation-equivariant network of Neuro-LS (Goudet et al. 2024), after Zaheer et al. (2017)."""

from typing import TYPE_CHECKING, Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins.networks import activations
from lsopt_plugins.networks._deepsets_lockstep import LockstepLayer

if TYPE_CHECKING:
    from torch import Tensor

_ZERO = np.float32(0)


class DeepSets(lsopt.Network):
    """The same small network scores every move, so one policy serves any N."""

    name = "deepsets"
    hidden: tuple[int, ...] = lsopt.option(
        (10, 5), "The sizes of the hidden layers.", minimum=1, maximum=4096
    )
    remix: bool = lsopt.option(True, "Whether each layer also sees the mean of its input over all moves.")
    activation: activations.Name = lsopt.option("tanh", "The hidden layers' activation.")

    def check(self) -> None:
        if not 1 <= len(self.hidden) <= 16:
            raise lsopt.InputError("deepsets takes 1 to 16 hidden layers.")

    def setup(self) -> None:
        sizes = (self.inputs, *self.hidden, 1)
        self.first = _Layer(sizes, 0, self)

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        parts = []
        for layer in self.first.chain():
            weights = rng.uniform(-1, 1, layer.bias_at - layer.own_at) / np.sqrt(layer.ins)
            parts += [weights, np.zeros(layer.outs)]
        return np.concatenate(parts)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return self.first.state(shape.stride)

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        if self.remix:
            for f in range(self.inputs):
                sums = lanes.spread(_ZERO)
                for i in range(0, n, lanes.width()):
                    sums += lanes.where(lanes.inside(i, n), lanes.load(x, f * stride + i), _ZERO)
                lanes.store(s.sums, _place(f, 0, 0), sums)
        self.first.forward(w, s, x, scores, n, stride)

    def backward(self, w: Any, s: Any, x: Any, slopes: Any, gradient: Any, n: int, stride: int) -> None:
        self.first.backward(w, s, x, slopes, gradient, n, stride)

    def in_lockstep(self) -> LockstepLayer:
        return LockstepLayer(self.first)

    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        x = features
        shares = (mask / mask.sum(-1, keepdim=True))[..., None]
        for layer in self.first.chain():
            shift = w[layer.bias_at : layer.end, None]
            if layer.remix:
                shift = shift + w[layer.mixed_at : layer.bias_at].view(layer.ins, -1).T @ (x @ shares)
            x = layer.activation.torch_apply(
                w[layer.own_at : layer.mixed_at].view(layer.ins, -1).T @ x + shift
            )
        return x[:, 0]


class _Layer:
    """y_i = activation(W x_i + Γ mean(x) + β), then the layers after it. Sizes are compile-time constants.

    Its parameters are W [ins, outs], Γ [ins, outs] if remixed, and β [outs].
    """

    def __init__(self, sizes: tuple[int, ...], offset: int, network: DeepSets) -> None:
        self.ins, self.outs = sizes[:2]
        last = len(sizes) == 2
        self.own_at = offset
        self.mixed_at = offset + self.ins * self.outs
        self.bias_at = self.mixed_at + self.ins * self.outs * network.remix
        self.end = self.bias_at + self.outs
        # The last layer's mean term moves all scores alike, and waiting for it is slow.
        self.remix = network.remix and not (last and network.relative)
        self.activation = activations.LINEAR if last else activations.BY_NAME[network.activation]
        # As many units at a time as keep their weights in registers.
        self.tile = max(1, min(self.outs, 24 // self.ins))
        self.tiled = self.outs - self.outs % self.tile
        self.is_first = offset == 0
        following = _LastLayer if len(sizes) == 3 else _Layer
        self.next: Any = _Output() if last else following(sizes[1:], self.end, network)

    def chain(self) -> list["_Layer"]:
        return [self, *self.next.chain()]

    def state(self, stride: int) -> lsopt.State:
        """`sums`, `means` and `slopes` belong to the layer's input, `y` is its output."""
        return {
            "sums": (np.float32, lanes.padded(self.ins) * lanes.PADDING),
            "means": (np.float32, self.ins),
            "slopes": (np.float32, self.ins * stride),
            "shifts": (np.float32, self.outs),
            "y": (np.float32, self.outs * stride),
            "next": self.next.state(stride),
        }

    def input(self, x: Any, f: int, i: int, stride: int) -> Any:
        return lanes.load(x, f * stride + i if self.is_first else _place(f, i, self.ins))

    def product(self, w: Any, x: Any, j: int, i: int, stride: int) -> Any:
        # From zero, each term fuses with one addition however the loop is unrolled, and so rounds alike.
        y = lanes.spread(_ZERO)
        for f in range(self.ins):
            y += self.input(x, f, i, stride) * w[self.own_at + f * self.outs + j]
        return y

    def multiply(self, w: Any, s: Any, x: Any, n: int, stride: int, first: int, count: int) -> None:
        for i in range(0, n, lanes.width()):
            for k in range(count):
                lanes.store(s.y, _place(first + k, i, self.outs), self.product(w, x, first + k, i, stride))

    def shift(self, w: Any, s: Any, n: int) -> None:
        """Fill `s.shifts` with Γ mean(x) + β."""
        if self.remix:
            for f in range(0, self.ins, lanes.width()):
                totals = lanes.totals(s.sums, _place(f, 0, 0), self.ins - f)
                lanes.store(s.means, f, totals * (np.float32(1) / np.float32(n)))
        for j in range(0, self.outs, lanes.width()):
            shifts = lanes.load(w, self.bias_at + j)
            if self.remix:
                for f in range(self.ins):
                    shifts += lanes.load(w, self.mixed_at + f * self.outs + j) * s.means[f]
            lanes.store(s.shifts, j, shifts)

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        self.shift(w, s, n)
        # The products need no shifts, so they are made while those are on their way.
        for first in range(0, self.tiled, self.tile):
            self.multiply(w, s, x, n, stride, first, self.tile)
        if self.tiled < self.outs:
            self.multiply(w, s, x, n, stride, self.tiled, self.outs - self.tiled)
        if self.next.remix:
            for j in range(self.outs):
                lanes.store(s.next.sums, _place(j, 0, 0), lanes.spread(_ZERO))
        for i in range(0, n, lanes.width()):
            for j in range(self.outs):
                y = self.activation.apply(lanes.load(s.y, _place(j, i, self.outs)) + s.shifts[j])
                lanes.store(s.y, _place(j, i, self.outs), y)
                if self.next.remix:
                    sums = lanes.load(s.next.sums, _place(j, 0, 0))
                    lanes.store(s.next.sums, _place(j, 0, 0), lanes.where(lanes.inside(i, n), sums + y, sums))
        self.next.forward(w, s.next, s.y, scores, n, stride)

    def backward(self, w: Any, s: Any, x: Any, slopes: Any, gradient: Any, n: int, stride: int) -> None:
        self.next.backward(w, s.next, s.y, slopes, gradient, n, stride)
        for j in range(self.outs):
            sums = lanes.spread(_ZERO)
            for i in range(0, n, lanes.width()):
                at = _place(j, i, self.outs)
                slope = self.activation.pull_back(lanes.load(s.y, at), lanes.load(s.next.slopes, at))
                slope = lanes.where(lanes.inside(i, n), slope, _ZERO)
                lanes.store(s.next.slopes, at, slope)
                sums += slope
                for f in range(self.ins):
                    _add(gradient, self.own_at + f * self.outs + j, slope * self.input(x, f, i, stride))
            _add(gradient, self.bias_at + j, sums)
            if self.remix:
                s.shifts[j] = lanes.total(sums) / np.float32(n)
                for f in range(self.ins):
                    _add(gradient, self.mixed_at + f * self.outs + j, sums * s.means[f])
        if not self.is_first:
            for f in range(self.ins):
                through_mean = _ZERO
                if self.remix:
                    for j in range(self.outs):
                        through_mean += w[self.mixed_at + f * self.outs + j] * s.shifts[j]
                for i in range(0, n, lanes.width()):
                    slope = lanes.spread(through_mean)
                    for j in range(self.outs):
                        above = lanes.load(s.next.slopes, _place(j, i, self.outs))
                        slope += above * w[self.own_at + f * self.outs + j]
                    lanes.store(s.slopes, _place(f, i, self.ins), slope)


class _LastLayer(_Layer):
    """It has one unit and no activation, and hands its products out as the scores."""

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        self.shift(w, s, n)
        for i in range(0, n, lanes.width()):
            lanes.store(scores, i, self.product(w, x, 0, i, stride) + s.shifts[0])


class _Output:
    """The end of the chain, which takes the slopes in."""

    def chain(self) -> list[_Layer]:
        return []

    def state(self, stride: int) -> lsopt.State:
        return {"slopes": (np.float32, stride)}

    def backward(self, w: Any, s: Any, x: Any, slopes: Any, gradient: Any, n: int, stride: int) -> None:
        for i in range(0, n, lanes.width()):
            lanes.store(s.slopes, i, lanes.load(slopes, i))


def _place(unit: int, i: int, units: int) -> int:
    """Where a unit's vector for the moves from `i` on lies: all units of those moves are adjacent."""
    return i * units + unit * lanes.width()


def _add(gradient: Any, parameter: int, vector: Any) -> None:
    at = parameter * lanes.PADDING
    lanes.store(gradient, at, lanes.load(gradient, at) + vector)
