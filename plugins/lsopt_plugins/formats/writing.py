"""Spells out models: their numbers for writers, so that reading back loses nothing, and their summary."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

import lsopt
from lsopt_plugins.models import DenseQuadratic, Quadratic, Weights
from lsopt_plugins.weights import FLOAT_DIGITS


def check_kind(model: object, kind: type, format_name: str) -> None:
    """Refuse the model of another problem."""
    if not isinstance(model, kind):
        raise lsopt.InputError(
            f"Format {format_name} cannot hold a {type(model).__name__}, only a {kind.__name__}."
        )


def writable(model: Quadratic | DenseQuadratic, format_name: str, spins: bool = False) -> Quadratic:
    """A quadratic model as a list of entries, unless the format would change it."""
    model = model.sparse() if isinstance(model, DenseQuadratic) else model
    check_kind(model, Quadratic, format_name)
    if model.offset or (model.spin and not spins):
        raise lsopt.InputError(
            f"Format {format_name} cannot hold {'an offset' if model.offset else 'spins'}."
        )
    return model


def decimals(weights: Weights) -> list[Decimal]:
    """Each weight as a decimal: exact, or the shortest that gives its float back."""
    if weights.exact:
        return [Decimal(value) / weights.denominator for value in weights.values.tolist()]
    return [Decimal(repr(value)) for value in weights.values.tolist()]


def merged(model: Quadratic, format_name: str, halved: bool = False) -> dict[tuple[int, int], Decimal]:
    """Each pair i ≤ j once, with the sum of its weights; off the diagonal, with half of it if `halved`."""
    matrix: dict[tuple[int, int], Decimal] = defaultdict(Decimal)
    for (i, j), weight in zip(model.entries.tolist(), decimals(model.weights), strict=True):
        matrix[min(i, j), max(i, j)] += weight / 2 if halved and i != j else weight
    for weight in matrix.values() if model.weights.exact else ():
        if weight % 1 and len(weight.normalize().as_tuple().digits) > FLOAT_DIGITS:
            raise lsopt.InputError(f"Format {format_name} cannot hold the entry {weight} exactly; use coo.")
    return matrix


def entry_lines(pairs: np.ndarray, weights: Iterable[Decimal]) -> str:
    """One line `i j w` per entry. No weight has an exponent, for dimod skips such a line in silence."""
    return "".join(f"{i} {j} {weight:f}\n" for (i, j), weight in zip(pairs.tolist(), weights, strict=True))


def rows(items: np.ndarray, starts: np.ndarray) -> list[list[int]]:
    """The rows of a compressed sparse array."""
    flat, bounds = items.tolist(), starts.tolist()
    return [flat[start:stop] for start, stop in itertools.pairwise(bounds)]


def describe(sizes: str, weights: Weights, *notes: str) -> str:
    """The line that says how a file was read. Empty notes are left out."""
    rounding = "" if weights.exact else "weights held as double-precision floats"
    return "; ".join(filter(None, [sizes, *notes, rounding]))
