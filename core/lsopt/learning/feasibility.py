"""Whether solutions keep the hard constraints of their instances."""

import numpy as np

from lsopt.data.instances import Instances
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.problem import Instance


def has_constraints(instances: Instances) -> bool:
    """Whether a problem among these can have hard constraints at all."""
    return any(
        isinstance(problem, BitProblem) and type(problem).violations is not BitProblem.violations
        for problem in instances.problems
    )


def feasible(instance: Instance, bits: np.ndarray) -> np.ndarray:
    """For each row of `bits`, which may be padded, whether it breaks no hard constraint."""
    return np.array([not instance.problem.violations(instance, row[: instance.size]) for row in bits])
