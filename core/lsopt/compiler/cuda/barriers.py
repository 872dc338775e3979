"""Finds where the sixteen threads of an episode must wait for each other.

They all run the scalar code, with the same values, and the first makes its stores. A vector is read and
written by all, one element each. A barrier has to come between two accesses to an array of which one writes,
unless both give each element to the same thread.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from lsopt.compiler.cuda.alignment import Alignment
from lsopt.compiler.cuda.listing import Instruction, Listing

_PASSES_POINTERS_ON = {"getelementptr", "phi", "select", "freeze", "shufflevector", "recall"} | {
    f"{verb}{noun}" for verb in ("insert", "extract") for noun in ("value", "element")
}


class Access(NamedTuple):
    array: str
    writes: bool
    owners: str | None
    """Names the way in which elements are dealt out to threads. None if any thread may touch any."""


class Memory:
    """Which arrays each pointer may point into. All other memory is constant, or private to a thread."""

    def __init__(self, listing: Listing, arrays: list[str]) -> None:
        self._listing = listing
        self._arrays_of: dict[str | None, set[str]] = defaultdict(set, {name: {name} for name in arrays})
        for item in listing.instructions():
            if item.opcode == "inttoptr" or (item.opcode == "load" and "ptr" in item.parts[0]):
                self._arrays_of[item.result] = set(arrays)  # it could point anywhere
        passing = [item for item in listing.instructions() if item.opcode in _PASSES_POINTERS_ON]
        while sum(map(self._inherit, passing)):
            pass
        writers = (item for item in listing.instructions() if not item.is_load)
        self._written: set[str] = set().union(*map(self.touched, writers))

    def _inherit(self, item: Instruction) -> bool:
        """Let a result point to all that its operands do, and say whether that was new."""
        arrays = self._arrays_of[item.result]
        known = len(arrays)
        arrays.update(*(self._arrays_of[name] for name in item.names))
        return len(arrays) > known

    def touched(self, item: Instruction) -> set[str]:
        """The arrays that an instruction may read or write."""
        if item.is_load or item.is_store:
            return self._arrays_of[item.address]
        return set().union(*(self._arrays_of[name] for name in item.names if item.opcode == "call"))

    def is_in_an_array(self, name: str) -> bool:
        """Whether a value is a pointer into one known array."""
        return len(self._arrays_of[name]) == 1 and self._listing.types[name] == "ptr"

    def reads_constants(self, load: Instruction) -> bool:
        """Whether a load reads arrays that the kernel never writes."""
        arrays = self.touched(load)
        return bool(arrays) and arrays.isdisjoint(self._written)

    def barriers(self) -> set[tuple[str, int]]:
        """The (block, position) of each instruction that needs a barrier before it."""
        listing, alignment, placed = self._listing, Alignment(self._listing), set()
        uses = {
            label: [
                (at, found) for at, item in enumerate(block) if (found := self._accesses(item, alignment))
            ]
            for label, block in listing.blocks.items()
        }
        # What may have happened since the last barrier when a block starts. It only grows, so this ends.
        since: dict[str, set[Access]] = {label: set() for label in listing.blocks}
        waiting = dict.fromkeys(listing.blocks)
        while waiting:
            del waiting[label := next(iter(waiting))]
            recent = set(since[label])
            for at, accesses in uses[label]:
                if (label, at) in placed or any(_clash(a, b) for a in recent for b in accesses):
                    placed.add((label, at))
                    recent = set()
                recent |= accesses
            for successor in listing.successors[label]:
                if not recent <= since[successor]:
                    since[successor] |= recent
                    waiting[successor] = None
        return placed

    def _accesses(self, item: Instruction, alignment: Alignment) -> set[Access]:
        """What an instruction does to arrays that the kernel writes."""
        arrays, owners = self.touched(item) & self._written, None
        if not arrays:
            return set()
        vector = re.search(r"<\d+ x (\w+)>", item.rest)
        if vector and not item.callee.startswith(("llvm.masked.gather", "llvm.masked.scatter")):
            owners = alignment.grid(item.address, vector[1])
        elif item.opcode == "store":
            owners = "the first thread"
        return {Access(array, not item.is_load, owners) for array in arrays}


def _clash(one: Access, other: Access) -> bool:
    shared = one.owners is None or one.owners != other.owners
    return one.array == other.array and (one.writes or other.writes) and shared
