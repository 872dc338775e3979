"""What the benchmarks share: timing a process, and printing Markdown tables."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

LSOPT = [sys.executable, "-m", "lsopt_cli"]


@dataclass(frozen=True)
class Measured:
    output: str
    seconds: float
    gigabytes: float
    """Peak resident memory."""

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def measured(*command: object, code: int = 0, **options: Any) -> Measured:
    """Run a command, which must exit with `code`."""
    words, began = list(map(str, command)), time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options) as child:
        assert child.stdout
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != code:
        sys.exit(f"This did not exit with {code}: {subprocess.list2cmdline(words)}")
    return Measured(output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9)


def header(*titles: str) -> None:
    """Start a table whose columns after the first hold numbers."""
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
