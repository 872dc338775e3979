"""REINFORCE (Williams 1992)."""

from typing import TYPE_CHECKING

import lsopt
from lsopt_plugins.trainers import gradient

if TYPE_CHECKING:
    from torch import Tensor

    from lsopt_plugins.trainers._adam import Adam


class Reinforce(gradient.GradientTrainer):
    """One step per batch along the mean over episodes of Σ ∇log π(move) · advantage."""

    name = "reinforce"
    presets = {"paper": gradient.PAPER}
    rate: float = lsopt.option(0.15, "Adam's learning rate.", above=0, maximum=100)

    def improve(
        self,
        task: lsopt.Task,
        memory: lsopt.Memory,
        recording: lsopt.Recording,
        advantage: "Tensor",
        adam: "Adam",
    ) -> dict[str, float]:
        some = gradient.sample(task, recording, 256)
        entropy = gradient.entropy(task.differentiator.log_probabilities(adam.params, recording, some))
        adam.ascend(policy_gradient(task, recording, advantage, adam.params))
        return {"entropy": entropy}


def policy_gradient(
    task: lsopt.Task, recording: lsopt.Recording, advantage: "Tensor", params: "Tensor"
) -> "Tensor":
    import torch

    everything = torch.arange(len(recording), device=params.device)
    total = task.differentiator.surrogate_gradient(params, recording, everything, advantage)
    return total * recording.every / len(recording.returns)
