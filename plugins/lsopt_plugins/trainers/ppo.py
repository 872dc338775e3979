"""Proximal policy optimisation (Schulman et al. 2017), with a KL penalty or a clipped ratio."""

import functools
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
    def surrogate(
        self, memory: lsopt.Memory, ratio: "Tensor", advantage: "Tensor", new: "Tensor", old: "Tensor"
    ) -> "Tensor":
        """The objective, summed over decisions."""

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
        moves, advantage = recording.move[decisions], advantage[decisions]
        old_chosen = gradient.chosen(old, moves)

        def objective(first: int, new: "Tensor", part: slice) -> "Tensor":
            here = slice(first + part.start, first + part.start + len(new))
            ratio = (gradient.chosen(new, moves[here]) - old_chosen[here]).exp()
            return self.surrogate(memory, ratio, advantage[here], new, old[here])

        if self.fresh_adam:
            adam.forget()
        size = -(-len(decisions) // self.epochs)
        for first in range(0, len(decisions), size):
            some = decisions[first : first + size]
            total = differentiator.gradient(adam.params, recording, some, functools.partial(objective, first))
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
            _, firsts, counts = np.unique(episode[usable], return_index=True, return_counts=True)
            picks = (firsts + task.rng.random((self.epochs, len(counts))) * counts).astype(np.int64).ravel()
        return recording.step.new_tensor(usable[picks])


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

    def surrogate(
        self, memory: lsopt.Memory, ratio: "Tensor", advantage: "Tensor", new: "Tensor", old: "Tensor"
    ) -> "Tensor":
        return ratio @ advantage - memory["beta"] * _divergence(old, new)

    def adapt(self, memory: lsopt.Memory, divergence: float) -> dict[str, float]:
        factor = 0.5 if divergence < self.target / 1.5 else 2.0 if divergence > self.target * 1.5 else 1.0
        memory["beta"] = float(np.clip(memory["beta"] * factor, *_BETA_RANGE))
        return {"beta": memory["beta"]}


class PpoClip(_Ppo):
    """PPO in which a decision stops counting once its probability ratio has moved far enough."""

    name = "ppo-clip"
    clip: float = lsopt.option(0.2, "How far from 1 the ratio may move.", above=0, maximum=10)

    def surrogate(
        self, memory: lsopt.Memory, ratio: "Tensor", advantage: "Tensor", new: "Tensor", old: "Tensor"
    ) -> "Tensor":
        return (ratio * advantage).minimum(ratio.clamp(1 - self.clip, 1 + self.clip) * advantage).sum()
