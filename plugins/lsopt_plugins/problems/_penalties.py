"""Tells QUBOs that may hold constraints, written as penalties, from plain ones such as spin glasses."""

import math
from collections.abc import Callable

import numpy as np

SOLVERS = ("ejection-chains", "annealing", "tabu")
"""What `solve` tries on a model that may have penalties."""

Links = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each link of some bits: the place of its bit among them, the bit at its other end, and its coupling."""

_SAMPLED_BITS = 64
_LOPSIDED, _CHANCE = 0.25, 3.0  # the net share of one sign, and the standard errors that chance may add
_UNEVEN = 1.6  # the root mean square of couplings over their mean size; 1.25 for a normal distribution
_STRONG_FIELD = 2.0  # a bit's mean field, over the spread that its couplings give it
_OUTLYING = 20.0  # the largest linear weight, over what is usual in the sample


def may_have_penalties(
    linear: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, couplings: np.ndarray
) -> bool:
    """Whether a model differs from a plain one, whose weights are of one scale and of random signs.

    Bit i has the neighbours and couplings from `starts[i]` to `starts[i + 1]`. A wrong yes costs a part of
    the budget in trials, and a wrong no costs the answer, so any one mark of a penalty is enough.
    """

    def links_of(bits: np.ndarray) -> Links:
        lengths = starts[bits + 1] - starts[bits]
        rows = np.repeat(np.arange(len(bits)), lengths)
        links = (starts[bits] - np.cumsum(lengths) + lengths)[rows] + np.arange(len(rows))
        return rows, neighbours[links], couplings[links]

    return has_marks(linear, np.flatnonzero(np.diff(starts)), links_of)


def has_marks(linear: np.ndarray, coupled: np.ndarray, links_of: Callable[[np.ndarray], Links]) -> bool:
    """`may_have_penalties`, however the couplings are held. `coupled` lists the bits that have any."""
    if not len(coupled):
        return False
    bits = coupled[:: len(coupled) // _SAMPLED_BITS | 1]
    rows, neighbours, couplings = links_of(bits)
    weights = couplings.astype(float)
    sizes = np.abs(weights)
    fields = np.abs(linear[bits] + np.bincount(rows, weights) / 2)
    if not fields.any() and sizes.min() == sizes.max():
        return False  # the cut of a graph with weights of one size
    spreads = np.sqrt(np.bincount(rows, weights**2)) / 2
    if _lopsided(weights) or math.sqrt(np.mean(sizes**2)) > _UNEVEN * sizes.mean():
        return True
    if fields.sum() > _STRONG_FIELD * spreads.sum():
        return True
    if np.abs(linear).max() > _OUTLYING * (np.abs(linear[bits]).mean() + spreads.mean()):
        return True  # the constraints are on a few bits, which the sample missed
    # A squared sum links all its bits, and whatever its signs, each triangle's product has the same sign.
    heaviest = np.lexsort((sizes, rows))[np.cumsum(np.bincount(rows)) - 1]
    far_rows, far_neighbours, far_couplings = links_of(neighbours[heaviest])
    _, near, far = np.intersect1d(
        rows * len(linear) + neighbours,
        far_rows * len(linear) + far_neighbours,
        assume_unique=True,
        return_indices=True,
    )
    return _lopsided(weights[heaviest][rows[near]] * weights[near] * far_couplings[far])


def _lopsided(values: np.ndarray) -> bool:
    chance = _CHANCE * math.sqrt(np.square(values).sum())
    return bool(abs(values.sum()) > _LOPSIDED * np.abs(values).sum() + chance)
