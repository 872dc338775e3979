"""A solution of one instance, with its exact objective."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lsopt.data.sources import Source
from lsopt.errors import LsoptError
from lsopt.files import PathLike, write_file
from lsopt.interfaces.format import Sense
from lsopt.interfaces.problem import Instance

Exact = int | Fraction | float
_DIGITS = 40  # more than any sum of 64-bit decimal weights has


@dataclass(frozen=True, eq=False)
class Solution:
    """Bits, and what they are worth in the instance's own convention. `solve` and `score` return one.

    Example:
        >>> import lsopt
        >>> found = lsopt.solve({("a", "a"): -1, ("b", "b"): -3, ("a", "b"): 4})
        >>> found.objective, found.text, found.assignment, found.optimal
        (-3, '01', {'a': 0, 'b': 1}, True)
    """

    bits: np.ndarray = field(repr=False)
    exact: Exact
    """The objective, recomputed from the bits. A Fraction, if weights are not whole."""
    violations: int
    """The number of hard constraints broken."""
    sense: Sense
    format: str = ""
    description: str = field(default="", repr=False)
    """How the instance was read."""
    labels: Sequence[Hashable] | None = field(default=None, repr=False)
    """The name of each variable, in the order of the bits. None if the input only numbers them."""
    spin: bool = field(default=False, repr=False)
    """Whether the input's variables are spins: -1 where the bit is 0."""
    others: tuple["Solution", ...] = field(default=(), repr=False)
    """The next best distinct solutions, in order, if `solve` was asked for several."""
    method: str = ""
    """What searched, with each method's share of the budget if there were several."""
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
        facts |= {"labels": source.labels, "spin": source.spin}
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
    def assignment(self) -> dict[Hashable, int]:
        """Each variable's value under its label, or else its number from 0. A spin is -1 or 1."""
        values = (2 * self.bits - 1 if self.spin else self.bits).tolist()
        return dict(zip(range(len(values)) if self.labels is None else self.labels, values, strict=True))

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
        fields = {name: getattr(self, name) for name in names} | self._values()
        if self.others:
            fields["others"] = [{"objective": other.objective} | other._values() for other in self.others]
        return fields

    def save(self, path: PathLike) -> None:
        """Write `to_dict` as JSON, whole or not at all.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            UnwrittenError: It could not be written.
        """
        try:
            write_file(Path(path), json.dumps(self.to_dict(), indent=2).encode() + b"\n")
        except LsoptError as error:
            raise UnwrittenError(str(error), self) from error

    def _values(self) -> dict[str, Any]:
        if self.labels is None:
            return {"solution": self.text}
        values = self.assignment.values()
        return {"solution": self.text, "assignment": dict(zip(label_texts(self.labels), values, strict=True))}


def label_texts(labels: Sequence[Hashable]) -> list[str]:
    """Labels as the keys of a JSON object. They stay distinct, even 1 beside "1"."""
    texts = list(map(str, labels))
    return texts if len(set(texts)) == len(texts) else list(map(repr, labels))


class UnwrittenError(LsoptError):
    """`solve` could not write its `out`. The solution is in `result`.

    Example:
        `except lsopt.UnwrittenError as error: print(error.result.bits)`
    """

    def __init__(self, message: str, result: Solution) -> None:
        super().__init__(message)
        self.result = result
