"""A program: one function called once per job, on views of named arrays. Each device compiles it."""

import collections
import contextlib
import functools
import textwrap
import zlib
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any

from lsopt.compiler.linker import define, digest


def item(array: Any, index: int | tuple[int, int]) -> Any:
    """One number of an array."""
    return array[index]


def row(array: Any, index: int, tag: int) -> Any:
    """One row of a 2-D array. Views with different tags promise not to overlap."""
    return array[index]


def window(array: Any, start: int, stop: int, tag: int) -> Any:
    """A slice of a 1-D array."""
    return array[start:stop]


def watch(view: Any, wanted: Any) -> Any:
    """A view whose NaN entries are unknown. Reading one sets it to 0, and appends its index to `wanted`.

    `wanted[0]` is the length of that list. A program that watches has one lane, so that it reads no more
    than it needs.
    """
    raise NotImplementedError("Each way of running a program has its own.")


def clear(view: Any, wanted: int) -> None:
    """Zero a view, if that is wanted."""
    for i in range(len(view) if wanted else 0):
        view[i] = 0


def warm(view: Any, wanted: bool) -> None:
    """Ask for a view to be brought into the cache, if that is wanted. Only the CPU acts on it."""


def by_reference(fields: tuple) -> Any:
    """A named tuple that is cheap to pass on."""
    return fields


def among_members(fields: tuple, k: int) -> Any:
    """`by_reference` in turn k of `Program.members`. CPU only."""
    raise NotImplementedError


def member(group: Any, k: int) -> Any:
    """Of the groups that one line made in `Program.members`, the one k places after this. CPU only."""
    raise NotImplementedError


def restate(group: Any, constants: Any) -> None:
    """Give fields of a `member` the constant values that they have, for the optimiser to see. CPU only."""
    raise NotImplementedError


def transpose(source: Any, i: int, source_step: int, target: Any, j: int, target_step: int) -> None:
    """Copy 16 vectors, `source_step` apart from `source[i]` on, so that vector k becomes lane k. CPU only."""
    raise NotImplementedError


def llvm_arguments(arrays: int) -> str:
    """The arguments of an entry function once it is compiled."""
    each = (f", ptr %array{k}, i64 %length{k}, i64 %columns{k}" for k in range(arrays))
    return "i64 %job, i64 %slot, i64 %first" + "".join(each)


@functools.cache
def _group_type(fields: tuple[str, ...]) -> type:
    return collections.namedtuple(f"Group{digest(fields)[:8]}", fields)


class Program:
    """Collects the statements that run for each `job`, in the workspace row `slot`."""

    def __init__(self) -> None:
        self.arrays: list[str] = []
        self.watches = False
        self._lines: list[str] = []
        self._names: dict[str, Any] = {f.__name__: f for f in (item, row, window, clear, warm, by_reference)}
        self._turn: str | None = None

    def array(self, name: str) -> str:
        """Make the array `name` an argument, and return the expression for it."""
        if name not in self.arrays:
            self.arrays.append(name)
        return f"a{self.arrays.index(name)}"

    def item(self, name: str, index: object) -> str:
        return f"item({self.array(name)}, ({index}))"

    def row(self, name: str, index: str) -> str:
        return self.let(f"row({self.array(name)}, {index}, {zlib.crc32(name.encode())})")

    def window(self, name: str, start: str, stop: str) -> str:
        return self.let(f"window({self.array(name)}, {start}, {stop}, {zlib.crc32(name.encode())})")

    def watch(self, view: str, wanted: str) -> str:
        self.watches, self._names["watch"] = True, watch
        return self.let(f"watch({view}, {wanted})")

    def let(self, expression: str) -> str:
        """Evaluate an expression once, and return the name of its value."""
        name = f"v{len(self._lines)}"
        self.do(f"{name} = {expression}")
        return name

    def do(self, statement: str) -> None:
        self._lines.append("    " * bool(self._turn) + statement)

    @contextlib.contextmanager
    def members(self, count: str) -> Iterator[str]:
        """Repeat what is added here up to 16 times, and keep the groups of every turn. It yields the turn."""
        self._names |= {"among_members": among_members, "member": member}
        self.do(f"for turn in range({count}):")
        self._turn = "turn"
        yield self._turn
        self._turn = None

    def group(self, fields: Mapping[str, str]) -> str:
        """A named tuple of expressions."""
        fields = fields or {"empty": "0"}
        group_type = _group_type(tuple(fields))
        self._names[group_type.__name__] = group_type
        made = f"{group_type.__name__}({', '.join(fields.values())})"
        return self.let(f"among_members({made}, {self._turn})" if self._turn else f"by_reference({made})")

    def call(self, function: Callable[..., Any], *arguments: str) -> None:
        name = f"f{len(self._lines)}"
        self._names[name] = function
        self.do(f"{name}({', '.join(arguments)})")

    def entry(self) -> FunctionType:
        """The function `(job, slot, first, *arrays)`, where `first` is the first job of the same call."""
        arguments = ", ".join(map(self.array, self.arrays))
        body = textwrap.indent("\n".join(self._lines), "    ")
        return define(f"def entry(job, slot, first, {arguments}):\n{body}", **self._names)
