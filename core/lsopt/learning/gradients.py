"""A policy's log-probabilities on recorded decisions, and gradients of losses built from them.

Work is cut into shards of a fixed size and summed in a fixed order, so memory is bounded and results
do not depend on the number of threads.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lsopt import lanes
from lsopt.engine.devices import Device
from lsopt.engine.policy import Policy
from lsopt.errors import PluginError
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.task import Differentiator, Loss, Recording
from lsopt.learning.passes import CompiledPasses, Surrogate, autograd_passes

_SHARD_ENTRIES = {"cpu": 1 << 16, "cuda": 1 << 24}


class ShardedDifferentiator(Differentiator):
    def __init__(self, policy: Policy, shape: Shape, device: Device) -> None:
        self._head, self._shape, self._device = policy.head, shape, device
        network = policy.network
        compiled = device.name == "cpu" and network.defines("backward")
        self._kernels = CompiledPasses(network, shape, device) if compiled else None
        self._score = self._kernels or functools.partial(autograd_passes, network)
        self._shard = max(1, _SHARD_ENTRIES[device.torch_name.partition(":")[0]] // shape.stride)
        # Overlapping windows: row k is the mask of a decision with k moves fewer than the widest.
        leading = torch.arange(2 * shape.moves, device=device.torch_name) < shape.moves
        self._masks = leading.unfold(0, shape.moves, 1)

    def log_probabilities(self, params: Tensor, recording: Recording, decisions: Tensor) -> Tensor:
        shards = self._through_head(params, recording, decisions, None)
        return shards[0] if len(shards) == 1 else torch.cat(shards)

    def gradient(self, params: Tensor, recording: Recording, decisions: Tensor, loss: Loss) -> Tensor:
        return functools.reduce(torch.add, self._through_head(params, recording, decisions, loss))

    def surrogate_gradient(
        self,
        params: Tensor,
        recording: Recording,
        decisions: Tensor,
        advantage: Tensor,
        old: Tensor | None = None,
        *,
        penalty: float = 0.0,
        clip: float = math.inf,
    ) -> Tensor:
        if advantage.shape != decisions.shape or (
            old is not None and old.shape != (len(decisions), self._shape.moves)
        ):
            raise PluginError("`advantage` must be [decision] and `old` [decision, move], for `decisions`.")
        kernels, temperature = self._kernels, self._head.softmax_temperature()
        if kernels is None or temperature is None:
            loss = functools.partial(_surrogate, recording.move[decisions], advantage, old, penalty, clip)
            return self.gradient(params, recording, decisions, loss)
        picks = decisions.numpy()
        episode, rows = recording.episode.numpy()[picks], recording.row.numpy()[picks]
        sizes, moves = recording.sizes.numpy()[episode], recording.moves.numpy()[episode]
        columns = (
            recording.move.numpy()[picks],
            moves,
            np.ascontiguousarray(advantage.numpy(), np.float32),
            np.zeros((len(picks), 0), np.float32) if old is None else _padded(old.numpy()),
        )
        constants = np.array([[1 / temperature, penalty, clip]], np.float32)

        def gradient_of(part: slice) -> Tensor:
            terms = Surrogate._make([*(column[part] for column in columns), constants])
            return kernels.surrogate_gradient(params, recording.features, rows[part], sizes[part], terms)

        return functools.reduce(torch.add, self._on_shards(gradient_of, len(picks)))

    def _through_head(
        self, params: Tensor, recording: Recording, decisions: Tensor, loss: Loss | None
    ) -> list[Tensor]:
        """For each shard the gradient of `loss`, or without one the log-probabilities."""
        episode, rows = recording.episode[decisions], recording.row[decisions]
        sizes, moves, width = recording.sizes[episode], recording.moves[episode], self._shape.moves

        def result_of(part: slice) -> Tensor:
            torch.set_num_threads(1)
            with torch.set_grad_enabled(loss is not None):
                scores, pull_back = self._score(params, recording.features, rows[part], sizes[part])
                scores = scores if scores.shape[1] == width else scores[:, :width]
                logs = self._head.log_probabilities(scores, self._masks.index_select(0, width - moves[part]))
                return pull_back(loss(logs, part)) if loss else logs

        return self._on_shards(result_of, len(decisions))

    def _on_shards(self, function: Callable[[slice], Tensor], decisions: int) -> list[Tensor]:
        starts = range(0, max(1, decisions), self._shard)
        results: list[Any] = [None] * len(starts)
        waiting = iter(list(enumerate(starts)))

        def work(worker: int) -> None:
            for index, start in waiting:
                results[index] = function(slice(start, start + self._shard))

        self._device.together(work, min(self._device.workers, len(starts)), lambda: None)
        return results


def _surrogate(
    made: Tensor, advantage: Tensor, old: Tensor | None, penalty: float, clip: float, new: Tensor, part: slice
) -> Tensor:
    """The loss of `surrogate_gradient` in torch, for any head, network and device."""
    before, advantage = new.detach() if old is None else old[part], advantage[part]
    ratio = (new.gather(1, made[part, None]) - before.gather(1, made[part, None]))[:, 0].exp()
    total = (ratio * advantage).minimum(ratio.clamp(1 - clip, 1 + clip) * advantage).sum()
    return total - penalty * (before.exp() * (before - new)).sum() if penalty else total


def _padded(rows: np.ndarray) -> np.ndarray:
    """Rows that kernels can read in whole vectors."""
    missing = lanes.padded(rows.shape[1]) - rows.shape[1]
    return np.ascontiguousarray(np.pad(rows, ((0, 0), (0, missing))) if missing else rows, np.float32)
