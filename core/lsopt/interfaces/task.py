"""What a trainer is given: a task that runs batches of episodes, and the recordings that it hands out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lsopt.interfaces.agent import Shape
from lsopt.interfaces.problem import Problem

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Recording:
    """Episodes of one policy, as torch tensors. Values and scores are on the scale of returns.

    A *decision* is a step whose features were kept: every step, or in a large batch one in `every`.

    Example:
        Credit each decision with the return of its episode::

            recording = task.record(memory["policy"])
            advantage = (recording.returns - recording.returns.mean())[recording.episode]
    """

    returns: "Tensor"
    """[episode]"""
    lengths: "Tensor"
    """[episode] the steps taken."""
    limits: "Tensor"
    """[episode] the steps allowed."""
    terminated: "Tensor"
    """[episode] whether it reached a terminal state. Running out of steps is not one."""
    values: "Tensor"
    """[episode, step + 1] the value (or the last reward) before each step and after the last."""
    scores: "Tensor"
    """[episode, step + 1] the return so far. Its increments are the rewards."""
    episode: "Tensor"
    """[decision], in rising order."""
    step: "Tensor"
    """[decision]"""
    move: "Tensor"
    """[decision]"""
    row: "Tensor"
    """[decision] its row in `features`."""
    features: "Tensor"
    """[row, feature, stride], padded beyond an instance's size."""
    sizes: "Tensor"
    """[episode]"""
    moves: "Tensor"
    """[episode] the number of moves to choose from."""
    every: int

    def __len__(self) -> int:
        """The number of decisions."""
        return len(self.step)


Loss = Callable[["Tensor", slice], "Tensor"]
"""Takes the log-probabilities [decision, move] of some decisions, and their place among all, to a sum."""


class Differentiator(ABC):
    """The policy's log-probabilities on recorded decisions, and the gradients of sums made from them.

    Example:
        The gradient of the log-probability of all the moves that were made::

            def loss(logs, part):
                return logs.gather(1, recording.move[part, None]).sum()


            gradient = task.differentiator.gradient(params, recording, torch.arange(len(recording)), loss)
    """

    @abstractmethod
    def log_probabilities(self, params: "Tensor", recording: Recording, decisions: "Tensor") -> "Tensor":
        """How likely the policy is to make each move.

        Args:
            params: The network's parameters, on `task.torch_device`.
            recording: What `task.record` gave.
            decisions: Indices of its decisions.

        Returns:
            Log-probabilities [decision, move], without gradients.
        """

    @abstractmethod
    def gradient(self, params: "Tensor", recording: Recording, decisions: "Tensor", loss: Loss) -> "Tensor":
        """Differentiate a sum over decisions.

        Args:
            params: The network's parameters, on `task.torch_device`.
            recording: What `task.record` gave.
            decisions: Indices of its decisions.
            loss: Called as `loss(log_probabilities, part)` for each slice `part` of `decisions`, from any
                thread. It returns the sum over that slice.

        Returns:
            The gradient of the whole sum in `params`, as float64.
        """

    @abstractmethod
    def surrogate_gradient(
        self,
        params: "Tensor",
        recording: Recording,
        decisions: "Tensor",
        advantage: "Tensor",
        old: "Tensor | None" = None,
        *,
        penalty: float = 0.0,
        clip: float = math.inf,
    ) -> "Tensor":
        """`gradient` of the sum that REINFORCE and PPO maximise. With a softmax head it is much faster.

        A decision adds min(ratio · advantage, clipped ratio · advantage) - penalty · KL(old‖new), where the
        ratio is the new probability of its move over the old one.

        Args:
            params: The network's parameters, on `task.torch_device`.
            recording: What `task.record` gave.
            decisions: Indices of its decisions.
            advantage: A float32 for each of `decisions`.
            old: Their `log_probabilities` under an earlier policy. None stands for the present one, which
                gives the plain policy gradient.
            penalty: The weight of the divergence.
            clip: How far from 1 the ratio counts.

        Returns:
            The gradient in `params`, as float64.
        """


class Task(ABC):
    """One training run, as a trainer sees it. All its randomness follows from the seed and the generation.

    Example:
        A generation of random search::

            def step(self, task, memory):
                tried = memory["policy"] + task.rng.normal(0, 0.1, (8, len(memory["policy"])))
                memory["policy"] = tried[task.evaluate(tried).argmax()]
    """

    problems: Sequence[Problem]
    """The problems of the training instances."""
    shape: Shape
    """The largest sizes among the training instances."""
    torch_device: str
    """Where the tensors of a recording are."""
    generation: int
    """The index of the generation under way, from 0."""
    generations: int
    """How many there will be."""
    batch: int
    """The episodes that each candidate runs in `evaluate`, and that `record` keeps."""
    rng: np.random.Generator
    """The only source of randomness that a trainer may use."""
    validation: float | None
    """The mean return of the last validation, or None before the first."""

    @abstractmethod
    def initial(self) -> np.ndarray:
        """Draw the network's starting parameters.

        Returns:
            A float64 vector.
        """

    @abstractmethod
    def evaluate(self, candidates: np.ndarray) -> np.ndarray:
        """Run every candidate on the same fresh batch of instances and starts.

        Args:
            candidates: Parameters, [candidate, parameter].

        Returns:
            The mean return of each candidate. Higher is better.
        """

    @abstractmethod
    def record(self, params: np.ndarray, repeats: int = 1) -> Recording:
        """Run a fresh batch and keep its steps. A trainer that calls this sets `follows_gradients`.

        Args:
            params: The network's parameters.
            repeats: How many consecutive episodes share each start.

        Returns:
            The episodes, with the features of their decisions.
        """

    @property
    @abstractmethod
    def differentiator(self) -> Differentiator:
        """Log-probabilities and gradients of the policy on a recording."""
