"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983), with no exponential or draw per attempt."""

import itertools
import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins import noise

# Sweeping
_REACH = 512  # the gains that one step may read: steps must cost alike for a time limit to be kept

# The lengths of anneals
_DESCENT_SWEEPS, _FIRST_SWEEPS = 3, 32
_SWEEPS_PER_BIT = 20  # past this, several anneals do better than one
_TRIAL_SHARE = 0.02  # of the budget: anneals of growing length give a good solution early
_SHORT_SHARE, _CHEAP = 0.25, 0.01  # of the budget: for all short anneals, and at most for one
_ROOM_FOR_ANOTHER = 1.5  # with less than this many longest anneals left, the next one takes it all
_ENDLESS = 1 << 60

# Temperatures
_USUAL_HOT, _USUAL_COLD = 0.11, 0.0005  # the shares of worse flips accepted, where nothing is tuned
_HOT_ON_ONE_BIT, _HOTTEST = 2.4, 0.4  # a small instance freezes sooner, so it starts hotter
_COLD_FLIPS_PER_SWEEP = 0.4  # and it meets its optimum while a flip now and then is still accepted
_QUENCH, _QUENCH_LOG_DROP = 0.985, 4.0  # from this phase on it is so much colder that nothing worse is taken
_REHEATS = 5  # the doublings of the first temperature that are tried in turn after stalls
_FLOOR = 1.5  # the first temperature is at least this many times `hot` times the mean loss
_SAMPLE = 512  # the gains from which temperatures are set
_LOG_COLDEST, _LOG_HOTTEST, _BISECTIONS = -45.0, 6.0, 12  # the range searched, around a typical gain
_LOG_ON_A_PLATEAU = -1.0  # where no flip is worse, the gains say nothing about the temperature
_LOG_NEGLIGIBLE = -30.0  # a chance below this counts as this

# Counted work, in nanoseconds
_STEP_WORK, _SWEEP_WORK, _EXPONENTIAL_WORK = 4.0, 30.0, 6.0


class Annealing(lsopt.LocalSearch):
    """Simulated annealing, with temperatures set from the instance and a schedule fitted to the budget.

    It sweeps the bits in order, and a step ends at the next flip that the Metropolis rule accepts. A descent
    comes first, then short anneals, then long ones, of which the last takes all that is left.
    """

    name = "annealing"
    parameters = ("hot", "cold", "sweeps")
    hot: float | None = lsopt.option(
        None,
        "The first temperature, as the share of worse flips it accepts at a local optimum; auto tunes it.",
        above=0,
        maximum=0.9,
    )
    cold: float | None = lsopt.option(None, "The last temperature, likewise.", above=0, maximum=0.9)
    sweeps: int | None = lsopt.option(
        None, "The longest anneal, repeated if the budget allows; auto is 20N.", minimum=4, maximum=1 << 40
    )

    def check(self) -> None:
        if self.hot and self.cold and self.cold > self.hot:
            raise lsopt.InputError(f"annealing needs cold ≤ hot, but cold={self.cold} and hot={self.hot}.")

    def grid(self, size: int) -> np.ndarray:
        hots = [self.hot] if self.hot else [0.02, 0.05, 0.1, 0.2, 0.4]
        colds = [self.cold] if self.cold else [0.0005, 0.002, 0.01, 0.05]
        return np.array(list(itertools.product(hots, colds, [self.sweeps or _SWEEPS_PER_BIT * size])))

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        size = instance.size
        hot = self.hot or min(_HOTTEST, max(_USUAL_HOT, _HOT_ON_ONE_BIT / math.sqrt(size)))
        cold = self.cold or min(hot, max(_USUAL_COLD, _COLD_FLIPS_PER_SWEEP / size))
        return np.array([hot, cold, self.sweeps or _SWEEPS_PER_BIT * size])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        counts = dict.fromkeys(("cursor", "sweeps", "length", "stalls"), (np.int64, 1))
        reals = dict.fromkeys(("began", "log_hot", "log_cold", "last_value"), (np.float64, 1))
        return counts | reals | {"temperature": (np.float32, 1), "noise": noise.state(shape)}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        noise.start(p, s.noise)
        s.length[0] = _DESCENT_SWEEPS

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        if s.cursor[0] >= p.n:
            _begin_sweep(p, s)
        lsopt.spend(p, _STEP_WORK)
        cursor, shift, temperature = s.cursor[0], s.noise.shift[0], s.temperature[0]
        stop = min(p.n, cursor + _REACH)
        at = cursor & -lanes.width()
        while at < stop:
            margins = (
                lanes.real(lanes.load(p.gains, at)) + lanes.load(s.noise.draws, at + shift) * temperature
            )
            accepted = lanes.where(lanes.inside(at, cursor), np.float32(0), margins) > np.float32(0)
            if lanes.count(accepted):
                move = at + lanes.first(accepted)
                if move >= stop:
                    break
                lsopt.looked(p, move + 1 - cursor)
                s.cursor[0] = move + 1
                return move
            at += lanes.width()
        lsopt.looked(p, stop - cursor)
        s.cursor[0] = stop
        return lsopt.STAY


def _begin_sweep(p: lsopt.Fields, s: Any) -> None:
    spent = lsopt.progress(p)
    lsopt.spend(p, _SWEEP_WORK)
    s.cursor[0] = 0
    s.sweeps[0] += 1
    if s.sweeps[0] >= s.length[0]:
        _begin_anneal(p, s, spent)
    if s.length[0] == _DESCENT_SWEEPS:
        return
    # One sweep ahead, so that a budget of few sweeps still ends cold.
    elapsed = (spent - s.began[0]) * (1 + 1 / max(1, s.sweeps[0])) / max(1e-9, 1 - s.began[0])
    phase = max((s.sweeps[0] + 2) / s.length[0], elapsed)
    cooled = s.log_hot[0] + phase * (s.log_cold[0] - s.log_hot[0])
    s.temperature[0] = math.exp(cooled - (_QUENCH_LOG_DROP if phase > _QUENCH else 0.0))
    noise.begin_sweep(p, s.noise)


def _next_length(p: lsopt.Fields, s: Any, spent: float) -> int:
    """Many short anneals find narrow optima that a long one passes by, so they get a share while cheap."""
    sweep_cost = (spent - s.began[0]) / s.sweeps[0]
    longest = int(p.params[2])
    length = min(longest, max(_FIRST_SWEEPS, 2 * s.length[0]))
    short = min(longest, max(_FIRST_SWEEPS, p.n))
    if spent < _SHORT_SHARE and short * sweep_cost < _CHEAP:
        return min(length, short)
    if spent + length * sweep_cost < _TRIAL_SHARE:
        return length
    return longest if _ROOM_FOR_ANOTHER * longest * sweep_cost < 1 - spent else _ENDLESS


def _begin_anneal(p: lsopt.Fields, s: Any, spent: float) -> None:
    """Set the length and the temperatures, at the local optimum where the last anneal ended."""
    s.length[0] = _next_length(p, s, spent)
    s.sweeps[0], s.began[0] = 0, spent
    # An anneal that ended where it began may never have left, so the next ones start hotter, in a cycle.
    s.stalls[0] = (s.stalls[0] + 1) % _REHEATS if p.value[0] == s.last_value[0] else 0
    s.last_value[0] = p.value[0]
    # A few loosely bound bits could make up the whole share while all the others stay frozen.
    floor = math.log(_FLOOR * p.params[0] * _mean_loss(p) + 1e-300)
    s.log_hot[0] = max(_log_temperature(p, p.params[0]), floor) + s.stalls[0] * math.log(2)
    s.log_cold[0] = min(s.log_hot[0], _log_temperature(p, p.params[1]))
    lsopt.looked(p, min(p.n, _SAMPLE))


def _mean_loss(p: lsopt.Fields) -> float:
    sampled, total = min(p.n, _SAMPLE), 0.0
    for k in range(sampled):
        total += max(0.0, -float(p.gains[k * p.n // sampled]))
    return total / sampled


def _log_temperature(p: lsopt.Fields, share: float) -> float:
    """The log of the temperature that accepts this share of the worse flips, by bisection."""
    typical = -math.log(p.gain_scale)
    low, high, sampled = typical + _LOG_COLDEST, typical + _LOG_HOTTEST, min(p.n, _SAMPLE)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        coldness, excess = math.exp(-middle), 0.0
        for k in range(sampled):
            gain = p.gains[k * p.n // sampled]
            if gain < 0:
                excess += math.exp(max(_LOG_NEGLIGIBLE, gain * coldness)) - share
        if excess >= 0:
            high = middle
        else:
            low = middle
    lsopt.spend(p, _BISECTIONS * sampled * _EXPONENTIAL_WORK)
    return high if low > typical + _LOG_COLDEST else typical + _LOG_ON_A_PLATEAU
