"""What a function's bytecode reads: the names, and the chains of attributes that follow them."""

import dis
import functools
from dataclasses import dataclass
from types import CodeType


@dataclass
class Chain:
    """An expression such as `self.agent.choose`."""

    names: list[str]
    is_global: bool
    line: int


def nested(code: CodeType) -> list[CodeType]:
    """The code of a function, and that of the functions defined in it."""
    return [code, *(c for const in code.co_consts if isinstance(const, CodeType) for c in nested(const))]


@functools.cache
def chains(code: CodeType) -> list[Chain]:
    found: list[Chain] = []
    for block in nested(code):
        names: list[str] = []
        for op in dis.get_instructions(block):
            if op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                names.append(op.argval)
            elif op.opname in ("LOAD_GLOBAL", "LOAD_DEREF") or "LOAD_FAST" in op.opname:
                names = [op.argval if isinstance(op.argval, str) else op.argval[-1]]
                line = (op.positions and op.positions.lineno) or code.co_firstlineno
                found.append(Chain(names, op.opname == "LOAD_GLOBAL", line))
            elif op.opname != "EXTENDED_ARG":
                names = []
    return found
