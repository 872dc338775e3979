"""A program: one function called once per job, on views of named arrays. Each device compiles it."""

import collections
import functools
import textwrap
import zlib
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from lsopt.compiler.linker import define, digest
from lsopt.errors import PluginError

LOOP = "    for job in range(first, last):\n        slot = (job - first) % slots"
"""The opening of an entry that runs its jobs one after another."""


def row(array: Any, index: int, tag: int) -> Any:
    """One row of a 2-D array. Views with different tags promise not to overlap."""
    return array[index]


def window(array: Any, start: int, stop: int, tag: int) -> Any:
    """A slice of a 1-D array."""
    return array[start:stop]


def clear(view: Any, wanted: int) -> None:
    """Zero a view, if that is wanted."""
    for i in range(len(view) if wanted else 0):
        view[i] = 0


def warm(view: Any, wanted: bool) -> None:
    """Ask for a view to be brought into the cache, if that is wanted. Only the CPU acts on it."""


@functools.cache
def _group_type(fields: tuple[str, ...]) -> type:
    return collections.namedtuple(f"Group{digest(fields)[:8]}", fields)


class Program:
    """Collects the statements that run for each `job`, in the workspace row `slot`."""

    def __init__(self) -> None:
        self.arrays: list[str] = []
        self._lines: list[str] = []
        self._names: dict[str, Any] = {"row": row, "window": window, "clear": clear, "warm": warm}

    def array(self, name: str) -> str:
        """Make the array `name` an argument, and return the expression for it."""
        if name not in self.arrays:
            self.arrays.append(name)
        return f"a{self.arrays.index(name)}"

    def item(self, name: str, index: object) -> str:
        return f"{self.array(name)}[{index}]"

    def row(self, name: str, index: str) -> str:
        return self.let(f"row({self.array(name)}, {index}, {zlib.crc32(name.encode())})")

    def window(self, name: str, start: str, stop: str) -> str:
        return self.let(f"window({self.array(name)}, {start}, {stop}, {zlib.crc32(name.encode())})")

    def let(self, expression: str) -> str:
        """Evaluate an expression once, and return the name of its value."""
        name = f"v{len(self._lines)}"
        self.do(f"{name} = {expression}")
        return name

    def do(self, statement: str) -> None:
        self._lines.append(statement)

    def group(self, fields: Mapping[str, str]) -> str:
        """A named tuple of expressions."""
        fields = fields or {"empty": "0"}
        if "index" in fields:  # the CUDA compiler would take it for the method of tuples
            raise PluginError("A plugin's state or data cannot be named 'index'. Choose another name.")
        group_type = _group_type(tuple(fields))
        self._names[group_type.__name__] = group_type
        return self.let(f"{group_type.__name__}({', '.join(fields.values())})")

    def call(self, function: Callable[..., Any], *arguments: str) -> None:
        name = f"f{len(self._lines)}"
        self._names[name] = function
        self.do(f"{name}({', '.join(arguments)})")

    def entry(self, opening: str, **names: Any) -> FunctionType:
        """The function `(first, last, slots, *arrays)`. `opening` defines `job` and `slot`."""
        arguments = ", ".join(map(self.array, self.arrays))
        body = textwrap.indent("\n".join(self._lines), " " * 8)
        return define(
            f"def entry(first, last, slots, {arguments}):\n{opening}\n{body}", **self._names, **names
        )
