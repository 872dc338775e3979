"""Turns what the evaluator kept of a batch into the tensors that gradient trainers see."""

import numpy as np
import torch
from torch import Tensor

from lsopt.engine.batch import Rollouts
from lsopt.engine.evaluator import Evaluator
from lsopt.interfaces.task import Recording


def recording_of(
    rollouts: Rollouts, evaluator: Evaluator, which: np.ndarray, limits: np.ndarray, every: int
) -> Recording:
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
    return Recording(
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
