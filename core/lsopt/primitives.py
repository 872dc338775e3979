"""What compiled plugin functions call: random draws, choices among moves and accounting.

`p` is the episode: the instance's data, the problem's state, and the fields of every episode.
"""

from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.fields import Fields

STAY = -1
"""The move of a search that spends a step without a flip."""
INVALID = -2
"""The move that reports non-finite scores. It stops the run with a message."""
QUEUED = -3
"""The move of a step that makes the flips in its queue: see `queue_flip`."""
WORK_PER_LOOK = 0.25


def mix(x: Any) -> Any:
    """Scramble 64 bits: the finaliser of SplitMix64 (Steele, Lea and Flood 2014). Works on arrays too.

    Args:
        x: A uint64, or an array of them.

    Returns:
        Its hash, of the same type.

    Example:
        >>> hex(mix(np.array([0x9E3779B97F4A7C15], np.uint64))[0])
        '0xe220a8397b1dcdaf'
    """
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def random_bits(p: Fields) -> Any:
    """Draw from the episode's own counter, `p.rng[0]`.

    Args:
        p: The episode.

    Returns:
        64 random bits, as a uint64.

    Example:
        `heads = lsopt.random_bits(p) & np.uint64(1)`
    """
    p.rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return mix(p.rng[0])


def uniform(p: Fields) -> Any:
    """Draw a number at random.

    Args:
        p: The episode.

    Returns:
        A float32 from [0, 1).

    Example:
        `explore = lsopt.uniform(p) < 0.1`
    """
    return np.float32(np.int32(random_bits(p) >> np.uint64(40))) * np.float32(2.0**-24)


def below(p: Fields, n: int) -> Any:
    """Draw an integer at random.

    Args:
        p: The episode.
        n: How many there are to draw from, at most 2^32.

    Returns:
        An integer from 0 to n - 1.

    Example:
        `return lsopt.below(p, p.moves)`
    """
    return np.int64(((random_bits(p) >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32))


def gain(p: Fields, i: int) -> Any:
    """The gain of a move as a feature.

    Args:
        p: The episode.
        i: The move.

    Returns:
        `p.gains[i]` as a float32 on a scale near 1.

    Example:
        `return (lsopt.gain(p, i),)`
    """
    return np.float32(p.gains[i]) * np.float32(p.gain_scale)


def looked(p: Fields, neighbours: int) -> None:
    """Count neighbour evaluations and their work. A search calls this for the gains that it reads.

    Args:
        p: The episode.
        neighbours: How many gains it read.

    Example:
        `lsopt.looked(p, p.n)`, before `lsopt.argbest(p, p.gains)`
    """
    p.evaluations[0] += neighbours
    spend(p, neighbours * WORK_PER_LOOK)


def spend(p: Fields, work: float) -> None:
    """Count work, in units of about a nanosecond. Steps, flips and `looked` count their own.

    Args:
        p: The episode.
        work: About how many nanoseconds the caller's own loops took.

    Example:
        `lsopt.spend(p, 2.0 * p.n)`
    """
    p.work_done[0] += work


def queue_flip(p: Fields, i: int) -> None:
    """Add bit `i` to the flips of this step, of which there may be N. Then return QUEUED from `choose`.

    The flips are made in order after `choose` returns, and `moved` runs after each. Only the solution at
    the end of the step can become the best one.

    Args:
        p: The episode.
        i: The bit.

    Example:
        `lsopt.queue_flip(p, 0)`, `lsopt.queue_flip(p, 1)` and then `return lsopt.QUEUED`
    """
    p.flip_queue[min(p.flips_queued[0], p.n)] = i
    p.flips_queued[0] += 1


def queue_flips(p: Fields, i: int, mask: Any) -> None:
    """`queue_flip` for bit `i + lane` of each true lane of a `lanes` mask, with no branch.

    Args:
        p: The episode.
        i: The bit of the first lane.
        mask: Which lanes to flip.

    Example:
        `lsopt.queue_flips(p, i, (lanes.load(p.gains, i) > 0) & lanes.inside(i, p.n))`
    """
    lanes.store_indices(p.flip_queue, min(p.flips_queued[0], p.n), i, mask)
    p.flips_queued[0] += lanes.count(mask)


def queue_restart(p: Fields) -> None:
    """Queue the flips that lead to a random solution.

    Args:
        p: The episode.

    Example:
        `lsopt.queue_restart(p)` and then `return lsopt.QUEUED`
    """
    for i in range(p.n):
        if below(p, 2):
            queue_flip(p, i)
    spend(p, p.n)


def queue_return_to_best(p: Fields) -> None:
    """Queue the flips that lead back to the best solution so far.

    Args:
        p: The episode.

    Example:
        `lsopt.queue_return_to_best(p)` and then `return lsopt.QUEUED`
    """
    for i in range(p.n):
        if p.bits[i] != p.best_bits[i]:
            queue_flip(p, i)
    spend(p, p.n)


def add_to_pair(p: Fields, a: int, b: int, amount: Any) -> None:
    """Add to both entries of two bits in `p.pairs`, as a problem's `update_pairs` does.

    Args:
        p: The episode.
        a: One bit.
        b: A different one.
        amount: The change in what flipping either adds to the gain of the other.

    Example:
        `lsopt.add_to_pair(p, i, j, -2 * p.pairs[i * p.stride + j])`
    """
    p.pairs[a * p.stride + b] += amount
    p.pairs[b * p.stride + a] += amount


def progress(p: Fields) -> float:
    """How far the episode has come, be its budget in steps, evaluations, work or time.

    Args:
        p: The episode.

    Returns:
        The share of the budget that is spent, from 0 to 1.

    Example:
        `temperature = 1 - lsopt.progress(p)`
    """
    counted = max(p.step[0] / p.steps, evaluations_spent(p) / p.evaluation_limit)
    timed = p.time_spent + (p.work_done[0] - p.work_before) * p.time_per_work
    return min(1.0, max(max(counted, p.work_done[0] / p.work_limit), timed))


def evaluations_spent(p: Fields) -> int:
    """A search that never calls `looked` pays one evaluation a step."""
    return p.evaluations[0] if p.evaluations[0] else p.step[0]


def highest(values: Any, n: int) -> Any:
    """Find the largest entry of a state array.

    Args:
        values: An array of `p` or `s`, or a head's scores.
        n: How many of its entries count.

    Returns:
        The largest of the first `n`.

    Example:
        >>> highest([3, 7, 9], 2)
        7
    """
    top = lanes.spread(values[0])
    for i in range(0, n, lanes.width()):
        top = lanes.maximum(top, lanes.where(lanes.inside(i, n), lanes.load(values, i), top))
    return lanes.largest(top)


def argbest(p: Fields, values: Any) -> int:
    """Find the best move. Ties break at random.

    Args:
        p: The episode.
        values: An array of `p` or `s`, or a head's scores, with an entry for each move.

    Returns:
        A move with the highest entry.

    Example:
        `return lsopt.argbest(p, p.gains)`
    """
    top = highest(values, p.moves)
    ties, move = 0, 0
    for i in range(0, p.moves, lanes.width()):
        tied = (lanes.load(values, i) == top) & lanes.inside(i, p.moves)
        here = lanes.count(tied)
        ties += here
        move += here * (i + lanes.first(tied))
    if ties <= 1:
        return move if ties else p.moves  # with NaN, a move out of range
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


def sample_softmax(p: Fields, scores: Any, temperature: float) -> int:
    """Draw a move from softmax(scores / temperature).

    Args:
        p: The episode.
        scores: A float32 for each move. They are overwritten.
        temperature: A positive number. The lower it is, the greedier the choice.

    Returns:
        The move.

    Example:
        `return lsopt.sample_softmax(p, scores, 1.0)`
    """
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
