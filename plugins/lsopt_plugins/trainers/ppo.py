"""Proximal policy optimisation (Schulman et al. 2017), with a KL penalty or a clipped ratio."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Literal

import numpy as np

import lsopt
from lsopt_plugins.trainers import gradient

if TYPE_CHECKING:
    from torch import Tensor

    from lsopt_plugins.trainers._adam import Adam

_BETA_RANGE = (1e-6, 1e6)


class _Ppo(gradient.GradientTrainer):
    epochs: int = lsopt.option(4, "Updates per batch.", minimum=1, maximum=1000)
    minibatch: Literal["share", "one-per-episode"] = lsopt.option(
        "share", "What each update sees: its share of all decisions, or one random step of each episode."
    )
    until_best: bool = lsopt.option(False, "Whether to use only the steps up to an episode's best.")
    fresh_adam: bool = lsopt.option(False, "Whether Adam forgets its moments at each generation.")

    @abstractmethod
    def restraint(self, memory: lsopt.Memory) -> dict[str, float]:
        """What keeps the policy near the old one: the `penalty` or the `clip` of `surrogate_gradient`."""

    def adapt(self, memory: lsopt.Memory, divergence: float) -> dict[str, float]:
        return {}

    def improve(
        self,
        task: lsopt.Task,
        memory: lsopt.Memory,
        recording: lsopt.Recording,
        advantage: "Tensor",
        adam: "Adam",
    ) -> dict[str, float]:
        differentiator = task.differentiator
        decisions = self._decisions(task, recording)
        if not len(decisions):
            return {}
        old = differentiator.log_probabilities(adam.params, recording, decisions)
        advantage, restraint = advantage[decisions], self.restraint(memory)
        if self.fresh_adam:
            adam.forget()
        size = -(-len(decisions) // self.epochs)
        for first in range(0, len(decisions), size):
            part = slice(first, first + size)
            some = decisions[part]
            total = differentiator.surrogate_gradient(
                adam.params, recording, some, advantage[part], old[part], **restraint
            )
            adam.ascend(total / len(some))
        some, old = decisions[:1024], old[:1024]
        new = differentiator.log_probabilities(adam.params, recording, some)
        divergence = float(_divergence(old, new)) / len(some)
        return {"kl": divergence, "entropy": gradient.entropy(old)} | self.adapt(memory, divergence)

    def _decisions(self, task: lsopt.Task, recording: lsopt.Recording) -> "Tensor":
        """The decisions of all updates, one update after another."""
        episode = recording.episode.cpu().numpy()
        usable = np.arange(len(episode))
        if self.until_best:
            best_at = recording.scores.argmax(1)
            usable = usable[(recording.step < best_at[recording.episode]).cpu().numpy()]
        if self.minibatch == "share":
            picks = task.rng.permutation(len(usable))
        else:
            counts = np.bincount(episode[usable])
            counts = counts[counts > 0]
            firsts = np.cumsum(counts) - counts
            picks = (firsts + task.rng.random((self.epochs, len(counts))) * counts).astype(np.int64).ravel()
        return gradient.indices(recording, usable[picks])


def _divergence(old: "Tensor", new: "Tensor") -> "Tensor":
    """KL(old‖new), summed over decisions."""
    return (old.exp() * (old - new)).sum()


class PpoKl(_Ppo):
    """PPO with a penalty β·KL(old‖new), where β is halved or doubled to keep the divergence near a target."""

    name = "ppo-kl"
    presets = {
        "paper": gradient.PAPER
        | {"epochs": 10, "minibatch": "one-per-episode", "fresh_adam": True, "target": 1e-4}
    }
    beta: float = lsopt.option(0.5, "The first β.", minimum=_BETA_RANGE[0], maximum=_BETA_RANGE[1])
    target: float = lsopt.option(0.01, "δ, the divergence aimed at per generation.", above=0)

    def initialise(self, task: lsopt.Task) -> lsopt.Memory:
        return {"policy": task.initial(), "beta": self.beta}

    def restraint(self, memory: lsopt.Memory) -> dict[str, float]:
        return {"penalty": memory["beta"]}

    def adapt(self, memory: lsopt.Memory, divergence: float) -> dict[str, float]:
        factor = 0.5 if divergence < self.target / 1.5 else 2.0 if divergence > self.target * 1.5 else 1.0
        memory["beta"] = float(np.clip(memory["beta"] * factor, *_BETA_RANGE))
        return {"beta": memory["beta"]}


class PpoClip(_Ppo):
    """PPO in which a decision stops counting once its probability ratio has moved far enough."""

    name = "ppo-clip"
    clip: float = lsopt.option(0.2, "How far from 1 the ratio may move.", above=0, maximum=10)

    def restraint(self, memory: lsopt.Memory) -> dict[str, float]:
        return {"clip": self.clip}
