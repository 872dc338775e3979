"""Ctrl-C and SIGTERM end a job in good order."""

import signal
import threading
import time
from typing import Any

_ECHO_SECONDS = 0.5  # `timeout` signals the process and then its group, so one request may arrive twice


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a job early. `result` holds the best that it had found.

    Example:
        `except lsopt.Interrupted as interruption: best = interruption.result`
    """

    def __init__(self, result: Any, signal_number: int) -> None:
        super().__init__()
        self.result, self.signal_number = result, signal_number


class StopSignal:
    """In this context the first Ctrl-C or SIGTERM only sets `number`. A later one ends the job at once."""

    def __init__(self) -> None:
        self.number, self._received = 0, 0.0
        self._previous: dict[int, Any] = {}

    def _handle(self, number: int, frame: Any) -> None:
        if not self.number:
            self.number, self._received = number, time.monotonic()
        elif time.monotonic() - self._received > _ECHO_SECONDS:
            abandoned = KeyboardInterrupt()
            vars(abandoned).update(signal_number=number)  # for the exit code
            raise abandoned

    def __enter__(self) -> "StopSignal":
        if threading.current_thread() is threading.main_thread():
            self._previous = {n: signal.signal(n, self._handle) for n in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *failure: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
