"""Episodes on a black box: only what a method looks at is computed, and every real call is counted.

Compiled code cannot call the function. So a gain that is not known is NaN, and reading it adds it to the
list `p.gains_wanted` and gives 0. The stage is then undone, the wanted gains of all episodes are computed in
one batch, and the stage runs again. A method that looks at all gains gets them beforehand instead.
"""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.compiler.diagnosis import located
from lsopt.engine import stages
from lsopt.engine.episode import EPISODE_COLUMNS, OUT_OF_BUDGET
from lsopt.engine.policy import Policy
from lsopt.engine.slots import Slots
from lsopt.engine.stages import ACT, CHOOSE, CLOSE, MOVED, START
from lsopt.errors import InputError
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.problem import Instance, State
from lsopt.primitives import QUEUED

_CALL_ENTRIES = 1 << 18  # the bits of one call, so that they stay in the cache
_NEVER_UNDONE = {"p.gains", "p.gains_wanted", "p.values_near", "p.calls", "p.function", "p.stages", "p.bits"}


def _looks_at_all(agent: Agent) -> bool:
    return agent.looks_at == "all" or agent.looks_ahead


def _as_bytes(array: Any) -> Any:
    """A view in which any rows can be assigned, which torch cannot do for unsigned 64-bit integers."""
    if isinstance(array, np.ndarray):
        return array
    import torch

    return array.view(torch.uint8)


@dataclasses.dataclass
class BlackBoxSlots(Slots):
    """An episode ends when its next call would exceed the budget. The start's value is free."""

    functions: dict[tuple, Instance] = dataclasses.field(default_factory=dict)
    """One instance for each function that was met. `p.function` is a slot's place among them."""

    @staticmethod
    def state(agent: Agent, size: int) -> State:
        """`values_near` has each neighbour's value as the function gave it, so that no rounding adds up."""
        own = {"calls": (np.int64, 1), "function": (np.int64, 1), "values_near": (np.float64, size)}
        wanted = {} if _looks_at_all(agent) else {"gains_wanted": (np.int64, 1 + size)}
        return stages.STATE | own | wanted

    @property
    def size(self) -> int:
        return self.launch.pack.instances[0].size

    @property
    def limit(self) -> int:
        return int(self.launch.control["evaluation_limit"])

    def begin(self) -> None:
        rows = self.rows
        self._check_budget()
        self.run(0, rows, fresh=True)
        self._note_functions()
        values = self._values(rows)
        self.write("p.value", rows, values)
        self.write("p.score", rows, values)
        self._forget(rows)
        if _looks_at_all(self.agent):
            self._look_at_all(rows)
        self._attempt(START, rows)
        self.observe()

    def step(self) -> None:
        rows = self._attempt(CHOOSE, self.live())
        changed, values = self._destinations(rows)
        unknown = changed & np.isnan(values)
        paid = self._pay(rows, unknown.astype(np.int64))
        rows, changed, values, unknown = rows[paid], changed[paid], values[paid], unknown[paid]
        self.run(ACT, rows)
        values[unknown] = self._values(rows[unknown])
        self.write("p.value", rows[changed], values[changed])
        # What is computed from here on serves the next step, and is counted with it.
        calls, steps = self.read("p.calls")[rows, 0], self.read("p.step")[rows, 0] + 1
        self._forget(rows)
        if _looks_at_all(self.agent):
            goes_on = steps < self.episodes(rows)[:, EPISODE_COLUMNS.index("steps")]
            self._look_at_all(rows[goes_on | self.sees_the_end])
        self._attempt(MOVED, rows)
        self.write("p.evaluations", rows, calls)
        self.run(CLOSE, rows)
        self._end(rows[steps >= self.limit])  # steps that call nothing must not go on for ever
        self.observe()

    def report(self) -> None:
        self.write("p.evaluations", self.rows, self.read("p.calls")[:, 0])
        super().report()

    def _calls_for_all(self) -> int:
        return self.size + self.size * (self.size - 1) // 2 * self.agent.looks_ahead

    def _check_budget(self) -> None:
        """A plain search is let off, with the score of its start: it may be just the baseline of a run."""
        agent, needed = self.agent, self._calls_for_all()
        if needed > self.limit and (
            agent.looks_ahead or (isinstance(agent, Policy) and _looks_at_all(agent))
        ):
            seen = "all neighbours and all pairs of flips" if agent.looks_ahead else "all neighbours"
            raise InputError(
                f"This method looks at {seen}, so one step on a function of {self.size:,} bits takes "
                f"{needed:,} evaluations, and the budget is {self.limit:,}. Raise --evaluations, or choose a "
                "method that looks at less."
            )

    def _note_functions(self) -> None:
        keys = []
        for instance in self.instances(self.rows):
            keys.append((id(instance.model), instance.sense))
            self.functions.setdefault(keys[-1], instance)
        places = {key: place for place, key in enumerate(self.functions)}
        self.write("p.function", self.rows, [places[key] for key in keys])

    def _forget(self, rows: np.ndarray) -> None:
        """Gains are not kept from step to step, so a look costs what it does on any other problem."""
        neighbours = slice(self.size)
        self.write_at("p.values_near", rows, neighbours, np.nan)
        if not _looks_at_all(self.agent):
            self.write_at("p.gains", rows, neighbours, np.nan)

    def _end(self, rows: np.ndarray) -> None:
        self.write_at("p.done", rows[self.read("p.done")[rows, 0] == 0], 0, OUT_OF_BUDGET)

    def _pay(self, rows: np.ndarray, calls: np.ndarray | int) -> np.ndarray:
        """Count calls that are about to be made, or end the episode. Returns which could be afforded."""
        total = self.read("p.calls")[rows, 0] + calls
        paid = total <= self.limit
        self.write("p.calls", rows[paid], total[paid])
        self._end(rows[~paid])
        return paid

    def _destinations(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each slot's chosen step changes its bits, and the value after it, or NaN if unknown."""
        moves = self.read("p.last_move")[rows, 0]
        flips = np.where(moves == QUEUED, self.read("p.flips_queued")[rows, 0], moves >= 0)
        first = np.where(moves == QUEUED, self.read("p.flip_queue")[rows, 0], moves).clip(0, self.size - 1)
        return flips > 0, np.where(flips == 1, self.read("p.values_near")[rows, first], np.nan)

    def _attempt(self, stage: int, rows: np.ndarray) -> np.ndarray:
        """Run a stage until it has read only known gains. Returns the rows whose budget allowed that."""
        if _looks_at_all(self.agent):
            self.run(stage, rows)
            return rows
        undo, finished = self._checkpoint(rows), np.ones(len(rows), bool)
        places = np.arange(len(rows))
        while len(places):
            self.write_at("p.gains_wanted", rows[places], 0, 0)
            self.run(stage, rows[places])
            places = places[self.read("p.gains_wanted")[rows[places], 0] > 0]
            if len(places):
                undo(places)
                if time.perf_counter() >= self.deadline:  # a step can take N rounds
                    self._end(rows[places])
                    finished[places] = False
                    break
                finished[places] = self._look_at_wanted(rows[places])
                places = places[finished[places]]
        return rows[finished]

    def _checkpoint(self, rows: np.ndarray) -> Callable[[np.ndarray], None]:
        """A function that puts some of these rows, given by their places, back as they are now."""
        held = rows + self.offset
        arrays = [_as_bytes(array) for name, array in self.space.items() if name not in _NEVER_UNDONE]
        saved = [(array, array[held]) for array in arrays]

        def undo(places: np.ndarray) -> None:
            some = held[places]
            for array, copy in saved:
                array[some] = copy[places]

        return undo

    def _look_at_wanted(self, rows: np.ndarray) -> np.ndarray:
        """Compute the gains that were asked for. Returns which rows could afford them."""
        wanted = self.read("p.gains_wanted")
        counts = wanted[rows, 0]
        which, turn = np.nonzero(np.arange(counts.max()) < counts[:, None])
        owners, bits = rows[which], wanted[rows[which], 1 + turn]
        self.write_at("p.gains", owners, bits, np.nan)
        # All but the first may have been read only because the stage went on with a 0.
        in_a_batch = self.agent.looks_at == "batch"
        paid = self._pay(rows, counts if in_a_batch else 1)
        needed = paid[which] & (in_a_batch | (turn == 0))
        owners, bits = owners[needed], bits[needed]
        values = self._values(owners, bits)
        self.write_at("p.values_near", owners, bits, values)
        self.write_at("p.gains", owners, bits, values - self.read("p.value")[owners, 0])
        return paid

    def _look_at_all(self, rows: np.ndarray) -> None:
        rows, size = rows[self._pay(rows, self._calls_for_all())], self.size
        values = self._values(np.repeat(rows, size), np.tile(np.arange(size), len(rows))).reshape(-1, size)
        gains = values - self.read("p.value")[rows, :1]
        self.write("p.values_near", rows, values)
        self.write("p.gains", rows, gains)
        if self.agent.looks_ahead:
            a, b = np.triu_indices(size, 1)
            both = self._values(np.repeat(rows, len(a)), np.tile(a, len(rows)), np.tile(b, len(rows)))
            pairs = np.zeros((len(rows), size, int(self.launch.control["stride"])))
            pairs[:, a, b] = pairs[:, b, a] = both.reshape(len(rows), len(a)) - values[:, a] - gains[:, b]
            self.write("p.pairs", rows, pairs)

    def _values(self, rows: np.ndarray, *flips: np.ndarray) -> np.ndarray:
        """The value of each row's bits, after one flip from each array of `flips`. Rows may repeat."""
        values = np.empty(len(rows))
        if not len(rows):
            return values
        bits, function = self.read("p.bits")[:, : self.size], self.read("p.function")[rows, 0]
        instances, order = list(self.functions.values()), np.argsort(function, kind="stable")
        most = max(1, _CALL_ENTRIES // self.size)
        with located():
            for members in np.split(order, np.flatnonzero(np.diff(function[order])) + 1):
                instance = instances[function[members[0]]]
                for first in range(0, len(members), most):
                    some = members[first : first + most]
                    points = bits[rows[some]]
                    for flip in flips:
                        points[np.arange(len(some)), flip[some]] ^= 1
                    values[some] = instance.problem.call(instance.model, points, self.device.torch_name)
                values[members] *= 1 if instance.sense == "max" else -1
        return values
