"""What the problems over sparse weighted terms share: integer weights, index lists and random terms."""

import math
from typing import Any, ClassVar

import numpy as np

import lsopt
from lsopt_plugins.models import Exact, Weights
from lsopt_plugins.problems import _enumeration, _polishing
from lsopt_plugins.problems._terms import Terms
from lsopt_plugins.weights import blocks

MAX_GENERATED = 50_000_000
"""The most variables that the terms of one generated instance may list."""
_TYPICAL_GAIN = 1.2  # as on NK landscapes with K=8, so that policies carry over


class SparseProblem(lsopt.BitProblem):
    """A problem that searches on integers, and takes exact objectives from the model that it was given."""

    model_type: ClassVar[type]
    sense: ClassVar[lsopt.Sense] = "min"

    def sign(self, model: Any, sense: lsopt.Sense | None) -> int:
        """What the model's weights are multiplied by, so that kernels maximise."""
        if not isinstance(model, self.model_type):
            raise lsopt.InputError(f"Problem {self.name} cannot be built from a {type(model).__name__}.")
        return 1 if (sense or self.sense) == "max" else -1

    def objective(self, instance: lsopt.Instance, bits: np.ndarray) -> list[Exact]:
        return [instance.model.objective(row) for row in bits]

    def bound(self, instance: lsopt.Instance) -> int:
        """The value with every term at its best."""
        return int(instance.data["ceiling"])

    def enumerated(self, instance: lsopt.Instance, count: int, seconds: float) -> np.ndarray | None:
        terms = Terms.of(instance.model) if instance.size <= _enumeration.MAX_BITS else None
        if terms is None:
            return None
        return _enumeration.best_of_terms(terms, _direction(instance), count, seconds)

    def loses_precision(self, instance: lsopt.Instance) -> bool:
        """Floats are always rounded, but that matters only if their sizes are far apart."""
        weights = instance.model.weights
        return not is_unrounded(weights, instance) if weights.exact else _polishing.is_wide(weights.values)

    def polished(self, instance: lsopt.Instance, bits: np.ndarray) -> np.ndarray:
        return _polishing.descended(instance.model, _direction(instance), bits)

    def check_size(self, listed: float) -> None:
        if listed > MAX_GENERATED:
            raise lsopt.InputError(
                f"{self.label} is too large to generate: its terms may list {MAX_GENERATED:,} variables."
            )


def _direction(instance: lsopt.Instance) -> int:
    return 1 if instance.sense == "max" else -1


def integers(weights: Weights, reach: int) -> tuple[np.ndarray, float]:
    """Weights as int64, and what 1 then stands for, such that `reach` times their total size fits.

    If they must be rounded none becomes zero, so a solution that meets the bound still is optimal.
    """
    shift, unit = scaling(weights, reach)
    return shifted(weights.values, shift), unit


def is_unrounded(weights: Weights, instance: lsopt.Instance) -> bool:
    """Whether the instance holds these weights exactly, so that its optimum is the model's."""
    return weights.exact and instance.unit == 1 / weights.denominator


def scaling(weights: Weights, reach: int) -> tuple[int | None, float]:
    """The power of two by which `integers` multiplies (None if the weights fit as they are), and its unit."""
    exponent = math.frexp(max((np.abs(block).max() for block in blocks(weights.values)), default=0))[1]
    total = sum(np.ldexp(np.abs(block, dtype=float), -exponent).sum() for block in blocks(weights.values))
    spare = 62 - math.frexp((total + 1) * reach)[1] - exponent
    if weights.exact and spare >= 0:
        return None, 1 / weights.denominator
    spare = min(spare, 1000)
    return spare, 2.0**-spare / weights.denominator


def shifted(values: np.ndarray, shift: int | None) -> np.ndarray:
    """A new array of the values times 2^shift, rounded to integers but never to zero."""
    if shift is None:
        return values.astype(np.int64)
    sizes = np.maximum(np.rint(np.ldexp(np.abs(values, dtype=float), shift)), 1)
    return (sizes * np.sign(values)).astype(np.int64)


def sums(indices: np.ndarray, values: np.ndarray, n: int) -> np.ndarray:
    """The sum of the values at each index. Unlike `np.bincount`, it keeps integers exact."""
    total = np.zeros(n, values.dtype)
    np.add.at(total, indices, values)
    return total


def grouped(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of `keys` in stable order of key, and where each of the `count` keys starts there."""
    # One plain sort of key and position together is several times faster than a stable argsort.
    packed = keys.astype(np.int64) << 32
    packed |= np.arange(len(keys))
    packed.sort()
    return packed.astype(np.int32), starts_of(np.bincount(keys, minlength=count))


def merged(pairs: np.ndarray, couplings: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair once, as [2, m] in order, with its total coupling. Pairs that total zero are dropped."""
    first, second = pairs.T
    keys = np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second)
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    totals = np.add.reduceat(couplings[order], firsts)
    return np.array(np.divmod(keys[firsts[totals != 0]], n), np.int32), totals[totals != 0]


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def rows_of(starts: np.ndarray) -> np.ndarray:
    """The row of each item of a compressed sparse array."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def gain_type(largest_gains: np.ndarray) -> type:
    """The narrowest type that holds the gains, and the differences between two of them."""
    return np.int32 if largest_gains.max(initial=0) < 2**30 else np.int64


def gain_scale(mean_square: float) -> float:
    """The scale of gains whose square has this mean at random bits."""
    return _TYPICAL_GAIN / math.sqrt(mean_square) if mean_square > 0 else 1.0


def random_pairs(rng: np.random.Generator, n: int, count: int) -> np.ndarray:
    """`count` distinct pairs i < j, as [count, 2]."""
    ranks = np.sort(rng.choice(n * (n - 1) // 2, count, replace=False, shuffle=False))
    firsts = starts_of(np.arange(n))
    high = np.searchsorted(firsts, ranks, side="right") - 1
    return np.stack([ranks - firsts[high], high], axis=1)


def random_subsets(rng: np.random.Generator, n: int, count: int, size: int) -> np.ndarray:
    """`count` rows of `size` distinct variables, by Floyd's algorithm on all rows at once."""
    chosen = rng.integers(0, np.arange(n - size, n) + 1, (count, size))
    for j in range(1, size):
        chosen[(chosen[:, :j] == chosen[:, j, None]).any(axis=1), j] = n - size + j
    return np.sort(chosen, axis=1)


def random_signed(rng: np.random.Generator, count: int, largest: int) -> Weights:
    """Integers of either sign, from 1 to `largest` in size."""
    return Weights(rng.integers(1, largest + 1, count) * rng.choice([-1, 1], count))
