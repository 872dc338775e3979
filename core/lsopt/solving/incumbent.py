"""Watches the threads of `solve`: keeps the best bits, reports them, and decides when to stop."""

import dataclasses
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.engine.devices import Device
from lsopt.interfaces.problem import Instance
from lsopt.signals import StopSignal
from lsopt.solving.solution import Exact, Solution

_REPORT_SECONDS = 0.05
_REPORT_SHARE = 0.03  # of one thread's time, at most, goes into exact objectives for reports


class Incumbent:
    """The best of all episodes so far. `watch` is the evaluator's callback."""

    def __init__(
        self,
        instance: Instance,
        device: Device,
        limit: float | None,
        target: Exact | None,
        signal: StopSignal,
        report: Callable[[Solution], None] | None,
    ) -> None:
        self.stopped = ""
        self._instance, self._device, self._target, self._signal = instance, device, target, signal
        self._limit, self._report = limit or math.inf, report
        self._bound = instance.problem.bound(instance)
        self._value: float = -math.inf
        self._bits = np.zeros(instance.size, np.int8)
        self._scored: Solution | None = None
        self._reported: tuple[int, Exact] | None = None
        self._began: float | None = None
        self._due, self._scoring_seconds = _REPORT_SECONDS, 0.0
        self._lock = threading.Lock()
        if report:
            self.best()  # learn what a report costs, before the clock runs

    @property
    def seconds(self) -> float:
        return 0.0 if self._began is None else self._device.clock() - self._began

    def best(self) -> Solution:
        if self._scored is None:
            began = self._device.clock()
            self._scored = Solution.of(self._instance, self._bits)
            self._scoring_seconds = self._device.clock() - began
        return self._scored

    def watch(self, space: dict[str, Any], seconds: float) -> bool:
        values = self._device.get(space["p.score"][:, 0])
        slot = int(values.argmax())
        value = values[slot].item()
        with self._lock:
            if self._began is None:
                self._began = self._device.clock() - seconds
            if value > self._value:
                self._value, self._bits, self._scored = value, self._bits_in(space, slot), None
                self.stopped = self._achieved() or self.stopped
            elif value == self._value and not self.stopped and space["p.done"][slot, 0]:
                # Among equals, the result must not depend on which thread came first.
                bits = self._bits_in(space, slot)
                if bits.tobytes() < self._bits.tobytes():
                    self._bits, self._scored = bits, None
            now = self.seconds
            if self._signal.number or now >= self._limit:
                self.stopped = self.stopped or ("interrupted" if self._signal.number else "time limit")
            if not self.stopped and self._due <= now < self._limit - 2 * self._scoring_seconds:
                self.announce()
                self._due = now + max(_REPORT_SECONDS, self._scoring_seconds / _REPORT_SHARE)
        return bool(self.stopped)

    def announce(self) -> None:
        """Report the best solution, if its worth is new."""
        if self._report and (worth := (self.best().violations, self.best().exact)) != self._reported:
            self._reported = worth
            self._report(dataclasses.replace(self.best(), seconds=self.seconds))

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
