"""What surrounds any long job: progress reports, stop signals and the thread counts of libraries."""

import contextlib
import functools
import platform
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from lsopt import registry
from lsopt.plugin import Plugin


@dataclass(frozen=True)
class Progress:
    """A report from a job under way. One with a `note` carries nothing else."""

    stage: str = ""
    done: int = 0
    total: int = 0
    score: float | None = None
    """The best so far: a validation score, or in `solve` an objective."""
    seconds_left: float | None = None
    note: str = ""


Observer = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The observer of a job that nobody watches."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a job early. `result` holds the best that it had found."""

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


@contextlib.contextmanager
def single_threaded_libraries(with_torch: bool) -> Iterator[None]:
    """BLAS and torch round differently at each thread count, and their threads would spin against ours."""
    import threadpoolctl

    with contextlib.ExitStack() as stack:
        if with_torch:
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpoolctl.threadpool_limits(1, "blas"))
        yield


def versions(plugins: list[Plugin]) -> dict[str, str]:
    """The versions of Python, of the libraries that affect results, and of the plugins' packages."""
    packages = registry.installed().packages
    names = {"lsopt", "numpy", "numba", "torch", "cmaes"} | {packages.get(type(p), "lsopt") for p in plugins}
    found = {name: _version(name) for name in sorted(names)}
    return {"python": sys.version.split()[0], "platform": platform.platform()} | {
        k: v for k, v in found.items() if v
    }


@functools.cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""
