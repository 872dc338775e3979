"""A problem over bits that is given only as a batched function."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from lsopt.errors import InputError, PluginError
from lsopt.interfaces.black_box import BlackBoxProblem
from lsopt.interfaces.format import Sense
from lsopt.interfaces.options import option
from lsopt.interfaces.problem import Instance

Fitness = Callable[[Any], Any]


class FunctionProblem(BlackBoxProblem):
    """A problem given as `fitness(bits)`, from bits [batch, n] to one objective for each row.

    Pass the function, or subclass and define the method. For a family of instances, override `generate`
    to return such a function. It is called only for the solutions that a method looks at, and each row counts
    as one evaluation. Beside those, 64 rows are evaluated when the problem is made, to find its scale.

    Args:
        fitness: The function.
        name: The problem's name in results. By default it is the function's.
        **given: The options `n`, `sense` and `library`.

    Example:
        >>> problem = lsopt.FunctionProblem(lambda bits: bits.sum(axis=1), n=20, name="onemax")
        >>> lsopt.evaluate("one-plus-one-ea", problem, evaluations=1000, test_instances=1).test.mean
        20.0
    """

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
        if fitness is not None:
            _ = self._only  # a function that cannot be called fails here, before any run

    def fitness(self, bits: Any) -> Any:
        raise PluginError(f"Problem {self.name} must define `fitness`, or a `generate` that returns one.")

    def generate(self, rng: np.random.Generator) -> Fitness:
        return self.fitness

    def build(self, model: Fitness, sense: Sense | None = None) -> Instance:
        if model == self.fitness and sense is None:
            return dataclasses.replace(self._only, data=dict(self._only.data))
        return self.probed(model, self.n, sense or self.sense)

    @functools.cached_property
    def _only(self) -> Instance:
        return self.probed(self.fitness, self.n, self.sense)

    def call(self, model: Fitness, bits: np.ndarray, device: str) -> np.ndarray:
        try:
            if self.library == "torch":
                import torch

                with torch.no_grad():
                    found = model(torch.tensor(bits, device=device).float())
            else:
                found = model(bits.astype(np.int64))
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
