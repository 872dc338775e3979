"""Cuts long episodes into short kernel calls, so that the clock and Ctrl-C are seen between them."""

import math
from dataclasses import dataclass

_LONGEST_SECONDS = 0.01
_FEWEST_SLICES = 12
_FIRST_WORK = 64.0  # a step or two, since a plugin may count far less work than it does
_GROWTH = 8.0
_LAST_SECONDS = 1e-4  # with less than this left, one more slice takes it all


@dataclass(frozen=True)
class Slice:
    """One call. Within it, the share of the time limit that is spent is taken to rise with the work."""

    until: float
    """The counted work at which the call returns."""
    time_spent: float
    time_per_work: float
    work_before: float


class Pacer:
    """Learns how fast one worker's work goes, and sizes its slices by that. `limit` is in seconds."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit or math.inf
        self._aim = min(_LONGEST_SECONDS, self.limit / _FEWEST_SLICES)
        self._longest, self._seconds_per_work = _FIRST_WORK, 1e-9
        self._promised = 0.0

    def begin_episode(self) -> None:
        self._promised = 0.0

    def next_slice(self, work: float, seconds: float) -> Slice:
        """The slice that follows, once this much work is done in this many seconds."""
        left = self.limit - seconds
        wanted = min(self._aim, max(left / 2, min(left, _LAST_SECONDS)))
        length = max(1.0, min(self._longest, wanted / self._seconds_per_work))
        # Progress never falls back below where the last slice ended.
        spent = max(seconds / self.limit, self._promised)
        self._promised = max(spent, min(1.0, (seconds + length * self._seconds_per_work) / self.limit))
        return Slice(work + length, spent, (self._promised - spent) / length, work)

    def measure(self, work: float, seconds: float) -> None:
        """Take note of what a slice did, and how long it took."""
        if work >= self._longest / _GROWTH**2 or seconds > self._aim:
            self._seconds_per_work = seconds / max(work, 1.0)
            self._longest = max(_FIRST_WORK, _GROWTH * work)
