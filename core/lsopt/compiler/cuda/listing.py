"""One LLVM function as text, cut into blocks and instructions. llvmlite can read a module but not edit it."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

NAME = r'%(?:"[^"]*"|[-\w.$]+)'
"""The pattern of a local value or a block."""

_INSTRUCTION = re.compile(rf"(?:({NAME}) = )?(?:(?:tail|notail) )?(\w+) ?(.*?)(?:, ![\w.]+ !\d+)*", re.DOTALL)
_LABEL = re.compile(r'("[^"]*"|[-\w.$]+):.*')


@dataclass(frozen=True)
class Instruction:
    """`result = opcode rest`, without metadata."""

    result: str | None
    opcode: str
    rest: str

    def __str__(self) -> str:
        return f"{self.result} = {self.opcode} {self.rest}" if self.result else f"{self.opcode} {self.rest}"

    @functools.cached_property
    def parts(self) -> list[str]:
        """The operands with their types. Those of a call are its arguments."""
        inside = (
            self.rest[self.rest.index("(", self.rest.find("@")) + 1 : self.rest.rindex(")")]
            if self.callee
            else ""
        )
        return split(inside or self.rest)

    @property
    def callee(self) -> str:
        called = self.opcode == "call" and re.search(r'@("[^"]*"|[-\w.$]+)\(', self.rest)
        return called[1] if called else ""

    @functools.cached_property
    def names(self) -> list[str]:
        """The local values and the blocks that it mentions."""
        return re.findall(NAME, self.rest)

    @property
    def is_load(self) -> bool:
        return self.opcode == "load" or self.callee.startswith(("llvm.masked.load", "llvm.masked.gather"))

    @property
    def is_store(self) -> bool:
        return self.opcode == "store" or self.callee.startswith(("llvm.masked.store", "llvm.masked.scatter"))

    @property
    def address(self) -> str:
        """The pointer, or the vector of pointers, through which a load or a store goes."""
        operand = self.parts[0 if self.callee and self.is_load else 1]
        return operand.removeprefix("ptr ") if operand.endswith(")") else operand.rpartition(" ")[2]


def split(text: str) -> list[str]:
    """Cut at the commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r'"[^"]*"|[,<>()\[\]{}]', text):
        depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]


class Listing:
    """The function `name` of a module whose values all have names, with the text before and after it."""

    def __init__(self, source: Any, name: str) -> None:
        self._function, module = source.get_function(name), str(source)
        header = re.search(rf"^define [^\n]*@{name}\([^\n]*\n", module, re.MULTILINE)
        assert header
        end = module.index("\n}\n", header.end())
        self.before, self.header, self.after = module[: header.start()], header[0], module[end + 3 :]
        self.blocks: dict[str, list[Instruction]] = {}
        # A switch takes several lines.
        body = re.sub(r"\n(    |  \])", r" \1", module[header.end() : end])
        block: list[Instruction] = []
        for line in filter(None, body.splitlines()):
            if opening := _LABEL.fullmatch(line):
                block = self.blocks[f"%{opening[1]}"] = []
            elif match := _INSTRUCTION.fullmatch(line.strip()):
                block.append(Instruction(*match.groups()))
        self.entry = next(iter(self.blocks))
        self.successors = {
            label: re.findall(rf"label ({NAME})", block[-1].rest) for label, block in self.blocks.items()
        }
        self.predecessors: dict[str, list[str]] = {label: [] for label in self.blocks}
        for label, following in self.successors.items():
            for successor in following:
                self.predecessors[successor].append(label)

    @functools.cached_property
    def types(self) -> dict[str, str]:
        """The type of each result."""
        theirs = (item for block in self._function.blocks for item in block.instructions)
        results = [item.result for item in self.instructions()]
        return {name: str(item.type) for name, item in zip(results, theirs, strict=True) if name}

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks.values():
            yield from block

    def text(self, lines: dict[str, list[str]], header: str | None = None) -> str:
        """The module, with these lines as the blocks of the function."""
        body = "".join(f"{label[1:]}:\n  " + "\n  ".join(block) + "\n" for label, block in lines.items())
        return f"{self.before}{header or self.header}{body}}}\n{self.after}"

    def jumps_back(self) -> list[tuple[str, str]]:
        """Each (last block, first block) of a loop."""
        path, seen, jumps = {self.entry: iter(self.successors[self.entry])}, {self.entry}, []
        while path:
            label = next(reversed(path))
            successor = next(path[label], None)
            if successor is None:
                del path[label]
            elif successor in path:
                jumps.append((label, successor))
            elif successor not in seen:
                seen.add(successor)
                path[successor] = iter(self.successors[successor])
        return jumps

    def loops(self) -> dict[str, set[str]]:
        """The blocks of each loop, under its first."""
        loops: dict[str, set[str]] = {}
        for last, head in self.jumps_back():
            _add_all(last, self.predecessors, loops.setdefault(head, {head}))
        return loops

    def reachable(self, label: str) -> set[str]:
        """A block, and all that can come after it."""
        return _add_all(label, self.successors, set())


def _add_all(start: str, links: dict[str, list[str]], found: set[str]) -> set[str]:
    """Add the blocks to which links lead from `start`, without passing one that is found already."""
    waiting = [start]
    while waiting:
        if (label := waiting.pop()) not in found:
            found.add(label)
            waiting += links[label]
    return found
