"""`lsopt.score`: the exact worth of any solution."""

from typing import Any

from lsopt.catalog.specs import Spec
from lsopt.data.sources import Source
from lsopt.interfaces.format import Format, Sense
from lsopt.solving.given import bits_of
from lsopt.solving.solution import Solution


def score(
    instance: Any,
    solution: Any,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
    problem: Spec | None = None,
) -> Solution:
    """Compute the exact objective of a solution.

    Args:
        instance: What `solve` takes. So are `format`, `index`, `sense` and `problem`.
        solution: A Solution, a sequence or string of 0 and 1, a mapping from labels to values, or a file
            with such a string, `v` lines or JSON. The values of spins may be -1 and 1.

    Returns:
        The solution, with its objective and the number of hard constraints that it breaks.

    Example:
        >>> score({("a", "a"): -1, ("b", "b"): -3, ("a", "b"): 4}, {"b": 1, "a": 1}).objective
        0
    """
    source = Source.open(instance, format, index, sense, problem)
    return Solution.of(source.instance, bits_of(solution, source)).described(source)
