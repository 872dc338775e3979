"""Random formulas of four families, to train on. Each has a solution that satisfies its hard clauses."""

import numpy as np

from lsopt_plugins.models import Clauses, Weights
from lsopt_plugins.problems import _sparse

Part = tuple[np.ndarray, np.ndarray | bool, np.ndarray | None]
"""Clauses of one length: variables [clause, literal], their signs, and weights or None if they are hard."""

_DISLIKED_SHARE = 0.3  # of an event's slots


def random_clauses(
    rng: np.random.Generator, n: int, count: int, k: int, heaviest: int, hard: float
) -> Clauses:
    """Clauses of `k` random literals. A hidden solution satisfies the share `hard` of them."""
    variables = _sparse.random_subsets(rng, n, count, k)
    positive = rng.random(variables.shape) < 0.5
    weights = rng.integers(1, heaviest + 1, count)
    is_hard = np.arange(count) < round(hard * count)
    hidden = rng.random(n) < 0.5
    broken = np.flatnonzero(is_hard & (hidden[variables] != positive).all(axis=1))
    positive[broken, rng.integers(0, k, len(broken))] ^= True
    starts = np.arange(count + 1) * k
    return Clauses(n, starts, variables.ravel(), positive.ravel(), Weights(weights * ~is_hard), is_hard)


def covering(rng: np.random.Generator, n: int, count: int, k: int, heaviest: int) -> Clauses:
    """Choose the cheapest of `n` sets that cover `count` elements, each of which is in `k` sets."""
    covered: Part = _sparse.random_subsets(rng, n, count, k), True, None
    return _joined(n, covered, (np.arange(n)[:, None], False, rng.integers(1, heaviest + 1, n)))


def clique(rng: np.random.Generator, n: int, count: int, heaviest: int) -> Clauses:
    """Choose the heaviest clique of a graph on `n` nodes that lacks `count` edges."""
    apart: Part = _sparse.random_pairs(rng, n, min(count, n * (n - 1) // 2)), False, None
    return _joined(n, apart, (np.arange(n)[:, None], True, rng.integers(1, heaviest + 1, n)))


def timetable(rng: np.random.Generator, n: int, count: int, slots: int, heaviest: int) -> Clauses:
    """Give each event one of the slots, with a variable for each choice.

    About `count / slots` pairs of events must not share a slot, and should not have neighbouring ones.
    Each event also dislikes some slots.
    """
    events = n // slots
    choices = np.arange(events * slots).reshape(events, slots)
    hidden = rng.integers(0, slots, events)
    pairs = _sparse.random_pairs(rng, events, min(count // slots, events * (events - 1) // 2))
    pairs = pairs[hidden[pairs[:, 0]] != hidden[pairs[:, 1]]]
    clashes = choices[pairs].transpose(0, 2, 1)  # [pair, slot, event of the pair]
    two_slots = choices[:, np.transpose(np.triu_indices(slots, 1))]
    neighbours = np.stack([clashes[:, :-1, 0], clashes[:, 1:, 1]], axis=2).reshape(-1, 2)
    disliked = choices[rng.random(choices.shape) < _DISLIKED_SHARE][:, None]
    return _joined(
        n,
        (choices, True, None),
        (two_slots.reshape(-1, 2), False, None),
        (clashes.reshape(-1, 2), False, None),
        *((part, False, rng.integers(1, heaviest + 1, len(part))) for part in (neighbours, disliked)),
    )


def _joined(n: int, *parts: Part) -> Clauses:
    lengths = np.concatenate([np.full(len(rows), rows.shape[1]) for rows, _, _ in parts])
    variables = np.concatenate([rows.ravel() for rows, _, _ in parts])
    positive = np.concatenate([np.broadcast_to(signs, rows.shape).ravel() for rows, signs, _ in parts])
    weights = np.concatenate(
        [np.zeros(len(rows), np.int64) if own is None else own for rows, _, own in parts]
    )
    return Clauses(n, _sparse.starts_of(lengths), variables, positive, Weights(weights), weights == 0)
