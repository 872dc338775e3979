"""The arrays in which episodes under way keep their state: one row, or slot, each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.program import Program
from lsopt.engine.devices import Device
from lsopt.interfaces.problem import State


def flatten(state: State, prefix: str) -> Iterator[tuple[str, Any, int]]:
    """The (dotted name, dtype, padded length) of each array."""
    for name, entry in state.items():
        if isinstance(entry, Mapping):
            yield from flatten(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, entry[0], lanes.padded(max(1, int(entry[1])))


def slot_bytes(state: State) -> int:
    return sum(np.dtype(dtype).itemsize * length for _, dtype, length in flatten(state, ""))


def allocate(state: State, slots: int, device: Device) -> dict[str, Any]:
    return {name: device.zeros((slots, length), dtype) for name, dtype, length in flatten(state, "")}


def fields(program: Program, state: State, prefix: str, clear_if: str) -> dict[str, str]:
    """The expressions for this slot's arrays, which are zeroed when `clear_if` holds."""
    found = {}
    for name, entry in state.items():
        if isinstance(entry, Mapping):
            found[name] = program.group(fields(program, entry, f"{prefix}{name}.", clear_if))
        else:
            found[name] = program.row(prefix + name, "slot")
            program.do(f"clear({found[name]}, {clear_if})")
    return found
