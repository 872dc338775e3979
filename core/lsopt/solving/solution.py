"""A solution of one instance with its exact objective, and the files that hold one."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from lsopt.data.reading import read_text
from lsopt.data.sources import Source
from lsopt.errors import InputError
from lsopt.interfaces.format import Sense
from lsopt.interfaces.problem import Instance

Exact = int | Fraction | float
_DIGITS = 40  # more than any sum of 64-bit decimal weights has


@dataclass(frozen=True, eq=False)
class Solution:
    """Bits, and what they are worth in the instance's own convention."""

    bits: np.ndarray = field(repr=False)
    exact: Exact
    """The objective, recomputed from the bits. A Fraction, if weights are not whole."""
    violations: int
    """The number of hard constraints broken."""
    sense: Sense
    format: str = ""
    description: str = field(default="", repr=False)
    """How the instance was read."""
    method: str = ""
    seed: int = 0
    steps: int = 0
    """Summed over threads."""
    seconds: float = 0.0
    """Of the search alone."""
    stopped: str = ""
    """Why the search ended: "time limit", "steps", "work", "target", "bound" (it is proved optimal),
    "infeasible" (no solution can be feasible) or "interrupted"."""

    @classmethod
    def of(cls, instance: Instance, bits: np.ndarray) -> "Solution":
        (exact,) = instance.problem.objective(instance, bits[None])
        exact = exact.item() if isinstance(exact, np.generic) else exact
        return cls(bits, exact, int(instance.problem.violations(instance, bits)), instance.sense)

    def described(self, source: Source, **facts: Any) -> "Solution":
        """This solution, with how its instance was read and the given fields."""
        return replace(self, format=source.format, description=source.description, **facts)

    @property
    def objective(self) -> int | float:
        """`exact` if that is an integer, or else the nearest float."""
        return self.exact if isinstance(self.exact, int) else float(self.exact)

    @property
    def objective_text(self) -> str:
        """The objective in full if it is a short decimal, or else as the nearest float."""
        if isinstance(self.exact, Fraction) and 10**18 % self.exact.denominator == 0:
            return f"{Context(_DIGITS).divide(Decimal(self.exact.numerator), self.exact.denominator):f}"
        return str(self.objective)

    @property
    def feasible(self) -> bool:
        return self.violations == 0

    @property
    def optimal(self) -> bool:
        """Whether the search has proved that nothing is better. False says nothing."""
        return self.feasible and self.stopped == "bound"

    @property
    def text(self) -> str:
        """The bits as a string of 0 and 1, with the first variable first."""
        return (self.bits.astype(np.uint8) + ord("0")).tobytes().decode()

    @property
    def rank(self) -> tuple[int, Exact]:
        """What solutions of one instance sort by, the best first."""
        return self.violations, -self.exact if self.sense == "max" else self.exact

    def reaches(self, target: Exact) -> bool:
        """Whether it is feasible and at least as good as `target`."""
        value = self.objective if isinstance(target, float) else self.exact
        return self.feasible and (value >= target if self.sense == "max" else value <= target)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints and `--out` writes."""
        names = ["objective", "sense", "feasible", "violations", "format", "description"]
        names += ["optimal", "stopped", "seconds", "steps", "method", "seed"] if self.stopped else []
        return {name: getattr(self, name) for name in names} | {"solution": self.text}


def bits_of(solution: Any, size: int) -> np.ndarray:
    """The bits in a Solution, a sequence, a string of 0 and 1, or a file."""
    name = "The solution"
    if isinstance(solution, str) and re.fullmatch("[01]+", solution) and not os.path.isfile(solution):  # noqa: PTH113
        solution = _parsed(name, solution)
    elif isinstance(solution, str | os.PathLike):
        name = os.fspath(solution)
        solution = _parsed(name, read_text(solution).content)
    bits = np.asarray(solution.bits if isinstance(solution, Solution) else solution)
    if bits.ndim != 1 or not np.isin(bits, (0, 1)).all():
        raise InputError(f"{name} must be a sequence of 0 and 1.")
    if len(bits) != size:
        raise InputError(f"{name} has {len(bits):,} bits, but the instance has {size:,} variables.")
    return bits.astype(np.int8)


def _parsed(name: str, content: str) -> np.ndarray:
    if content.lstrip().startswith("{"):
        try:
            content = json.loads(content)["solution"]
        except (ValueError, KeyError, RecursionError):
            content = ""
    elif values := re.findall(r"^v\s(.*)", content, re.MULTILINE):
        content = "".join(values)
    digits = "".join(content.split()) if isinstance(content, str) else ""
    if not re.fullmatch("[01]+", digits):
        raise InputError(
            f"{name} holds no solution. Expected a string of 0 and 1, alone or on a `v` line, "
            "or the JSON that `lsopt solve` wrote."
        )
    return np.frombuffer(digits.encode(), np.int8) - ord("0")
