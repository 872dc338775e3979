"""Finds vectors that lie a whole number of vectors apart. In those, each element has one thread to itself."""

import re

from lsopt.compiler.cuda.listing import Instruction, Listing
from lsopt.compiler.cuda.warp import THREADS

_ALL = 64  # the zero bits of zero
_BITS = {"float": 32, "double": 64}


class Alignment:
    def __init__(self, listing: Listing) -> None:
        self._defined = {item.result: item for item in listing.instructions()}
        looping = set().union(*listing.loops().values())
        self._changing = {item.result for label in looping for item in listing.blocks[label]}
        # The low bits of each value that are surely zero. It starts too high, and only falls.
        self._zeros = {name: _ALL for name in self._defined if name}
        falling = [item for item in listing.instructions() if item.result]
        while sum(map(self._lower, falling)):
            pass

    def _lower(self, item: Instruction) -> bool:
        assert item.result
        known = self._zeros[item.result]
        self._zeros[item.result] = min(known, self._zeros_after(item)) if known else 0
        return self._zeros[item.result] < known

    def _zeros_of(self, operand: str) -> int:
        value = operand.rpartition(" ")[2]
        if re.fullmatch(r"-?\d+", value):
            return (int(value) & -int(value)).bit_length() - 1 if int(value) else _ALL
        return self._zeros.get(value, 0)

    def _zeros_after(self, item: Instruction) -> int:
        opcode, parts = item.opcode, item.parts
        if opcode == "phi":
            return min(map(self._zeros_of, re.findall(r"\[ ([^,]+), ", item.rest)))
        if opcode in ("sext", "zext", "trunc"):
            return self._zeros_of(item.rest.partition(" to ")[0])
        if opcode == "recall":
            return self._zeros_of(parts[1])
        if opcode == "shl":
            return self._zeros_of(parts[0]) + (int(parts[1]) if parts[1].isdigit() else 0)
        combine = {"add": min, "sub": min, "or": min, "select": min, "and": max, "mul": sum}.get(opcode)
        return combine(map(self._zeros_of, parts[-2:])) if combine else 0  # type: ignore[operator]

    def grid(self, address: str, element: str) -> str | None:
        """A name that is the same for two vectors only if they lie whole vectors apart, whenever they run."""
        size = _size(element)
        if size is None:
            return None
        while item := self._defined.get(address):
            if item.opcode == "getelementptr" and len(item.parts) == 3:
                unit = _size(item.parts[0].rpartition(" ")[2]) or 0
                if not unit or (unit << self._zeros_of(item.parts[2])) % (size * THREADS):
                    break
            elif item.opcode != "recall":
                break
            address = item.parts[1].rpartition(" ")[2]
        return None if address in self._changing else f"{size} {address}"


def _size(kind: str) -> int | None:
    """The bits of a number type."""
    return int(kind[1:]) if re.fullmatch(r"i(8|16|32|64)", kind) else _BITS.get(kind)
