"""The interface of problems over bits of which nothing is known but the value of a solution."""

from abc import abstractmethod
from typing import Any

import numpy as np

from lsopt.fields import Fields
from lsopt.interfaces.bit_problem import BitProblem, note_flip
from lsopt.interfaces.format import Sense
from lsopt.interfaces.problem import Instance

_PROBED_POINTS, _PROBED_FLIPS = 4, 15


class BlackBoxProblem(BitProblem):
    """A problem that can only be called. It is called for what a method looks at, and each row counts.

    For a plain function, use FunctionProblem. Subclass this to wrap a library of problems.

    Example:
        >>> import lsopt
        >>> class Ones(lsopt.BlackBoxProblem):
        ...     name = "ones"
        ...     def generate(self, rng):
        ...         return self.probed(None, size=20)
        ...     def call(self, model, bits, device):
        ...         return bits.sum(axis=1)
    """

    compiled = False
    slowdown = 300.0

    @abstractmethod
    def call(self, model: Any, bits: np.ndarray, device: str) -> np.ndarray:
        """Evaluate solutions. Those of all instances that share a model come in one call.

        Args:
            model: What was given to `probed`.
            bits: [solution, bit], int8.
            device: The run's device, as torch names it.

        Returns:
            The objective of each solution.
        """

    def probed(self, model: Any, size: int, sense: Sense = "max") -> Instance:
        """Make an instance, from the values of at most 64 fixed solutions.

        They give the scale of gains, and a fingerprint that tells functions apart. No method sees them.

        Args:
            model: Whatever `call` needs.
            size: The number of bits.
            sense: Whether the objective is maximised or minimised.

        Returns:
            The instance, for `generate` or `build` to return.
        """
        centres = np.random.default_rng(0).integers(2, size=(_PROBED_POINTS, 1, size)).astype(np.int8)
        flips = min(size, _PROBED_FLIPS)
        points = np.repeat(centres, 1 + flips, axis=1)
        for point in range(_PROBED_POINTS):  # evenly over the bits, and other ones at each point
            turns = np.arange(flips) * _PROBED_POINTS + point
            points[point, 1 + np.arange(flips), turns * size // (flips * _PROBED_POINTS)] ^= 1
        values = np.asarray(self.call(model, points.reshape(-1, size), "cpu"), float).reshape(-1, 1 + flips)
        typical_gain = float(np.sqrt(np.mean((values[:, 1:] - values[:, :1]) ** 2))) or 1.0
        data = {"probes": values.ravel()}
        return Instance(size, data, np.float64, gain_scale=1 / typical_gain, sense=sense, model=model)

    def objective(self, instance: Instance, bits: np.ndarray) -> np.ndarray:
        return self.call(instance.model, bits, "cpu")

    def reset(self, p: Fields) -> float:
        return 0.0

    def advance(self, p: Fields, move: int) -> None:
        """The solution is judged later, once its value is known."""
        note_flip(p, move)

    def fill_pairs(self, p: Fields) -> None:
        """The engine fills them, with the gains."""
