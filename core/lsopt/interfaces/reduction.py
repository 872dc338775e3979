"""A smaller instance that `solve` searches in place of the one that it was given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lsopt.interfaces.problem import Instance


@dataclass(frozen=True)
class Reduction:
    """What `BitProblem.reduced` returns: some of the bits, which decide the best values of all the others.

    Args:
        instance: An instance over the kept bits. A solution has the objective of its expansion.
        kept: The indices of those bits in the whole instance.
        expand: From a solution of `instance` to the best whole solution that agrees with it.

    Example:
        >>> import lsopt, numpy as np
        >>> problem = lsopt.create(lsopt.Problem, "maxcut:n=1000,degree=2")
        >>> whole = problem.instance(problem.generate(np.random.default_rng(0)))
        >>> reduction = problem.reduced(whole, work=1e9)
        >>> reduction.instance.size < 300, len(reduction.expand(np.zeros(len(reduction.kept), np.int8)))
        (True, 1000)
    """

    instance: Instance
    kept: np.ndarray
    expand: Callable[[np.ndarray], np.ndarray]
