"""Recorded episodes, as gradient trainers see them: torch tensors on the evaluator's device."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lsopt.engine.batch import Rollouts
from lsopt.engine.evaluator import Evaluator


@dataclass(frozen=True)
class Recording:
    """Episodes of one policy. Values and scores are on the scale of returns.

    A *decision* is a step whose features were kept: every step, or in a large batch one in `every`.
    """

    returns: Tensor
    """[episode]"""
    lengths: Tensor
    """[episode] the steps taken."""
    limits: Tensor
    """[episode] the steps allowed."""
    terminated: Tensor
    """[episode] whether it reached a terminal state. Running out of steps is not one."""
    values: Tensor
    """[episode, step + 1] the value (or the last reward) before each step and after the last."""
    scores: Tensor
    """[episode, step + 1] the return so far. Its increments are the rewards."""
    episode: Tensor
    """[decision], in rising order."""
    step: Tensor
    """[decision]"""
    move: Tensor
    """[decision]"""
    row: Tensor
    """[decision] its row in `features`."""
    features: Tensor
    """[row, feature, stride], padded beyond an instance's size."""
    sizes: Tensor
    """[episode]"""
    moves: Tensor
    """[episode] the number of moves to choose from."""
    every: int

    @classmethod
    def of(
        cls, rollouts: Rollouts, evaluator: Evaluator, which: np.ndarray, limits: np.ndarray, every: int
    ) -> "Recording":
        device, instances = evaluator.device, evaluator.instances
        kept = {name: device.tensor(array) for name, array in rollouts.kept.items()}

        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=kept["moves"].device)

        lengths, phases = rollouts.steps[0], rollouts.phases
        places = -(-kept["moves"].shape[1] // every)
        episode, place = np.nonzero(phases[:, None] + every * np.arange(places) < lengths[:, None])
        step = phases[episode] + every * place
        # An episode that ends early stays at its last value and score.
        held = tensor(np.minimum(np.arange(kept["values"].shape[1]), lengths[:, None]))
        scale = tensor(instances.return_scale[which, None])
        return cls(
            returns=tensor(rollouts.returns[0]),
            lengths=tensor(lengths),
            limits=tensor(limits),
            terminated=tensor(rollouts.terminated[0]),
            values=kept["values"].gather(1, held) * scale,
            scores=kept["scores"].gather(1, held) * scale,
            episode=tensor(episode),
            step=tensor(step),
            move=kept["moves"][tensor(episode), tensor(step)].long(),
            row=tensor(episode * places + place),
            features=kept["features"].view(-1, evaluator.agent.feature_count, instances.shape.stride),
            sizes=tensor(instances.sizes[which]),
            moves=tensor(instances.moves[which]),
            every=every,
        )

    def __len__(self) -> int:
        """The number of decisions."""
        return len(self.step)
