"""A plain multilayer perceptron, for control tasks."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins.networks import activations

if TYPE_CHECKING:
    from torch import Tensor

_ZERO = np.float32(0)


class Mlp(lsopt.Network):
    """Fully connected layers from the whole observation to one score per action."""

    name = "mlp"
    requires = frozenset({"observation"})
    hidden: tuple[int, ...] = lsopt.option(
        (128,), "The sizes of the hidden layers.", minimum=1, maximum=1 << 16
    )
    activation: activations.Name = lsopt.option("tanh", "The hidden layers' activation.")

    def check(self) -> None:
        if not 1 <= len(self.hidden) <= 16 or sum(a * b for a, b in itertools.pairwise(self.hidden)) > 10**7:
            raise lsopt.InputError(
                "mlp takes 1 to 16 hidden layers, with up to 10,000,000 weights between them."
            )

    def setup(self) -> None:
        """A hidden layer's parameters are W [ins, outs] and its biases; the last one's W is [outs, ins]."""
        self.size = self.shape.size
        self.sizes = (self.inputs * self.size, *self.hidden, self.shape.moves)
        self.depth, self.widest = len(self.hidden), lanes.padded(max(self.sizes))
        self.function = activations.BY_NAME[self.activation]

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        pairs = itertools.pairwise(self.sizes)
        return np.concatenate(
            [np.append(rng.uniform(-1, 1, a * b) / np.sqrt(a), np.zeros(b)) for a, b in pairs]
        )

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"y": (np.float32, (self.depth + 1) * self.widest)}

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        for f in range(self.inputs):
            for i in range(self.size):
                s.y[f * self.size + i] = x[f * stride + i]
        at = 0
        for layer in range(self.depth):
            ins, outs = self.sizes[layer], self.sizes[layer + 1]
            for j in range(0, outs, lanes.width()):
                y = lanes.load(w, at + ins * outs + j)
                for i in range(ins):
                    y += lanes.load(w, at + i * outs + j) * s.y[layer * self.widest + i]
                y = lanes.where(lanes.inside(j, outs), self.function.apply(y), _ZERO)
                lanes.store(s.y, (layer + 1) * self.widest + j, y)
            at += (ins + 1) * outs
        ins, outs = self.sizes[self.depth], self.sizes[self.depth + 1]
        for j in range(outs):
            sums = lanes.spread(_ZERO)
            for i in range(0, ins, lanes.width()):
                sums += lanes.load(w, at + j * ins + i) * lanes.load(s.y, self.depth * self.widest + i)
            scores[j] = lanes.total(sums) + w[at + ins * outs + j]

    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        x = features[:, :, : self.size].flatten(1)
        for layer, (ins, outs) in enumerate(itertools.pairwise(self.sizes)):
            weights, biases, w = w[: ins * outs], w[ins * outs : (ins + 1) * outs], w[(ins + 1) * outs :]
            if layer == self.depth:
                break
            x = self.function.torch_apply(biases.addmm(x, weights.view(ins, outs)))
        return biases.addmm(x, weights.view(outs, ins).T)
