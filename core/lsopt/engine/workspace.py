"""The arrays in which episodes under way keep their state: one row, or slot, each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.program import Program
from lsopt.engine.devices import Device
from lsopt.interfaces.problem import State

Rows = tuple[tuple[str, Any, int], ...]
"""The (dotted name, dtype, padded length) of each array."""


def rows_of(state: State) -> Rows:
    return tuple(_flatten(state, ""))


def _flatten(state: State, prefix: str) -> Iterator[tuple[str, Any, int]]:
    for name, entry in state.items():
        if isinstance(entry, Mapping):
            yield from _flatten(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, np.dtype(entry[0]), lanes.padded(max(1, int(entry[1])))


def slot_bytes(rows: Rows) -> int:
    return sum(dtype.itemsize * length for _, dtype, length in rows)


def allocate(rows: Rows, slots: int, device: Device) -> dict[str, Any]:
    """An array whose name starts with "shared." has one row for all slots."""
    wanted = [((1 if name.startswith("shared.") else slots, length), dtype) for name, dtype, length in rows]
    return {row[0]: array for row, array in zip(rows, device.many_zeros(wanted), strict=True)}


def fields(program: Program, state: State, prefix: str, slot: str, clear_if: str = "") -> dict[str, str]:
    """The expressions for a slot's arrays, which are zeroed when `clear_if` holds."""
    found = {}
    for name, entry in state.items():
        if isinstance(entry, Mapping):
            found[name] = program.group(fields(program, entry, f"{prefix}{name}.", slot, clear_if))
        else:
            found[name] = program.row(prefix + name, slot)
            if clear_if:
                program.do(f"clear({found[name]}, {clear_if})")
    return found
