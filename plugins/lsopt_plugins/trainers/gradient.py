"""What the policy-gradient trainers share: their options, advantages, and the Adam ascent."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Literal

import numpy as np

import lsopt

if TYPE_CHECKING:
    from torch import Tensor

    from lsopt_plugins.trainers._adam import Adam

PAPER = {"rate": 0.005, "decay": False, "credit": "episode", "repeats": 1}
_RANDOM_NK_SCORE = 0.5


class GradientTrainer(lsopt.Trainer):
    """Records a batch, gives each decision an advantage, and lets the subclass improve the policy."""

    follows_gradients = True
    rate: float = lsopt.option(0.03, "Adam's learning rate.", above=0, maximum=100)
    decay: bool = lsopt.option(True, "Whether the rate falls linearly to zero over the run.")
    credit: Literal["critic", "shared", "episode"] = lsopt.option(
        "critic",
        "A decision's advantage. critic: its later rewards against a fitted value function. shared: its "
        "later rewards against those of episodes from the same start. episode: the whole return minus "
        "the last validation score, as published.",
    )
    trace: float = lsopt.option(
        0.9, "λ of the critic's generalised advantage estimate.", minimum=0, maximum=1
    )
    repeats: int = lsopt.option(4, "Episodes that share each start.", minimum=1, maximum=1024)

    def check(self) -> None:
        if self.credit == "shared" and self.repeats < 2:
            raise lsopt.InputError("credit=shared needs repeats of at least 2.")

    def plan(self, problem: lsopt.Problem) -> lsopt.Plan:
        if self.preset == "paper":
            return lsopt.Plan(19_000, 100, validations=None, validation_starts=1, shrinks=False)
        return lsopt.Plan(1000, 200) if isinstance(problem, lsopt.BitProblem) else lsopt.Plan(100, 32)

    def step(self, task: lsopt.Task, memory: lsopt.Memory) -> dict[str, float]:
        from lsopt_plugins.trainers import _advantages as advantages
        from lsopt_plugins.trainers._adam import Adam

        recording = task.record(memory["policy"], self.repeats)
        figures = {}
        if self.credit == "episode":
            advantage = (recording.returns - self.expected_return(task, recording))[recording.episode]
        elif self.credit == "shared":
            advantage = advantages.against_siblings(recording, self.repeats)
        else:
            critic = memory.setdefault("critic", {})
            advantage, figures["explained_variance"] = advantages.against_critic(
                recording, critic, self.trace, self.repeats
            )
        rate = self.rate * (1 - task.generation / task.generations if self.decay else 1)
        adam = Adam(memory["policy"], memory.get("adam", {}), rate, task.torch_device)
        figures |= self.improve(task, memory, recording, advantage.float(), adam)
        memory["policy"], memory["adam"] = adam.numbers()
        return figures

    def expected_return(self, task: lsopt.Task, recording: lsopt.Recording) -> float:
        """What `credit=episode` measures returns against."""
        if task.validation is not None:
            return task.validation
        if self.preset == "paper" and all(problem.name == "nk" for problem in task.problems):
            return _RANDOM_NK_SCORE  # as published
        return float(recording.returns.mean())

    @abstractmethod
    def improve(
        self,
        task: lsopt.Task,
        memory: lsopt.Memory,
        recording: lsopt.Recording,
        advantage: "Tensor",
        adam: "Adam",
    ) -> dict[str, float]:
        """Move `adam.params` uphill, and return figures to record."""


def entropy(log_probabilities: "Tensor") -> float:
    return float(-(log_probabilities.exp() * log_probabilities).sum(1).mean())


def sample(task: lsopt.Task, recording: lsopt.Recording, count: int) -> "Tensor":
    """Up to `count` distinct decisions, in random order."""
    picks = task.rng.choice(len(recording), min(count, len(recording)), replace=False)
    return indices(recording, np.asarray(picks))


def indices(recording: lsopt.Recording, picks: np.ndarray) -> "Tensor":
    """Indices of decisions, on the recording's device."""
    import torch

    return torch.as_tensor(picks, device=recording.step.device)
