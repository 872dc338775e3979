"""A policy: encoders, a network and a head composed into one agent."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.linker import define
from lsopt.engine.features import feature_columns
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, LooksAt, Shape, form_by_link
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.head import Head
from lsopt.interfaces.network import Network
from lsopt.interfaces.problem import State
from lsopt.interfaces.sweeping import MAX_BLOCK
from lsopt.primitives import INVALID, looked, spend

_WORK_PER_PARAMETER = 0.015


class JoinedEncoders:
    """Several encoders as one. Kernels cannot loop over unlike objects, so the calls are written out."""

    def __init__(self, encoders: Sequence[Encoder]) -> None:
        self.members = {f"e{i}": encoder for i, encoder in enumerate(encoders)}
        self.looks_ahead = any(encoder.looks_ahead for encoder in encoders)
        self.uses_structure = any(encoder.uses_structure for encoder in encoders)
        self.features, columns = feature_columns(encoders)
        whole = ["def observe(p, s, x):"]
        block = ["def encode_block(p, s, x, first, count):"]
        for (key, encoder), places in zip(self.members.items(), columns, strict=True):
            names = [f"{key}_{j}" for j in range(len(encoder.features))]
            encoding = f"        {', '.join(names)}, = {key}.encode(p, s.{key}, i)"
            whole += [f"    {key}.prepare(p, s.{key})", "    for i in range(p.n):", encoding]
            block += ["    for i in range(first, first + count):", encoding]
            for name, place in zip(names, places, strict=True):
                if place is not None:
                    whole.append(f"        x[{place} * p.stride + i] = {name}")
                    block.append(f"        x[{place * MAX_BLOCK} + i - first] = {name}")
        self.observe, self.encode_block = (
            define("\n".join(lines), **self.members) for lines in (whole, block)
        )
        self.prepare = self._each("prepare", "")
        self.start = self._each("start", "")
        self.moved = self._each("moved", ", move")

    def state(self, shape: Shape) -> State:
        """An agent's arrays for the features, and for the state of each encoder."""
        return {
            "features": (np.float32, len(self.features) * shape.stride),
            "encoders": {key: encoder.state(shape) for key, encoder in self.members.items()},
        }

    def _each(self, method: str, more: str) -> Any:
        calls = "".join(f"\n    {key}.{method}(p, s.{key}{more})" for key in self.members)
        return define(f"def {method}(p, s{more}):{calls}", **self.members)


class Policy(Agent):
    """Encodes every move, scores them with the network, and lets the head choose."""

    looks_at: LooksAt = "all"

    def __init__(self, encoders: Sequence[Encoder], network: Network, head: Head, shape: Shape) -> None:
        self.encoders = JoinedEncoders(encoders)
        self.feature_count = len(self.encoders.features)
        self.network = network.bind(self.feature_count, shape, head.relative)
        self.head = head
        self.compiled = network.compiled
        self.looks_ahead = head.looks_ahead or self.encoders.looks_ahead
        self.uses_structure = head.uses_structure or self.encoders.uses_structure
        self.parameter_count = len(self.network.initial(np.random.default_rng(0)))
        self._work_per_move = _WORK_PER_PARAMETER * self.parameter_count

    def by_link(self) -> "Policy | None":
        head = form_by_link(self.head)
        encoders = [form for encoder in self.encoders.members.values() if (form := form_by_link(encoder))]
        if head is None or len(encoders) < len(self.encoders.members):
            return None
        twin = copy.copy(self)
        twin.encoders, twin.head = JoinedEncoders(encoders), head
        twin.reads_link_pairs = twin.uses_structure = True
        return twin

    def check_parameters(self, params: np.ndarray) -> None:
        if len(params) != (needed := self.parameter_count):
            raise InputError(
                f"The policy has {len(params)} parameters, but on this problem it needs {needed}."
            )

    def state(self, shape: Shape) -> State:
        return {
            **self.encoders.state(shape),
            "scores": (np.float32, shape.moves),
            "network": self.network.state(shape),
            "head": self.head.state(shape),
        }

    def start(self, p: Fields, s: Any) -> None:
        self.encoders.start(p, s.encoders)
        self.head.start(p, s.head)

    def observe(self, p: Fields, s: Any) -> None:
        self.encoders.observe(p, s.encoders, s.features)
        looked(p, p.moves)

    def pick(self, p: Fields, s: Any) -> int:
        """The head's choice among `s.scores`."""
        zeros = lanes.spread(np.float32(0))  # unless a score is NaN or infinite
        for i in range(0, p.moves, lanes.width()):
            zeros = lanes.where(lanes.inside(i, p.moves), zeros * lanes.load(s.scores, i), zeros)
        return INVALID if lanes.count(zeros != 0) else self.head.choose(p, s.head, s.scores)

    def choose(self, p: Fields, s: Any) -> int:
        self.observe(p, s)
        self.network.forward(p.params, s.network, s.features, s.scores, p.n, p.stride)
        return self.after_scoring(p, s)

    def after_scoring(self, p: Fields, s: Any) -> int:
        spend(p, self._work_per_move * p.n)
        return self.pick(p, s)

    def moved(self, p: Fields, s: Any, move: int) -> None:
        self.encoders.moved(p, s.encoders, move)
        self.head.moved(p, s.head, move)

    def copy_features(self, p: Fields, s: Any, target: Any, index: int) -> None:
        length = self.feature_count * p.stride
        for i in range(0, length, lanes.width()):
            lanes.store(target, index * length + i, lanes.load(s.features, i))
