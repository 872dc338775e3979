"""What compiled plugin functions call: random draws, choices among moves and accounting.

`p` is the episode: the instance's data, the problem's state, and the fields of every episode.
"""

from typing import Any

import numpy as np

from lsopt import lanes

STAY = -1
"""The move of a search that spends a step without a flip."""
INVALID = -2
"""The move that reports non-finite scores. It stops the run with a message."""
QUEUED = -3
"""The move of a step that makes the flips in its queue: see `queue_flip`."""
WORK_PER_LOOK = 0.25


def mix(x: Any) -> Any:
    """Scramble 64 bits: the finaliser of SplitMix64 (Steele, Lea and Flood 2014). Works on arrays too."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def random_bits(p: Any) -> Any:
    """64 random bits from the episode's own counter, `p.rng[0]`."""
    p.rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return mix(p.rng[0])


def uniform(p: Any) -> Any:
    """A float32 from [0, 1)."""
    return np.float32(np.int32(random_bits(p) >> np.uint64(40))) * np.float32(2.0**-24)


def below(p: Any, n: int) -> Any:
    """An integer from 0 to n - 1."""
    return np.int64(((random_bits(p) >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32))


def gain(p: Any, i: int) -> Any:
    """The gain of move `i` as a feature: float32, on a scale near 1."""
    return np.float32(p.gains[i]) * np.float32(p.gain_scale)


def looked(p: Any, neighbours: int) -> None:
    """Count neighbour evaluations and their work. A search calls this for the gains that it reads."""
    p.evaluations[0] += neighbours
    spend(p, neighbours * WORK_PER_LOOK)


def spend(p: Any, work: float) -> None:
    """Count work, in units of about a nanosecond. Steps, flips and `looked` count their own."""
    p.work_done[0] += work


def queue_flip(p: Any, i: int) -> None:
    """Add bit `i` to the flips of this step, of which there may be N. Then return QUEUED from `choose`.

    The flips are made in order after `choose` returns, and `moved` runs after each. Only the solution at
    the end of the step can become the best one.
    """
    p.flip_queue[min(p.flips_queued[0], p.n)] = i
    p.flips_queued[0] += 1


def queue_flips(p: Any, i: int, mask: Any) -> None:
    """`queue_flip` for bit `i + lane` of each true lane of a `lanes` mask, with no branch."""
    lanes.store_indices(p.flip_queue, min(p.flips_queued[0], p.n), i, mask)
    p.flips_queued[0] += lanes.count(mask)


def queue_restart(p: Any) -> None:
    """Queue the flips that lead to a random solution."""
    for i in range(p.n):
        if below(p, 2):
            queue_flip(p, i)
    spend(p, p.n)


def queue_return_to_best(p: Any) -> None:
    """Queue the flips that lead back to the best solution so far."""
    for i in range(p.n):
        if p.bits[i] != p.best_bits[i]:
            queue_flip(p, i)
    spend(p, p.n)


def add_to_pair(p: Any, a: int, b: int, amount: Any) -> None:
    """Add to both entries of two different bits in `p.pairs`."""
    p.pairs[a * p.stride + b] += amount
    p.pairs[b * p.stride + a] += amount


def progress(p: Any) -> float:
    """The share of the budget spent, from 0 to 1, be it steps, evaluations, work or time."""
    counted = max(p.step[0] / p.steps, evaluations_spent(p) / p.evaluation_limit)
    timed = p.time_spent + (p.work_done[0] - p.work_before) * p.time_per_work
    return min(1.0, max(max(counted, p.work_done[0] / p.work_limit), timed))


def evaluations_spent(p: Any) -> int:
    """A search that never calls `looked` pays one evaluation a step."""
    return p.evaluations[0] if p.evaluations[0] else p.step[0]


def highest(values: Any, n: int) -> Any:
    """The largest of the first `n` entries of a state array."""
    top = lanes.spread(values[0])
    for i in range(0, n, lanes.width()):
        top = lanes.maximum(top, lanes.where(lanes.inside(i, n), lanes.load(values, i), top))
    return lanes.largest(top)


def argbest(p: Any, values: Any) -> int:
    """The move with the highest entry in a state array; ties break at random."""
    top = highest(values, p.moves)
    ties, move = 0, p.moves
    for i in range(0, p.moves, lanes.width()):
        tied = (lanes.load(values, i) == top) & lanes.inside(i, p.moves)
        here = lanes.count(tied)
        ties += here
        move = min(move, i + lanes.first(tied) if here else p.moves)
    if ties <= 1:
        return move
    skip = below(p, ties)
    i = 0
    while True:
        here = lanes.count(lanes.load(values, i) == top)
        if skip < here:
            break
        skip -= here
        i += lanes.width()
    while True:
        skip -= values[i] == top
        if skip < 0:
            return i
        i += 1


def sample_softmax(p: Any, scores: Any, temperature: float) -> int:
    """Draw a move from softmax(scores / temperature). Overwrites `scores`."""
    top = highest(scores, p.moves)
    sharpness = np.float32(1.0 / temperature)
    sums = lanes.spread(np.float32(0))
    for i in range(0, p.moves, lanes.width()):
        weights = lanes.exp((lanes.load(scores, i) - top) * sharpness)
        weights = lanes.where(lanes.inside(i, p.moves), weights, np.float32(0))
        lanes.store(scores, i, weights)
        sums += weights
    # Inverse transform in two short stages: first the lane, by its column sum, then the move within it.
    left = uniform(p) * lanes.total(sums)
    lane = min(lanes.count(lanes.running_total(sums) <= left), min(lanes.width(), p.moves) - 1)
    left -= lanes.total(lanes.where(lanes.inside(0, lane), sums, np.float32(0)))
    move = lane
    for i in range(lane, p.moves - lanes.width(), lanes.width()):
        left -= scores[i]
        move += lanes.width() if left >= 0 else 0
    return move
