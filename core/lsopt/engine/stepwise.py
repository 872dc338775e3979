"""Runs many episodes in step, so that code which cannot be compiled sees them as one batch.

The pieces of the whole-episode kernel become stages of a second kernel, with one slot per episode.
Between stages the host scores moves with a torch network, or works out the answer of a problem.
"""

import copy
import dataclasses
import functools
import math
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.diagnosis import located
from lsopt.compiler.kernel import Call
from lsopt.data.instances import Instances
from lsopt.engine import episode, workspace
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator, Launch
from lsopt.engine.policy import Policy
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.problem import Instance, Problem
from lsopt.primitives import QUEUED, STAY

if TYPE_CHECKING:
    from torch import Tensor

BEGIN, START, OBSERVE, ACT, CLOSE, REPORT = range(6)
_STAGE_STATE = {"last_move": (np.int64, 1), "mid_step": (np.int64, 1)}
_WORKSPACE_BYTES = 32 << 20  # the same on every machine, because torch rounds by the shape of a batch


class _Stages(episode.Episode):
    """An episode cut wherever the host may have to step in. `out.until` carries the stage."""

    def __init__(self, problem: Problem, agent: Any, sees_the_end: bool) -> None:
        super().__init__(problem, agent)
        self.sees_the_end = sees_the_end
        self.finish_queued = self.close_queued if "bits" in problem.provides else _nothing
        self.observe = _nothing if agent.compiled else agent.observe
        self.choose = agent.choose if agent.compiled else agent.pick

    def stage(self, p: Any, s: Any, out: Any) -> None:
        if out.until == BEGIN:
            self.begin(p, s, out)
        elif out.until == START:
            self.agent.start(p, s)
            episode.trace(p, out)
        elif out.until == OBSERVE:
            if self.sees_the_end or not p.done[0]:
                self.observe(p, s)
        elif out.until == ACT:
            p.last_move[0], p.mid_step[0] = STAY, not p.done[0]
            if p.mid_step[0]:
                move = self.choose(p, s)
                if self.act(p, s, out, move):
                    p.last_move[0] = move
                elif move == QUEUED:
                    p.last_move[0] = QUEUED
        elif out.until == CLOSE:
            if p.last_move[0] == QUEUED:
                self.finish_queued(p, s)
            elif p.last_move[0] != STAY:
                self.agent.moved(p, s, p.last_move[0])
            if p.mid_step[0]:
                episode.close_step(p, out)
        else:
            self.report(p, s, out)


def _nothing(p: Any, s: Any) -> None:
    pass


@dataclasses.dataclass
class Slots:
    """The jobs from `first` to `last`, under way in the rows of `space` from `offset` on."""

    evaluator: "StepwiseEvaluator"
    launch: Launch
    compiled: Any
    space: dict[str, Any]
    first: int
    last: int
    offset: int = 0

    def __len__(self) -> int:
        return self.last - self.first

    def read(self, name: str) -> np.ndarray:
        """A state array such as "p.bits", [slot, padded length]. Change it only through `write`."""
        return self.evaluator.device.get(self.space[name][self.offset : self.offset + len(self)])

    def write(self, name: str, rows: np.ndarray, values: Any) -> None:
        """Set the first entries of some slots' array."""
        array = self.space[name]
        values = np.reshape(values, (len(rows), -1))
        if not isinstance(array, np.ndarray):
            values = array.new_tensor(values)
        array[rows + self.offset, : values.shape[1]] = values

    def instances(self, rows: np.ndarray) -> list[Instance]:
        table = self.evaluator.device.get(self.launch.arrays["episodes"])
        episodes = (self.first + rows) // int(self.launch.control["candidates"])
        return [self.launch.pack.instances[index] for index in table[episodes, 0]]

    def resource(self, row: int, make: Callable[[], Any]) -> Any:
        """An object that this slot keeps from one episode to the next. It is closed with the evaluator."""
        resources, key = self.evaluator.resources, (id(self.launch.pack.problem), self.offset + row)
        if key not in resources:
            resources[key] = make()
        return resources[key]

    @functools.cached_property
    def _bound(self) -> tuple[Any, Call]:
        """The array of controls, and the kernel with its arguments packed."""
        control = self.evaluator.device.put(self.launch.control_array())
        space = {name: rows[self.offset :] for name, rows in self.space.items()}
        arrays = self.launch.arrays | space | {"control": control}
        return control, self.compiled.kernel.bind([arrays[name] for name in self.compiled.names])

    def run(self, stage: int, time_spent: float = 0.0) -> None:
        control, call = self._bound
        values = self.launch.control_array(fresh=stage == BEGIN, until=stage, time_spent=time_spent)
        self.evaluator.device.write(control, values)
        call(self.first, self.last, len(self))

    def begin(self) -> None:
        """Start every episode, up to its first choice."""
        problem: Any = self.launch.pack.problem
        self.run(BEGIN)
        if not problem.compiled:
            with located():
                problem.host_begin(self, np.arange(len(self)))
        self.run(START)
        self._observe(0.0)

    def step(self, time_spent: float = 0.0) -> None:
        """Take one step in every episode that has not ended."""
        problem: Any = self.launch.pack.problem
        self.run(ACT, time_spent)
        if not problem.compiled and len(moved := np.flatnonzero(self.read("p.last_move")[:, 0] != STAY)):
            with located():
                problem.host_advance(self, moved)
        self.run(CLOSE, time_spent)
        self._observe(time_spent)

    def _observe(self, time_spent: float) -> None:
        if not self.evaluator.agent.compiled:
            self.run(OBSERVE, time_spent)


class StepwiseEvaluator(Evaluator):
    """Runs an agent or a problem that is not compiled. Given the same scores, it takes the same moves."""

    sees_the_end = False
    """Whether the state in which an episode ends is encoded too."""

    def __init__(self, agent: Agent, instances: Instances, device: Device) -> None:
        super().__init__(agent, instances, device)
        self.resources: dict[tuple[int, int], Any] = {}
        self.close = weakref.finalize(self, _close_all, self.resources)
        self._vectorises = True

    def open(self, launch: Launch, count: int | None = None) -> Slots:
        """Slots for the first `count` jobs: by default as many whole episodes as fit."""
        pack = copy.copy(launch.pack)
        pack.state = pack.state | _STAGE_STATE
        launch = dataclasses.replace(launch, pack=pack)
        state = episode.layout(pack, self.agent, self.instances.shape)
        if count is None:
            candidates = int(launch.control["candidates"])
            room = min(
                _WORKSPACE_BYTES // workspace.slot_bytes(state), getattr(pack.problem, "at_once", 8192)
            )
            # A time limit is per episode, so episodes on the clock must not share it.
            count = min(
                launch.jobs, candidates * (1 if launch.budget.seconds else max(1, room // candidates))
            )
        compiled = self.prepare(_Stages(pack.problem, self.agent, self.sees_the_end).stage, launch, count)
        return Slots(self, launch, compiled, workspace.allocate(state, count, self.device), 0, count)

    def launch(self, launch: Launch) -> None:
        slots, limit = self.open(launch), launch.budget.seconds or math.inf
        for first in range(0, launch.jobs, len(slots)):
            some = dataclasses.replace(slots, first=first, last=min(launch.jobs, first + len(slots)))
            began = time.perf_counter()
            some.begin()
            while True:
                spent = time.perf_counter() - began
                if launch.watch and launch.watch(some.space, spent):
                    launch.stop()
                live = some.read("p.done")[:, 0] == 0
                if launch.stopped or spent >= limit or not live.any():
                    break
                if not self.agent.compiled:
                    self._score(some, live)
                some.step(spent / limit)
            some.run(REPORT, 1.0)
            if launch.stopped:
                return

    def _score(self, slots: Slots, live: np.ndarray) -> None:
        """Fill the scores of the episodes in which some candidate is still under way."""
        import torch

        shape, arrays = self.instances.shape, slots.launch.arrays
        params = self.device.tensor(arrays["params"])[:, : -lanes.PADDING]
        episodes = np.flatnonzero(live.reshape(-1, len(params)).any(axis=1))
        rows = torch.as_tensor(episodes * len(params) + np.arange(len(params))[:, None], device=params.device)
        features = self.device.tensor(slots.space["s.features"])[rows].unflatten(2, (-1, shape.stride))
        sizes = params.new_tensor([instance.size for instance in slots.instances(episodes * len(params))])
        mask = torch.arange(shape.stride, device=params.device) < sizes[:, None]
        with torch.no_grad(), located():
            scores = self._forward(params, features, mask)[..., : shape.moves]
        self.device.tensor(slots.space["s.scores"])[rows, : scores.shape[2]] = scores.float()

    def _forward(self, params: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        """All candidates in one call if the network allows it, else one after another."""
        import torch

        assert isinstance(self.agent, Policy)
        forward = self.agent.network.torch_forward
        if self._vectorises and len(params) > 1:
            try:
                return torch.func.vmap(forward, (0, 0, None))(params, features, mask)
            except RuntimeError:  # a true fault comes up again below
                self._vectorises = False
        return torch.stack([forward(w, x, mask) for w, x in zip(params, features, strict=True)])


def _close_all(resources: dict[Any, Any]) -> None:
    while resources:
        resources.popitem()[1].close()
