"""`lsopt.score`: the exact worth of any solution."""

from typing import Any

from lsopt.catalog.specs import Spec
from lsopt.data.sources import Source
from lsopt.interfaces.format import Format, Sense
from lsopt.solving.solution import Solution, bits_of


def score(
    instance: Any,
    solution: Any,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
    problem: Spec | None = None,
) -> Solution:
    """The exact objective of a Solution, a sequence or string of 0 and 1, or a file that holds one."""
    source = Source.open(instance, format, index, sense, problem)
    return Solution.of(source.instance, bits_of(solution, source.instance.size)).described(source)
