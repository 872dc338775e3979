"""A last descent on exact gains, since a search sees weights that are rounded to 62 bits."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.problems._terms import Digits, Terms
from lsopt_plugins.weights import blocks

_USUAL_EFFORT = 200_000  # entries read, in all: a few milliseconds
_WIDE_EFFORT = 200_000_000  # likewise, where the search could not tell the small weights apart
_FEWEST_PASSES = 50
_WIDE = 2.0**50  # the total size of the weights over the smallest
_LAST = np.uint64(2**64 - 1)


def descended(model: Any, sign: int, bits: np.ndarray) -> np.ndarray:
    """Flip bits until no flip raises `sign` times the objective. Bits that share no term flip together."""
    effort = _effort(model.weights.values)
    terms = Terms.of(model) if len(model.weights) <= effort else None
    if terms is None:
        return bits
    bits, digits = bits.copy(), Digits(len(terms.weights))
    layers = [layer[terms.term] for layer in digits.of(sign * terms.weights, terms.hard)]
    if not layers:  # all weights are zero
        return bits
    order = lsopt.mix(np.arange(terms.n, dtype=np.uint64))
    for _ in range(effort // max(1, len(terms.bit) * len(layers))):
        changes = _changes(terms, bits)
        gains, *finer = (np.bincount(terms.bit, layer * changes, terms.n) for layer in layers)
        for sums in finer:
            gains = digits.carried(gains) + sums
        improving = gains > 0
        if not improving.any():
            break
        bits ^= _apart(terms, improving, order)
    return bits


def _changes(terms: Terms, bits: np.ndarray) -> np.ndarray:
    """For each entry, whether flipping its bit raises its term (1), lowers it (-1) or leaves it."""
    misses = bits.take(terms.bit) != (1 if terms.wanted is None else terms.wanted)
    missed = np.bincount(terms.term.compress(misses), minlength=len(terms.weights)).take(terms.term)
    if terms.wanted is None:
        return 2 * (missed & 1) - 1
    return (misses & (missed == 1)).astype(np.int8) - (missed == 0)


def _apart(terms: Terms, improving: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The improving bits that come first, by `order`, in every one of their terms."""
    entries = improving.take(terms.bit).nonzero()
    term, bit = terms.term[entries], terms.bit[entries]
    places = order.take(bit)
    firsts = np.full(len(terms.weights), _LAST)
    np.minimum.at(firsts, term, places)
    chosen = improving.copy()
    chosen[bit.compress(places > firsts.take(term))] = False
    return chosen


def is_wide(weights: np.ndarray) -> bool:
    """Whether the smallest weights keep few of their digits, or none, when all are rounded together."""
    total, smallest = 0.0, np.inf
    for block in blocks(weights):
        sizes = np.abs(block, dtype=np.float64)
        total, smallest = total + (sizes / _WIDE).sum(), sizes.min(where=sizes > 0, initial=smallest)
    return bool(total > smallest)


def _effort(weights: np.ndarray) -> int:
    """How many entries a descent may read. On a large instance, more would overrun the time limit."""
    if len(weights) > _WIDE_EFFORT // _FEWEST_PASSES:
        return 0
    return _WIDE_EFFORT if is_wide(weights) else _USUAL_EFFORT
