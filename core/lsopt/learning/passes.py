"""A network's forward and backward passes on recorded features: through torch, or through its own kernels."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lsopt import lanes
from lsopt.compiler.program import Program
from lsopt.engine import workspace
from lsopt.engine.devices import Device
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.network import Network
from lsopt.primitives import highest

Scored = tuple[Tensor, Callable[[Tensor], Tensor]]
"""Scores, and the function that takes a loss made from them to its gradient in the parameters."""

_ZERO, _ONE = np.float32(0), np.float32(1)


class Surrogate(NamedTuple):
    """The terms of `Differentiator.surrogate_gradient` on some decisions, for a softmax head."""

    made: np.ndarray
    """[decision] the move that was made."""
    moves: np.ndarray
    """[decision] the number of moves to choose from."""
    advantage: np.ndarray
    old: np.ndarray
    """[decision, padded move] log-probabilities, or no columns for those of the present policy."""
    constants: np.ndarray
    """1 / temperature, the penalty and the clip. Empty if the slopes are given instead."""


_NO_SURROGATE = Surrogate(
    made=np.zeros(1, np.int64),
    moves=np.zeros(1, np.int64),
    advantage=np.zeros(1, np.float32),
    old=np.zeros((1, 0), np.float32),
    constants=np.zeros((1, 0), np.float32),
)


def autograd_passes(
    network: Network, params: Tensor, features: Tensor, rows: Tensor, sizes: Tensor
) -> Scored:
    leaf = params.detach().float().requires_grad_()
    mask = torch.arange(features.shape[2], device=params.device) < sizes[:, None]
    scores = network.torch_forward(leaf, features[rows], mask)
    return scores, lambda loss: torch.autograd.grad(loss, leaf)[0].double()


class CompiledPasses:
    """A network's own forward and backward kernels, which on the CPU are far faster than autograd."""

    def __init__(self, network: Network, shape: Shape, device: Device) -> None:
        self.network, self._device = network, device
        self._stride, self._width = np.array([shape.stride]), lanes.padded(shape.moves)
        self._state = {"s": network.state(shape)}
        self._spaces: list[dict[str, Any]] = []
        program = self._program = Program()

        def own(name: str) -> str:
            """The job's place in an array, where one of a single row serves all jobs."""
            return program.let(f"min(job, len({program.array(name)}) - 1)")

        terms = {name: program.item(name, own(name)) for name in ("made", "moves", "advantage")}
        terms |= {name: program.row(name, own(name)) for name in ("old", "constants")}
        program.call(
            self.both,
            program.row("params", "0"),
            workspace.fields(program, self._state, "", "slot", "job == first")["s"],
            program.row("features", program.let(program.item("rows", "job"))),
            *(program.row(name, own(name)) for name in ("scores", "slopes", "gradient")),
            program.item("sizes", "job"),
            program.item("stride", 0),
            program.group(terms),
        )
        self._kernel: Any = None

    def both(
        self, w: Any, s: Any, x: Any, scores: Any, slopes: Any, gradient: Any, n: int, stride: int, terms: Any
    ) -> None:
        self.network.forward(w, s, x, scores, n, stride)
        if len(terms.constants):
            _surrogate_slopes(terms, scores, slopes)
        if len(gradient):
            self.network.backward(w, s, x, slopes, gradient, n, stride)

    def __call__(self, params: Tensor, features: Tensor, rows: Tensor, sizes: Tensor) -> Scored:
        scores = self._device.zeros((len(rows), self._width), np.float32)
        arrays = self._inputs(params, features, rows.numpy(), sizes.numpy()) | _NO_SURROGATE._asdict()
        arrays["scores"], nothing = scores, np.zeros((1, 0), np.float32)
        self._run(arrays | {"slopes": nothing, "gradient": nothing})
        leaf = torch.from_numpy(scores).requires_grad_(torch.is_grad_enabled())

        def pull_back(loss: Tensor) -> Tensor:
            slopes = torch.autograd.grad(loss, leaf)[0].contiguous().numpy()
            return self._gradient(arrays | {"slopes": slopes}, len(params))

        return leaf, pull_back

    def surrogate_gradient(
        self, params: Tensor, features: Tensor, rows: np.ndarray, sizes: np.ndarray, terms: Surrogate
    ) -> Tensor:
        """In one pass over the decisions, while each one's activations are still at hand."""
        scratch = self._device.zeros((2, self._width), np.float32)
        arrays = self._inputs(params, features, rows, sizes) | terms._asdict()
        return self._gradient(arrays | {"scores": scratch[:1], "slopes": scratch[1:]}, len(params))

    def _inputs(
        self, params: Tensor, features: Tensor, rows: np.ndarray, sizes: np.ndarray
    ) -> dict[str, Any]:
        padded = np.zeros((1, len(params) + lanes.PADDING), np.float32)
        padded[0, : len(params)] = params.numpy()
        flat = features.numpy().reshape(len(features), -1)
        return {"params": padded, "features": flat, "rows": rows, "sizes": sizes, "stride": self._stride}

    def _gradient(self, arrays: dict[str, Any], parameters: int) -> Tensor:
        gradient = self._device.zeros((1, parameters * lanes.PADDING), np.float32)
        self._run(arrays | {"gradient": gradient})
        return torch.from_numpy(gradient.reshape(parameters, -1).sum(1, dtype=np.float64))

    def _run(self, arrays: dict[str, Any]) -> None:
        try:
            space = self._spaces.pop()
        except IndexError:
            space = workspace.allocate(workspace.rows_of(self._state), 1, self._device)
        named = arrays | space
        ordered = [named[name] for name in self._program.arrays]
        self._kernel = self._kernel or self._device.compile(self._program, ordered)
        self._kernel(0, len(arrays["rows"]), 1, *ordered)
        self._spaces.append(space)


def _surrogate_slopes(terms: Any, scores: Any, slopes: Any) -> None:
    """The slopes of one decision's surrogate in its scores, which are overwritten.

    They are weight · (chosen - new) + penalty · (old - new) in probabilities, over the temperature.
    """
    sharpness, penalty, clip = terms.constants[0], terms.constants[1], terms.constants[2]
    top = highest(scores, terms.moves)
    total = _exponentials(scores, top, sharpness, terms.moves, slopes)
    weight, old_share = terms.advantage, _ZERO
    if len(terms.old):
        log_total = np.float32(math.log(total))
        ratio = math.exp((scores[terms.made] - top) * sharpness - log_total - terms.old[terms.made])
        clipped = ratio > _ONE + clip if weight > 0 else ratio < _ONE - clip
        weight = _ZERO if clipped else weight * np.float32(ratio)
        if penalty:
            # Shifted like the new ones, so that the errors of the fast exponential cancel.
            old_share = penalty / _exponentials(terms.old, -log_total, _ONE, terms.moves, scores)
    new_share = (weight + (penalty if len(terms.old) else _ZERO)) / total
    for i in range(0, len(slopes), lanes.width()):
        slope = lanes.load(scores, i) * old_share - lanes.load(slopes, i) * new_share
        lanes.store(slopes, i, lanes.where(lanes.inside(i, terms.moves), slope * sharpness, _ZERO))
    slopes[terms.made] += weight * sharpness


def _exponentials(values: Any, shift: Any, factor: Any, count: int, target: Any) -> Any:
    """Write e^((value - shift) · factor) of the first `count` values, and return the sum."""
    sums = lanes.spread(_ZERO)
    for i in range(0, count, lanes.width()):
        powers = lanes.where(
            lanes.inside(i, count), lanes.exp((lanes.load(values, i) - shift) * factor), _ZERO
        )
        lanes.store(target, i, powers)
        sums += powers
    return lanes.total(sums)
