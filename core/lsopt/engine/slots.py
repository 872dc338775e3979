"""Episodes under way side by side, which plain Python can read and change between their stages."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.compiler.diagnosis import located
from lsopt.compiler.kernel import Call
from lsopt.engine import stages
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Launch
from lsopt.engine.stages import ACT, CHOOSE, CLOSE, MOVED, OBSERVE, REPORT, START
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.problem import Instance, State
from lsopt.primitives import STAY


@dataclasses.dataclass
class Slots:
    """The jobs from `first` to `last`, under way in the rows of `space` from `offset` on."""

    agent: Agent
    device: Device
    launch: Launch
    compiled: Any
    space: dict[str, Any]
    resources: dict[tuple[int, int], Any]
    sees_the_end: bool
    """Whether the state in which an episode ends is encoded too."""
    first: int
    last: int
    offset: int = 0
    time_spent: float = 0.0
    """The share of the time limit that is used up."""
    deadline: float = math.inf
    """When the time limit ends, by `time.perf_counter`."""

    @staticmethod
    def state(agent: Agent, size: int) -> State:
        """What these slots add to `p`."""
        return stages.STATE

    def __len__(self) -> int:
        return self.last - self.first

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self))

    def live(self) -> np.ndarray:
        """The rows whose episodes have not ended."""
        return np.flatnonzero(self.read("p.done")[:, 0] == 0)

    def read(self, name: str) -> np.ndarray:
        return self.device.get(self.space[name][self.offset : self.offset + len(self)])

    def write(self, name: str, rows: np.ndarray, values: Any) -> None:
        if len(rows):
            array, values = self.space[name], np.reshape(values, (len(rows), -1))
            array[rows + self.offset, : values.shape[1]] = _like(array, values)

    def write_at(self, name: str, rows: np.ndarray, columns: Any, values: Any) -> None:
        """Set single entries. The arguments broadcast."""
        array = self.space[name]
        array[rows + self.offset, columns] = _like(array, values)

    def episodes(self, rows: np.ndarray) -> np.ndarray:
        """Some slots' lines of the table whose columns are `EPISODE_COLUMNS`."""
        table = self.device.get(self.launch.arrays["episodes"])
        return table[(self.first + rows) // int(self.launch.control["candidates"])]

    def instances(self, rows: np.ndarray) -> list[Instance]:
        return [self.launch.pack.instances[index] for index in self.episodes(rows)[:, 0]]

    def resource(self, row: int, make: Callable[[], Any]) -> Any:
        key = (id(self.launch.pack.problem), self.offset + row)
        if key not in self.resources:
            self.resources[key] = make()
        return self.resources[key]

    def run(self, wanted: int, rows: np.ndarray, fresh: bool = False) -> None:
        """Run some stages in some slots. With `fresh`, all slots are cleared and begin an episode instead."""
        if not len(rows):
            return
        flags = np.zeros(len(self), np.int64)
        flags[rows] = wanted
        self.write("p.stages", self.rows, flags)
        control, call = self._bound
        self.device.write(control, self.launch.control_array(fresh=fresh, time_spent=self.time_spent))
        call(self.first, self.last, len(self))

    @functools.cached_property
    def _bound(self) -> tuple[Any, Call]:
        """The array of controls, and the kernel with its arguments packed."""
        control = self.device.put(self.launch.control_array())
        space = {name: rows[self.offset :] for name, rows in self.space.items()}
        arrays = self.launch.arrays | space | {"control": control}
        return control, self.compiled.kernel.bind([arrays[name] for name in self.compiled.names])

    def begin(self) -> None:
        """Start every episode, up to its first choice."""
        problem = self.launch.pack.problem
        self.run(0, self.rows, fresh=True)
        if not problem.compiled:
            with located():
                problem.host_begin(self, self.rows)
        self.run(START, self.rows)
        self.observe()

    def step(self) -> None:
        """Take one step in every episode that has not ended."""
        problem, rows = self.launch.pack.problem, self.live()
        self.run(CHOOSE | ACT, rows)
        if not problem.compiled and len(moved := rows[self.read("p.last_move")[rows, 0] != STAY]):
            with located():
                problem.host_advance(self, moved)
        self.run(MOVED | CLOSE, rows)
        self.observe()

    def observe(self) -> None:
        if not self.agent.compiled:
            self.run(OBSERVE, self.rows if self.sees_the_end else self.live())

    def report(self) -> None:
        """Write the outputs, also of episodes that the clock has stopped."""
        self.time_spent = 1.0
        self.run(REPORT, self.rows)


def _like(array: Any, values: Any) -> Any:
    """Values in the form that can be assigned to a NumPy array, or to a tensor on a GPU."""
    return values if isinstance(array, np.ndarray) else array.new_tensor(values)
