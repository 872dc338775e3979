"""A problem over bits that is given only as a batched function."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lsopt.errors import InputError, PluginError
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.format import Sense
from lsopt.interfaces.options import option
from lsopt.interfaces.problem import Instance

if TYPE_CHECKING:
    from lsopt.engine.stepwise import Slots

Fitness = Callable[[Any], Any]
_CALL_ENTRIES = 1 << 18  # the bits of one call, so that they stay in the cache
_PROBES = 4


class FunctionProblem(BitProblem):
    """A problem given as `fitness(bits)`, from bits [batch, n] to one objective for each row.

    Pass the function, or subclass and define the method. For a family of instances, override `generate`
    to return such a function. Every move costs n + 1 evaluations, or n times that with look-ahead.
    """

    compiled = False
    slowdown = 300.0
    n: int = option(32, "The number of bits.", minimum=1, maximum=100_000)
    sense: Literal["max", "min"] = option("max", "Whether the fitness is maximised or minimised.")
    library: Literal["numpy", "torch"] = option(
        "numpy", "What the function is given: an int64 array, or a float32 tensor on the run's device."
    )

    def __init__(self, fitness: Fitness | None = None, *, name: str | None = None, **given: Any) -> None:
        if fitness is not None:
            if not callable(fitness) or "n" not in given:
                raise InputError("Pass a function and its number of bits: FunctionProblem(fitness, n=32).")
            own = re.sub(r"[^\w-]", "", getattr(fitness, "__name__", "")) or "function"
            vars(self).update(fitness=fitness, name=name or getattr(self, "name", own))
        elif not hasattr(self, "name"):
            raise InputError("FunctionProblem needs a function, or a subclass with a name.")
        super().__init__(**given)

    def fitness(self, bits: Any) -> Any:
        raise PluginError(f"Problem {self.name} must define `fitness`, or a `generate` that returns one.")

    def generate(self, rng: np.random.Generator) -> Fitness:
        return self.fitness

    def build(self, model: Fitness, sense: Sense | None = None) -> Instance:
        if model == self.fitness and sense is None:
            return dataclasses.replace(self._only, data=dict(self._only.data))
        return self._probed(model, sense or self.sense)

    @functools.cached_property
    def _only(self) -> Instance:
        return self._probed(self.fitness, self.sense)

    def _probed(self, fitness: Fitness, sense: Sense) -> Instance:
        """Values at fixed points give the scale of gains, and a fingerprint that tells functions apart."""
        points = np.random.default_rng(0).integers(2, size=(_PROBES, self.n))
        values = self._around(fitness, points, "cpu")
        spread = float(np.sqrt(np.mean((values[:, 1:] - values[:, :1]) ** 2))) or 1.0
        data = {"probes": values[:, :16].ravel()}
        return Instance(self.n, data, np.float64, gain_scale=1 / spread, sense=sense, model=fitness)

    def objective(self, instance: Instance, bits: np.ndarray) -> np.ndarray:
        return self._call(instance.model, bits, "cpu")

    def reset(self, p: Any) -> float:
        return 0.0

    def fill_pairs(self, p: Any) -> None:
        """The host fills them, with the gains."""

    def host_begin(self, slots: "Slots", rows: np.ndarray) -> None:
        self.host_advance(slots, rows)
        slots.write("p.score", rows, slots.read("p.value")[rows, 0])

    def host_advance(self, slots: "Slots", rows: np.ndarray) -> None:
        groups: dict[tuple[int, Sense], tuple[Instance, list[int]]] = {}
        for row, instance in zip(rows, slots.instances(rows), strict=True):
            groups.setdefault((id(instance.model), instance.sense), (instance, []))[1].append(row)
        for instance, members in groups.values():
            self._answer(slots, instance, np.array(members))

    def _answer(self, slots: "Slots", instance: Instance, rows: np.ndarray) -> None:
        evaluator, sign = slots.evaluator, 1 if instance.sense == "max" else -1

        def gains_at(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            values = sign * self._around(instance.model, points, evaluator.device.torch_name)
            return values[:, 0], values[:, 1:] - values[:, :1]

        bits = slots.read("p.bits")[rows, : self.n]
        value, gains = gains_at(bits)
        slots.write("p.value", rows, value)
        slots.write("p.gains", rows, gains)
        if evaluator.agent.looks_ahead:
            neighbours = (bits[:, None] ^ np.eye(self.n, dtype=np.int8)).reshape(-1, self.n)
            pairs = np.zeros((len(rows), self.n, evaluator.instances.shape.stride))
            pairs[..., : self.n] = gains_at(neighbours)[1].reshape(len(rows), self.n, -1) - gains[:, None]
            slots.write("p.pairs", rows, pairs)

    def _around(self, fitness: Fitness, bits: np.ndarray, device: str) -> np.ndarray:
        """[row, 1 + n]: the fitness of each row of `bits`, then that after each flip."""
        values = np.empty(len(bits) * (self.n + 1))
        step = max(1, _CALL_ENTRIES // self.n)
        for first in range(0, len(values), step):
            row, flip = np.divmod(np.arange(first, min(first + step, len(values))), self.n + 1)
            points, flipped = bits[row], np.flatnonzero(flip)
            points[flipped, flip[flipped] - 1] ^= 1
            values[first : first + step] = self._call(fitness, points, device)
        return values.reshape(len(bits), -1)

    def _call(self, fitness: Fitness, bits: np.ndarray, device: str) -> np.ndarray:
        try:
            if self.library == "torch":
                import torch

                with torch.no_grad():
                    found = fitness(torch.tensor(bits, device=device).float())
            else:
                found = fitness(bits.astype(np.int64))
            values = np.array(found.double().cpu().numpy() if hasattr(found, "cpu") else found, np.float64)
        except (TypeError, AttributeError, ValueError, IndexError, RuntimeError) as error:
            raise PluginError(
                f"The fitness of {self.name} failed on bits of shape {bits.shape} with "
                f"library={self.library!r}: {type(error).__name__}: {error}"
            ) from error
        if values.shape not in ((len(bits),), (len(bits), 1)):
            raise PluginError(
                f"The fitness of {self.name} must return one number for each row of bits: "
                f"given shape {bits.shape}, it returned shape {values.shape}."
            )
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            shown = "".join(map(str, bits[bad[0], :80])) + "…" * (self.n > 80)
            raise PluginError(f"The fitness of {self.name} is {values.flat[bad[0]]} at the bits {shown}.")
        return values.ravel()
