"""Turns the labels of variables into places from 0."""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np


def new_places() -> dict[Any, int]:
    """A dict that gives the next place to each label that it has not met."""
    return defaultdict(itertools.count().__next__)


def in_order_met(names: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct labels, and the place of each name among them."""
    place_of = new_places()
    places = np.fromiter(map(place_of.__getitem__, names), np.int32, len(names))
    return list(place_of), places


def in_ascending_order(names: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The distinct integers of an array, and an array of the same shape with their places."""
    low, high = int(names.min()), int(names.max())
    if high - low > 4 * names.size:
        labels, places = np.unique(names, return_inverse=True)
        return labels.tolist(), places.astype(np.int32).reshape(names.shape)
    # With few gaps, a table of all the numbers between saves the sorting.
    offsets, is_used = names - low, np.zeros(high - low + 1, bool)
    is_used[offsets] = True
    return (np.flatnonzero(is_used) + low).tolist(), (np.cumsum(is_used, dtype=np.int32) - 1)[offsets]
