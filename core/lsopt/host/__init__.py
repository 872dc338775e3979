"""Ways in for code that cannot be compiled. It runs between the stages of the stepwise evaluator.

A problem with `compiled = False` has two more methods, `host_begin(slots, rows)` and
`host_advance(slots, rows)`, which finish for a batch of episodes what its kernels began.
"""

from lsopt.host.control import HostControlProblem
from lsopt.host.function import FunctionProblem
from lsopt.host.module import ModuleNetwork

__all__ = ["FunctionProblem", "HostControlProblem", "ModuleNetwork"]
