"""Keeps the best distinct solutions that the episodes of `solve` pass through."""

import threading
from typing import Any

import numpy as np

from lsopt.engine.devices import Device
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.problem import State
from lsopt.lanes import padded
from lsopt.primitives import mix, spend

_EFFORT_SHARE = 0.25  # of an episode's work, at most: in a descent every solution is a new best
_WORK_PER_ENTRY = 0.25
_MAX_BYTES = 256 << 20  # on each thread
_NOTES = ("filled", "values", "bits")


class Archiving(Agent):
    """Moves as another agent does, and notes the `count` best solutions on the way."""

    def __init__(self, agent: Agent, count: int) -> None:
        self.agent, self._count = agent, count
        self.looks_ahead, self.uses_structure = agent.looks_ahead, agent.uses_structure
        self.fits_budget = agent.fits_budget

    def state(self, shape: Shape) -> State:
        """`key` is a hash of the bits. The arrays are padded, so a few more than `count` may be kept."""
        room = padded(self._count)
        return {
            "agent": self.agent.state(shape),
            **dict.fromkeys(("filled", "worst"), (np.int64, 1)),
            "effort": (np.float64, 1),
            "key": (np.uint64, 1),
            "keys": (np.uint64, room),
            "values": (shape.value_type, room),
            "bits": (np.int8, room * shape.size),
        }

    def start(self, p: Fields, s: Any) -> None:
        self.agent.start(p, s.agent)

    def choose(self, p: Fields, s: Any) -> int:
        good_enough = s.filled[0] < len(s.keys) or p.value[0] > s.values[s.worst[0]]
        if good_enough and s.effort[0] <= _EFFORT_SHARE * p.work_done[0]:
            _note(p, s)
        return self.agent.choose(p, s.agent)

    def moved(self, p: Fields, s: Any, move: int) -> None:
        s.key[0] ^= mix(np.uint64(move + 1))
        self.agent.moved(p, s.agent, move)


def _note(p: Fields, s: Any) -> None:
    """Put the current solution in place of the worst, unless it is there already."""
    filled, known = s.filled[0], False
    for place in range(filled):
        known |= s.keys[place] == s.key[0]
    work = _WORK_PER_ENTRY * (filled if known else 4 * filled + p.n)
    s.effort[0] += work
    spend(p, work)
    if known:
        return
    place = filled if filled < len(s.keys) else s.worst[0]
    s.keys[place], s.values[place] = s.key[0], p.value[0]
    for i in range(p.n):
        s.bits[place * p.n + i] = p.bits[i]
    s.filled[0] = max(filled, place + 1)
    for place in range(s.filled[0]):
        if s.values[place] < s.values[s.worst[0]]:
            s.worst[0] = place


class Archive:
    """The best of what all episodes have noted, by their running values."""

    def __init__(self, count: int, size: int, device: Device) -> None:
        if count * size > _MAX_BYTES:
            raise InputError(f"{count:,} solutions of {size:,} bits need more than {_MAX_BYTES >> 20} MiB.")
        self.count, self._size, self._device = count, size, device
        self._values: dict[bytes, float] = {}
        self._unread: dict[int, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def watch(self, space: dict[str, Any]) -> None:
        """See a worker's workspace. It is read as its episodes end, since the worker may use it again."""
        with self._lock:
            self._unread[id(space)] = space
            if self._device.get(space["p.done"][:, 0]).all():
                self._read(self._unread.pop(id(space)))

    def close_round(self) -> None:
        while self._unread:
            self._read(self._unread.popitem()[1])

    def solutions(self) -> list[np.ndarray]:
        return [np.frombuffer(bits, np.int8).copy() for bits in self._values]

    def _read(self, space: dict[str, Any]) -> None:
        size, get = self._size, self._device.get
        for value, bits in zip(get(space["p.score"][:, 0]).tolist(), get(space["p.best_bits"]), strict=True):
            self._values[bits[:size].tobytes()] = value
        if "s.filled" in space:
            for filled, values, bits in zip(*(get(space[f"s.{name}"]) for name in _NOTES), strict=True):
                for place, value in enumerate(values[: filled[0]].tolist()):
                    self._values[bits[place * size : (place + 1) * size].tobytes()] = value
        best_first = sorted(self._values.items(), key=lambda entry: (-entry[1], entry[0]))
        self._values = dict(best_first[: self.count])
