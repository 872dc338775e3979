"""Keeps what an episode works out before its steps, such as the address of each array, in shared memory.

Otherwise each of its threads would hold all of it in registers throughout, and there are too few of those.
This adds two opcodes for `threads.py`: `park PLACE, VALUE`, and `recall PLACE, VALUE`, which gives it back.
"""

import functools
import itertools
import re
from dataclasses import replace

from lsopt.compiler.cuda.barriers import Memory
from lsopt.compiler.cuda.listing import NAME, Instruction, Listing

_MOST_PLACES = 1024
_NUMBERS = ("i32", "i64", "float", "double")


def park_invariants(listing: Listing, memory: Memory) -> int:
    """Change the listing, and return the number of places that an episode needs, each of 8 bytes."""
    loops = listing.loops()
    born_in = _long_lived(listing, memory, loops) if loops else {}
    operands = {name: f"{place}, {listing.types[name]} {name}" for place, name in enumerate(born_in)}
    recalls_for, numbers = _recalling_blocks(listing, loops), itertools.count()
    recalled: dict[str, dict[str, str]] = {label: {} for label in listing.blocks}

    def new_name(label: str, name: str) -> str:
        """The name that stands for a value where a block uses it."""
        label = recalls_for.get(label, label)
        if born_in.get(name, label) == label:
            return name
        return recalled[label].setdefault(name, f"%recalled.{next(numbers)}")

    def renamed(label: str, item: Instruction) -> Instruction:
        if item.opcode == "phi":  # it reads each value at the end of the block that it comes from
            rest = re.sub(rf"({NAME}), ({NAME}) \]", lambda m: f"{new_name(m[2], m[1])}, {m[2]} ]", item.rest)
        else:
            rest = re.sub(NAME, lambda m: new_name(label, m[0]), item.rest)
        return replace(item, rest=rest)

    for label, block in listing.blocks.items():
        block[:] = map(functools.partial(renamed, label), block)
    for label, block in listing.blocks.items():
        for name, new in recalled[label].items():
            users = (at for at, item in enumerate(block) if item.opcode != "phi" and new in item.names)
            block.insert(next(users, -1), Instruction(new, "recall", operands[name]))
    for name, label in born_in.items():
        block = listing.blocks[label]
        made = max(at for at, item in enumerate(block) if item.result == name or item.opcode == "phi")
        block.insert(made + 1, Instruction(None, "park", operands[name]))
    return len(born_in)


def _long_lived(listing: Listing, memory: Memory, loops: dict[str, set[str]]) -> dict[str, str]:
    """The block of each value that is made once, before the largest loop, and used in or after that."""
    steps = max(loops, key=lambda head: sum(len(listing.blocks[label]) for label in loops[head]))
    later = listing.reachable(steps)
    used = {name for label in later for item in listing.blocks[label] for name in item.names}
    repeated = later.union(*loops.values())
    found = (
        (item.result, label)
        for label, block in listing.blocks.items()
        if label not in repeated
        for item in block
        if item.result in used
        if listing.types[item.result] in _NUMBERS or memory.is_in_an_array(item.result)
    )
    return dict(itertools.islice(found, _MOST_PLACES))


def _recalling_blocks(listing: Listing, loops: dict[str, set[str]]) -> dict[str, str]:
    """The blocks of an innermost loop recall in the block before it, since they run most often."""
    found: dict[str, str] = {}
    for head, body in loops.items():
        before = set(listing.predecessors[head]) - body
        if len(before) == 1 and len(body & loops.keys()) == 1:
            found |= dict.fromkeys(body, before.pop())
    return found
