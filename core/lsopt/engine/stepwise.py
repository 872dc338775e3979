"""Runs many episodes in step, so that code which cannot be compiled sees them as one batch.

Each episode has a slot, and goes through the stages of a second kernel. Between stages, plain Python scores
moves with a torch network, steps an environment, or calls a fitness function.
"""

import copy
import dataclasses
import math
import time
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.diagnosis import located
from lsopt.data.instances import Instances
from lsopt.engine import workspace
from lsopt.engine.black_box import BlackBoxSlots
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator, Launch
from lsopt.engine.policy import Policy
from lsopt.engine.slots import Slots
from lsopt.engine.stages import Stages
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.black_box import BlackBoxProblem

if TYPE_CHECKING:
    from torch import Tensor

_WORKSPACE_BYTES = 32 << 20  # the same on every machine, because torch rounds by the shape of a batch


class StepwiseEvaluator(Evaluator):
    """Runs an agent or a problem that is not compiled. Given the same scores, it takes the same moves."""

    def __init__(self, agent: Agent, instances: Instances, device: Device) -> None:
        super().__init__(agent, instances, device)
        self.resources: dict[tuple[int, int], Any] = {}
        self.close = weakref.finalize(self, _close_all, self.resources)
        self._vectorises = True

    def open(self, launch: Launch, count: int | None = None, sees_the_end: bool = False) -> Slots:
        """Slots for the first `count` jobs: by default as many whole episodes as fit."""
        agent, device, pack = self.agent, self.device, copy.copy(launch.pack)
        kind = BlackBoxSlots if isinstance(pack.problem, BlackBoxProblem) else Slots
        pack.state = {**pack.state, **kind.state(agent, self.instances.shape.size)}
        launch = dataclasses.replace(launch, pack=pack)
        compiled = self.prepare(Stages, launch)
        if count is None:
            candidates = int(launch.control["candidates"])
            room = min(_WORKSPACE_BYTES // workspace.slot_bytes(compiled.rows), pack.problem.at_once)
            # A time limit is per episode, so episodes on the clock must not share it.
            count = min(
                launch.jobs, candidates * (1 if launch.budget.seconds else max(1, room // candidates))
            )
        space = workspace.allocate(compiled.rows, count, device)
        return kind(agent, device, launch, compiled, space, self.resources, sees_the_end, 0, count)

    def launch(self, launch: Launch) -> None:
        slots, limit = self.open(launch), launch.budget.seconds or math.inf
        for first in range(0, launch.jobs, len(slots)):
            some = dataclasses.replace(slots, first=first, last=min(launch.jobs, first + len(slots)))
            began = time.perf_counter()
            some.deadline = began + limit
            some.begin()
            while True:
                spent = time.perf_counter() - began
                if launch.watch and launch.watch(some.space, spent):
                    launch.stop()
                live = some.live()
                if launch.stopped or spent >= limit or not len(live):
                    break
                if not self.agent.compiled:
                    self._score(some, live)
                some.time_spent = spent / limit
                some.step()
            some.report()
            if launch.stopped:
                return

    def _score(self, slots: Slots, live: np.ndarray) -> None:
        """Fill the scores of the episodes in which some candidate is still under way."""
        import torch

        shape, arrays = self.instances.shape, slots.launch.arrays
        params = self.device.tensor(arrays["params"])[:, : -lanes.PADDING]
        episodes = np.unique(live // len(params))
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
