"""Ctrl-C and SIGTERM end a job in good order."""

import signal
import threading
from typing import Any


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a job early. `result` holds the best that it had found.

    Example:
        `except lsopt.Interrupted as interruption: best = interruption.result`
    """

    def __init__(self, result: Any, signal_number: int) -> None:
        super().__init__()
        self.result, self.signal_number = result, signal_number


class StopSignal:
    """Within this context the first Ctrl-C or SIGTERM only sets `number`. A second ends the job at once."""

    def __init__(self) -> None:
        self.number = 0
        self._previous: dict[int, Any] = {}

    def _handle(self, number: int, frame: Any) -> None:
        if self.number:
            raise KeyboardInterrupt
        self.number = number

    def __enter__(self) -> "StopSignal":
        if threading.current_thread() is threading.main_thread():
            self._previous = {n: signal.signal(n, self._handle) for n in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *failure: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
