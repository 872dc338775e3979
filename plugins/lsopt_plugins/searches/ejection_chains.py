"""Annealing whose moves are ejection chains (Glover 1996), for constraints that are written as penalties.

Between two solutions that keep the constraints lies a wall as high as the penalty, which single flips
cross only when it is far too hot for the objective to matter. A chain flips one bit, then the bits that
make up for it, and is judged as a whole: two flips swap an item, and four swap two jobs.
"""

import itertools
import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

# The chain
_DRAWN_SHARE, _DRAWS = 0.5, 8  # of second flips are drawn at random, so that chains from one bit differ
_DRAWN_LOSS = 0.5  # a drawn flip may add this share to the loss, at most
_DEEPENING = 2.0  # a chain ends when its next flip would add this many times its loss
_REPAIR, _IDLE_FLIPS = 0.02, 8  # it also ends after so many flips that win back less than this share
_LOOSE_SHARE, _LOOSE_DRAWS = 0.25, 3  # of chains go on only with bits that moved lately, as slack bits do
_CLOCK_PERIOD = 1 << 31
_SCAN_PER_LINK = 24  # reading this many gains in a row costs as much as following one link

# The schedule
_COOLING = 0.05  # how far the log of the temperature falls when a worse solution is accepted
_REHEATING = 2.0  # and how far it rises when an anneal begins
_LOG_CEILING = 100.0  # where nothing is worse, the temperature would rise for ever
_GIVEN_START_CHILL = 15.0  # below a typical gain, so that a given solution is first searched around
_STEERING_INTERVAL = 256  # chains, since a large instance may get through less than one sweep
_FIRST_SWEEPS, _LONGEST_SWEEPS = 8, 2000
_SHORT_SHARE = 0.1  # of the budget: anneals of doubling length give a good solution early
_ENDLESS = 1 << 60

# Counted work, in nanoseconds
_KICK_WORK, _PICK_WORK, _DRAW_WORK, _LINK_WORK, _COPY_WORK = 35.0, 15.0, 3.0, 2.0, 0.05


class EjectionChains(lsopt.LocalSearch):
    """Annealing on chains of flips, which cross the walls that penalties put between feasible solutions.

    The temperature is steered so that a set share of the chains ends in a worse solution. It therefore finds
    the scale of the objective, however far that lies below the penalty's.
    """

    name = "ejection-chains"
    parameters = ("hot", "cold")
    uses_structure = True
    reads_structure = True
    hot: float | None = lsopt.option(
        None, "The share of chains that may worsen as an anneal begins; auto tunes it.", above=0, maximum=0.9
    )
    cold: float | None = lsopt.option(None, "The share as it ends, likewise.", above=0, maximum=0.9)

    def grid(self, size: int) -> np.ndarray:
        hots = [self.hot] if self.hot else [0.03, 0.1, 0.3]
        colds = [self.cold] if self.cold else [0.0001, 0.0005, 0.0025]
        return np.array(list(itertools.product(hots, colds)))

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`before` holds gains as the chain found them, and a value above all gains for the chain's bits.

        `clock` counts accepted chains. A chain may use the bits whose `moved_at` is `oldest` or later.
        """
        counts = ("cursor", "sweeps", "length", "depth", "idle_flips", "follows_links", "reached_count")
        reals = ("log_temperature", "share", "began", "allowed_loss")
        return {
            **dict.fromkeys(counts, (np.int64, 1)),
            **dict.fromkeys(reals, (np.float64, 1)),
            **dict.fromkeys(("before", "keys"), (shape.gain_type, shape.size)),
            **dict.fromkeys(("chain", "reached", "moved_at"), (np.int32, shape.size + 1)),
            **dict.fromkeys(("clock", "oldest"), (np.int32, 1)),
            "is_reached": (np.int8, shape.size),
            "first_value": (shape.value_type, 1),
        }

    def start(self, p: lsopt.Fields, s: Any) -> None:
        s.follows_links[0] = p.has_structure and _SCAN_PER_LINK * p.linked_start[p.n] < p.n * p.n
        s.log_temperature[0] = -math.log(p.gain_scale) - (_GIVEN_START_CHILL if p.given_start else 0.0)
        s.length[0] = _FIRST_SWEEPS

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        move = _next_flip(p, s) if s.depth[0] else _first_flip(p, s)
        loss = s.first_value[0] - p.value[0]
        if move >= 0:
            gain = p.gains[move]
            if loss - gain <= s.allowed_loss[0]:
                s.log_temperature[0] -= _COOLING if gain < loss else 0.0
                _accept(s, move)
                return move
            s.idle_flips[0] += gain < _REPAIR * loss
            if s.depth[0] == 0 or (-gain <= _DEEPENING * loss and s.idle_flips[0] <= _IDLE_FLIPS):
                _extend(p, s, move)
                return move
        for place in range(s.depth[0]):
            lsopt.queue_flip(p, s.chain[place])
        s.depth[0] = 0
        return lsopt.QUEUED


def _first_flip(p: lsopt.Fields, s: Any) -> int:
    """Begin a chain, and draw the loss at which it may end. Bits take turns, but cheap flips push in."""
    if s.cursor[0] >= p.n:
        _begin_sweep(p, s)
    if s.cursor[0] % _STEERING_INTERVAL == 0:
        _lower_share(p, s)
    move, rival = s.cursor[0], lsopt.below(p, 2 * p.n)
    s.cursor[0] += 1
    if rival < p.n and p.gains[rival] > p.gains[move]:
        move = rival
    # This rise cancels the falls when just the wanted share of chains is accepted with a loss.
    s.log_temperature[0] += _COOLING * s.share[0]
    s.allowed_loss[0] = -math.exp(s.log_temperature[0]) * math.log(1.0 - lsopt.uniform(p))
    s.first_value[0], s.idle_flips[0], s.oldest[0] = p.value[0], 0, 0
    if lsopt.uniform(p) < _LOOSE_SHARE:
        for _ in range(_LOOSE_DRAWS):
            s.oldest[0] = max(s.oldest[0], s.moved_at[lsopt.below(p, p.n)])
    lsopt.looked(p, 2)
    lsopt.spend(p, _KICK_WORK)
    return move


def _accept(s: Any, last: int) -> None:
    s.clock[0] = (int(s.clock[0]) + 1) % _CLOCK_PERIOD
    s.moved_at[last] = s.clock[0]
    for place in range(s.depth[0]):
        s.moved_at[s.chain[place]] = s.clock[0]
    s.depth[0] = 0


def _extend(p: lsopt.Fields, s: Any, move: int) -> None:
    """Add a flip to the chain, before it is made."""
    if s.follows_links[0]:
        _reach_links(p, s, move)
    elif s.depth[0] == 0:
        for i in range(0, p.n, lanes.width()):
            lanes.store(s.before, i, lanes.load(p.gains, i))
        lsopt.spend(p, _COPY_WORK * p.n)
    s.before[move] = -(p.lowest_gain + 1)
    s.chain[s.depth[0]] = move
    s.depth[0] += 1


def _reach_links(p: lsopt.Fields, s: Any, move: int) -> None:
    """List the bits whose gains this flip is the first of its chain to change."""
    count = s.reached_count[0]
    if s.depth[0] == 0:
        for place in range(count):
            s.is_reached[s.reached[place]] = 0
        s.reached[0], s.is_reached[move], count = move, 1, 1
    for link in range(p.linked_start[move], p.linked_start[move + 1]):
        bit = p.linked[link]
        if not s.is_reached[bit]:
            s.is_reached[bit], s.before[bit], s.reached[count] = 1, p.gains[bit], bit
            count += 1
    s.reached_count[0] = count
    lsopt.spend(p, _LINK_WORK * (p.linked_start[move + 1] - p.linked_start[move]))


def _next_flip(p: lsopt.Fields, s: Any) -> int:
    """A flip whose gain the chain has raised, usually the best one, or -1 if there is none."""
    if s.depth[0] == 1 and lsopt.uniform(p) < _DRAWN_SHARE:
        move = _drawn_flip(p, s)
        if move >= 0:
            return move
    lsopt.spend(p, _PICK_WORK)
    if s.follows_links[0]:
        return _best_reached(p, s)
    for i in range(0, p.n, lanes.width()):
        gains = lanes.load(p.gains, i)
        usable = (gains > lanes.load(s.before, i)) & (lanes.load(s.moved_at, i) >= s.oldest[0])
        lanes.store(s.keys, i, lanes.where(usable, gains, p.lowest_gain))
    lsopt.looked(p, p.n)
    move = lsopt.argbest(p, s.keys)
    return move if s.keys[move] > p.lowest_gain else -1


def _usable(p: lsopt.Fields, s: Any, bit: int) -> bool:
    return (p.gains[bit] > s.before[bit]) & (s.moved_at[bit] >= s.oldest[0])


def _best_reached(p: lsopt.Fields, s: Any) -> int:
    count = s.reached_count[0]
    best, best_gain, place = -1, p.lowest_gain, lsopt.below(p, count)  # so that ties break at random
    for _ in range(count):
        bit = s.reached[place]
        if _usable(p, s, bit) & (p.gains[bit] > best_gain):
            best, best_gain = bit, p.gains[bit]
        place = place + 1 if place + 1 < count else 0
    lsopt.looked(p, count)
    lsopt.spend(p, count)
    return best


def _drawn_flip(p: lsopt.Fields, s: Any) -> int:
    first = p.linked_start[s.chain[0]]
    count = p.linked_start[s.chain[0] + 1] - first if p.has_structure else p.n
    worst_gain = _DRAWN_LOSS * (p.value[0] - s.first_value[0])
    for _ in range(_DRAWS if count else 0):
        drawn = lsopt.below(p, count)
        bit = p.linked[first + drawn] if p.has_structure else drawn
        lsopt.looked(p, 1)
        lsopt.spend(p, _DRAW_WORK)
        if _usable(p, s, bit) and p.gains[bit] > worst_gain:
            return bit
    return -1


def _lower_share(p: lsopt.Fields, s: Any) -> None:
    """Over an anneal, the share of worsening chains falls from `hot` to `cold`."""
    by_budget = (lsopt.progress(p) - s.began[0]) / max(1e-9, 1 - s.began[0])
    phase = max(s.sweeps[0] / s.length[0], by_budget)
    s.share[0] = p.params[0] * math.exp(phase * math.log(p.params[1] / p.params[0]))
    s.log_temperature[0] = min(s.log_temperature[0], _LOG_CEILING)


def _begin_sweep(p: lsopt.Fields, s: Any) -> None:
    s.cursor[0] = 0
    s.sweeps[0] += 1
    if s.sweeps[0] >= s.length[0]:
        spent = lsopt.progress(p)
        s.length[0] = _next_length(s, spent)
        s.sweeps[0], s.began[0] = 0, spent
        s.log_temperature[0] += _REHEATING


def _next_length(s: Any, spent: float) -> int:
    """The sweeps of the next anneal. The last one takes all that is left of the budget."""
    sweep_cost = (spent - s.began[0]) / s.sweeps[0]
    doubled = min(_LONGEST_SWEEPS, 2 * s.length[0])
    if spent + doubled * sweep_cost < _SHORT_SHARE:
        return doubled
    return _LONGEST_SWEEPS if 1.5 * _LONGEST_SWEEPS * sweep_cost < 1 - spent else _ENDLESS
