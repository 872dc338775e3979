"""Episodes whose moves are chosen from outside, one step at a time."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.episode import EPISODE_COLUMNS
from lsopt.engine.policy import JoinedEncoders
from lsopt.engine.stepwise import StepwiseEvaluator
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.problem import State


class _Steered(Agent):
    """Encodes the moves, and takes the one that it is given."""

    compiled = False
    looks_at = "all"

    def __init__(self, encoders: Sequence[Encoder]) -> None:
        self.encoders = JoinedEncoders(encoders)
        self.feature_count = len(self.encoders.features)
        self.looks_ahead, self.uses_structure = self.encoders.looks_ahead, self.encoders.uses_structure

    def state(self, shape: Shape) -> State:
        return {**self.encoders.state(shape), "given": (np.int64, 1)}

    def start(self, p: Fields, s: Any) -> None:
        self.encoders.start(p, s.encoders)

    def observe(self, p: Fields, s: Any) -> None:
        self.encoders.observe(p, s.encoders, s.features)

    def choose(self, p: Fields, s: Any) -> int:
        return s.given[0]

    pick = choose

    def moved(self, p: Fields, s: Any, move: int) -> None:
        self.encoders.moved(p, s.encoders, move)


class Steering(StepwiseEvaluator):
    """`count` slots on the CPU, in which episodes start and step when told to."""

    def __init__(
        self, encoders: Sequence[Encoder], instances: Instances, count: int, budget: Budget, device: Device
    ) -> None:
        if len(instances.families) > 1 or not instances.resident:
            raise InputError("Steered episodes need instances of one problem and type that fit in memory.")
        super().__init__(_Steered(encoders), instances, device)
        self.which = np.zeros(count, np.int64)
        """The instance in each slot."""
        layout = self.lay_out(np.zeros((1, 0)), Episodes.of(self.which, 1, 0), budget)
        self.slots = self.open(next(layout.launches), count, sees_the_end=True)

    def begin(self, rows: np.ndarray, episodes: Episodes) -> None:
        """Start new episodes in some slots, given in rising order."""
        launch, which = self.slots.launch, episodes.instances
        self.which[rows] = which
        steps = launch.budget.steps_for(self.instances.sizes[which], self.instances.steps[which])
        columns = {"instance": which, "steps": steps}
        columns |= {"start_key": episodes.start_keys, "move_key": episodes.move_keys}
        for name, column in columns.items():
            launch.arrays["episodes"][rows, EPISODE_COLUMNS.index(name)] = column.astype(np.int64)
        for stretch in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
            first, last = int(stretch[0]), int(stretch[-1]) + 1
            dataclasses.replace(self.slots, first=first, last=last, offset=first).begin()

    def step(self, moves: np.ndarray) -> None:
        """Take one move in each slot. Episodes that have ended ignore theirs."""
        self.slots.write("s.given", self.slots.rows, moves)
        self.slots.step()

    def features(self) -> np.ndarray:
        """[slot, move or entry of the observation, feature]"""
        shape = self.instances.shape
        features = self.slots.read("s.features").reshape(len(self.slots), -1, shape.stride)
        return features[:, :, : shape.size].transpose(0, 2, 1).copy()

    def scores(self, field: str = "score") -> np.ndarray:
        """Each slot's score so far or, with "value", that of its current state."""
        values = self.slots.read(f"p.{field}")[:, 0]
        return values * self.instances.unit[self.which] + self.instances.offset[self.which]
