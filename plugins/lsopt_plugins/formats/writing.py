"""Spells out models: their numbers for writers, so that reading back loses nothing, and their summary."""

import itertools
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

from lsopt_plugins.models import Weights


def decimals(weights: Weights) -> list[Decimal]:
    """Each weight as a decimal: exact, or the shortest that gives its float back."""
    if weights.exact:
        return [Decimal(value) / weights.denominator for value in weights.values.tolist()]
    return [Decimal(repr(value)) for value in weights.values.tolist()]


def entry_lines(pairs: np.ndarray, weights: Iterable[Decimal]) -> str:
    """One line `i j w` per entry."""
    return "".join(f"{i} {j} {weight}\n" for (i, j), weight in zip(pairs.tolist(), weights, strict=True))


def rows(items: np.ndarray, starts: np.ndarray) -> list[list[int]]:
    """The rows of a compressed sparse array."""
    flat, bounds = items.tolist(), starts.tolist()
    return [flat[start:stop] for start, stop in itertools.pairwise(bounds)]


def describe(sizes: str, weights: Weights, *notes: str) -> str:
    """The line that says how a file was read. Empty notes are left out."""
    rounding = "" if weights.exact else "weights held as double-precision floats"
    return "; ".join(filter(None, [sizes, *notes, rounding]))
