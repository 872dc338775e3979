"""A policy's log-probabilities on recorded decisions, and gradients of losses built from them.

Work is cut into shards of a fixed size and summed in a fixed order, so memory is bounded and results
do not depend on the number of threads.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lsopt import lanes
from lsopt.compiler.program import Program
from lsopt.engine import workspace
from lsopt.engine.devices import Device
from lsopt.engine.policy import Policy
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.network import Network
from lsopt.interfaces.task import Differentiator, Loss, Recording

Scored = tuple[Tensor, Callable[[Tensor], Tensor]]
"""Scores, and the function that takes a loss made from them to its gradient in the parameters."""

_SHARD_ENTRIES = {"cpu": 1 << 16, "cuda": 1 << 24}


class ShardedDifferentiator(Differentiator):
    def __init__(self, policy: Policy, shape: Shape, device: Device) -> None:
        self._head, self._shape, self._device = policy.head, shape, device
        network = policy.network
        compiled = device.name == "cpu" and type(network).backward is not Network.backward
        self._score = (
            _CompiledPasses(network, shape, device) if compiled else functools.partial(_autograd, network)
        )
        self._shard = max(1, _SHARD_ENTRIES[device.torch_name.partition(":")[0]] // shape.stride)
        # Overlapping windows: row k is the mask of a decision with k moves fewer than the widest.
        leading = torch.arange(2 * shape.moves, device=device.torch_name) < shape.moves
        self._masks = leading.unfold(0, shape.moves, 1)

    def log_probabilities(self, params: Tensor, recording: Recording, decisions: Tensor) -> Tensor:
        return torch.cat(self._map(params, recording, decisions, None))

    def gradient(self, params: Tensor, recording: Recording, decisions: Tensor, loss: Loss) -> Tensor:
        return functools.reduce(torch.add, self._map(params, recording, decisions, loss))

    def _map(
        self, params: Tensor, recording: Recording, decisions: Tensor, loss: Loss | None
    ) -> list[Tensor]:
        starts = range(0, max(1, len(decisions)), self._shard)
        results: list[Any] = [None] * len(starts)
        waiting = iter(list(enumerate(starts)))
        episode, rows = recording.episode[decisions], recording.row[decisions]
        sizes, moves, width = recording.sizes[episode], recording.moves[episode], self._shape.moves

        def work(worker: int) -> None:
            torch.set_num_threads(1)
            for index, start in waiting:
                part = slice(start, start + self._shard)
                with torch.set_grad_enabled(loss is not None):
                    scores, pull_back = self._score(params, recording.features, rows[part], sizes[part])
                    scores = scores if scores.shape[1] == width else scores[:, :width]
                    logs = self._head.log_probabilities(
                        scores, self._masks.index_select(0, width - moves[part])
                    )
                    results[index] = pull_back(loss(logs, part)) if loss else logs

        self._device.together(work, min(self._device.workers, len(starts)), lambda: None)
        return results


def _autograd(network: Network, params: Tensor, features: Tensor, rows: Tensor, sizes: Tensor) -> Scored:
    leaf = params.detach().float().requires_grad_()
    mask = torch.arange(features.shape[2], device=params.device) < sizes[:, None]
    scores = network.torch_forward(leaf, features[rows], mask)
    return scores, lambda loss: torch.autograd.grad(loss, leaf)[0].double()


class _CompiledPasses:
    """A network's own forward and backward kernels, which on the CPU are far faster than autograd."""

    def __init__(self, network: Network, shape: Shape, device: Device) -> None:
        self.network, self._shape, self._device = network, shape, device
        self._state = {"s": network.state(shape)}
        self._spaces: list[dict[str, Any]] = []
        program = self._program = Program()
        decision = program.let(program.item("rows", "job"))
        program.call(
            self.both,
            program.row("params", "0"),
            workspace.fields(program, self._state, "", "job == first")["s"],
            program.row("features", decision),
            *(program.row(name, "job") for name in ("scores", "slopes")),
            program.row("gradient", "0"),
            program.item("sizes", "job"),
            program.item("stride", 0),
        )
        self._kernel: Any = None

    def both(
        self, w: Any, s: Any, x: Any, scores: Any, slopes: Any, gradient: Any, n: int, stride: int
    ) -> None:
        self.network.forward(w, s, x, scores, n, stride)
        if len(gradient):
            self.network.backward(w, s, x, slopes, gradient, n, stride)

    def __call__(self, params: Tensor, features: Tensor, rows: Tensor, sizes: Tensor) -> Scored:
        zeros, count = self._device.zeros, len(params)
        scores = zeros((len(rows), lanes.padded(self._shape.moves)), np.float32)
        arrays = {
            "params": zeros((1, count + lanes.PADDING), np.float32),
            "features": features.flatten(1).numpy(),
            "rows": rows.numpy(),
            "sizes": sizes.numpy(),
            "stride": np.array([self._shape.stride]),
            "scores": scores,
        }
        arrays["params"][0, :count] = params.numpy()
        self._run(arrays | {"slopes": scores[:, :0].copy(), "gradient": np.zeros((1, 0), np.float32)})
        leaf = torch.from_numpy(scores).requires_grad_(torch.is_grad_enabled())

        def pull_back(loss: Tensor) -> Tensor:
            slopes = torch.autograd.grad(loss, leaf)[0].contiguous().numpy()
            gradient = zeros((1, count * lanes.PADDING), np.float32)
            self._run(arrays | {"slopes": slopes, "gradient": gradient})
            return torch.from_numpy(gradient.reshape(count, -1).sum(1, dtype=np.float64))

        return leaf, pull_back

    def _run(self, arrays: dict[str, Any]) -> None:
        try:
            space = self._spaces.pop()
        except IndexError:
            space = workspace.allocate(self._state, 1, self._device)
        named = arrays | space
        ordered = [named[name] for name in self._program.arrays]
        self._kernel = self._kernel or self._device.compile(self._program, ordered)
        self._kernel(0, len(arrays["rows"]), 1, *ordered)
        self._spaces.append(space)
