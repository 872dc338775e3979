"""Plugins that exist only to put others in a known situation."""

from typing import Any

import numpy as np

from lsopt.fields import Fields
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.network import Network
from lsopt.interfaces.problem import Instance

SIZE = 7


class Relabelled(BitProblem):
    """One quadratic function and one start, with the bits in any order."""

    name = "relabelled"

    def generate(self, rng: np.random.Generator) -> np.ndarray:
        return rng.permutation(SIZE)

    def build(self, model: np.ndarray, sense: Any = None) -> Instance:
        """Bit i of the instance is bit `model[i]` of the function."""
        rng = np.random.default_rng(0)
        weights, start = rng.integers(-1000, 1000, (SIZE, SIZE)), rng.integers(2, size=SIZE)
        data = {"weights": weights[np.ix_(model, model)].ravel(), "start": start[model]}
        return Instance(SIZE, data, gain_scale=1e-3)

    def objective(self, instance: Instance, bits: np.ndarray) -> np.ndarray:
        return ((bits @ instance.data["weights"].reshape(SIZE, SIZE)) * bits).sum(axis=1)

    def begin(self, p: Fields) -> None:
        for i in range(p.n):
            p.bits[i] = p.best_bits[i] = p.start[i]
        p.value[0] = p.score[0] = self.reset(p)

    def reset(self, p: Fields) -> int:
        """In NumPy, since probes run only on the debug device."""
        bits, weights = p.bits.array[:SIZE].astype(np.int64), p.weights.array.reshape(SIZE, SIZE)
        field = (weights + weights.T) @ bits + weights.diagonal() * (1 - 2 * bits)
        p.gains.array[:SIZE] = (1 - 2 * bits) * field
        return bits @ weights @ bits


class Blind(Encoder):
    """One feature that says nothing."""

    name, features = "blind", ("zero",)

    def encode(self, p: Fields, s: Any, i: int) -> tuple:
        return (0,)


class LookingAhead(Blind):
    """Makes a problem keep `p.pairs`."""

    looks_ahead = True


class Given(Network):
    """Its parameters are the scores."""

    name = "given"

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(SIZE)

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        scores.array[:n], scores.array[n:] = w.array[:n], 1e9  # a head must ignore padding

    def torch_forward(self, w: Any, features: Any, mask: Any) -> Any:
        return w.expand(len(features), -1)
