"""Watches the threads of `solve`: keeps the best solution, reports it, and decides when to stop."""

import dataclasses
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.engine.devices import Device
from lsopt.interfaces.problem import Instance
from lsopt.solving.solution import Exact, Solution

_REPORT_SECONDS = 0.05
_REPORT_SHARE = 0.03  # of one thread's time, at most, goes into exact objectives for reports


class Incumbent:
    """The best solution so far. Episodes reach it through `watch`, and everything else through `offer`."""

    def __init__(
        self,
        instance: Instance,
        device: Device,
        limit: float | None,
        target: Exact | None,
        interrupted: Callable[[], object],
        report: Callable[[Solution], None] | None,
    ) -> None:
        self.stopped = ""
        """Why the search must end, once it must: see `Solution.stopped`."""
        self._instance, self._device, self._target = instance, device, target
        self._interrupted = interrupted
        self._limit, self._report = limit or math.inf, report
        self._bound = instance.problem.bound(instance)
        self._best: Solution | None = None
        # Episodes are compared by their running value, and their bits are scored only when asked for.
        self._value: float = -math.inf
        self._bits = np.zeros(instance.size, np.int8)
        self._unscored = False
        self._began: float | None = None
        self._before_pause = 0.0
        self._due, self._scoring_seconds = _REPORT_SECONDS, 0.0
        self._lock = threading.Lock()
        if report:
            self._scored(self._bits)  # learn what a report costs, before the clock runs

    @property
    def seconds(self) -> float:
        """The time since the search began, without compiling."""
        return self._before_pause if self._began is None else self._device.clock() - self._began

    def start_clock(self, already: float = 0.0) -> None:
        if self._began is None:
            self._began = self._device.clock() - already - self._before_pause

    def pause_clock(self) -> None:
        """Stop counting time until `start_clock`, as while a kernel compiles."""
        self._before_pause, self._began = self.seconds, None

    def search_past_the_bound(self) -> None:
        """Do not stop at a solution that none can beat, since others are wanted too."""
        self._bound = None

    def best(self) -> Solution:
        if self._unscored or self._best is None:
            self._unscored = False
            found = self._scored(self._bits)
            if self._best is None or found.rank <= self._best.rank:
                self._best = found
        return self._best

    def offer(self, bits: np.ndarray) -> bool:
        """Keep these bits if they are better than the best, and say whether they were."""
        found = self._scored(np.array(bits, np.int8))
        if (self._best or self._unscored) and found.rank >= self.best().rank:
            return False
        self._best = found
        if self._target is not None and found.reaches(self._target):
            self.stopped = self.stopped or "target"
        return True

    def should_stop(self) -> bool:
        if not self.stopped and self._interrupted():
            self.stopped = "interrupted"
        if not self.stopped and self.seconds >= self._limit:
            self.stopped = "time limit"
        return bool(self.stopped)

    def watch(self, space: dict[str, Any], seconds: float) -> bool:
        """The evaluator's callback."""
        values = self._device.get(space["p.score"][:, 0])
        slot = int(values.argmax())
        value = values[slot].item()
        with self._lock:
            self.start_clock(seconds)
            if value > self._value:
                self._value, self._bits, self._unscored = value, self._bits_in(space, slot), True
                self.stopped = self._achieved() or self.stopped
            elif value == self._value and not self.stopped and space["p.done"][slot, 0]:
                # Among equals, the result must not depend on which thread came first.
                bits = self._bits_in(space, slot)
                if bits.tobytes() <= self._bits.tobytes():
                    self._bits, self._unscored = bits, True
            now = self.seconds
            if not self.should_stop() and self._due <= now < self._limit - 2 * self._scoring_seconds:
                self.announce()
                self._due = now + max(_REPORT_SECONDS, self._scoring_seconds / _REPORT_SHARE)
        return bool(self.stopped)

    def announce(self) -> None:
        if self._report:
            self._report(dataclasses.replace(self.best(), seconds=self.seconds))

    def _scored(self, bits: np.ndarray) -> Solution:
        began = self._device.clock()
        solution = Solution.of(self._instance, bits)
        self._scoring_seconds = self._device.clock() - began
        return solution

    def _bits_in(self, space: dict[str, Any], slot: int) -> np.ndarray:
        return self._device.get(space["p.best_bits"][slot, : self._instance.size]).copy()

    def _achieved(self) -> str:
        if self._bound is not None and self._value >= self._bound:
            return "bound"
        if self._target is None:
            return ""
        instance = self._instance
        scaled = self._value * instance.unit
        wanted = float(self._target) * (1 if instance.sense == "max" else -1)
        # The running value may be rounded, so it only says when an exact check is worth its time.
        slack = 1e-9 * (abs(scaled) + abs(instance.offset) + instance.unit / instance.gain_scale)
        near = scaled + instance.offset >= wanted - slack
        return "target" if near and self.best().reaches(self._target) else ""
