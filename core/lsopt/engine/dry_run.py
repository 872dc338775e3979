"""Finds what a device would be asked to compile, for checks that run nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt.compiler.kernel import Kernel, Unit
from lsopt.compiler.program import Program
from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator
from lsopt.interfaces.agent import Agent


class _Asked(Exception):
    """Carries the request out of the evaluator."""


class _Listener(Device):
    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        raise _Asked(Unit.of(program, [array.dtype for array in arrays]))


def episode_unit(agent: Agent, instances: Instances) -> Unit:
    """The program of an agent's episodes on the first of some instances."""
    try:
        Evaluator(agent, instances, _Listener()).run(
            np.zeros((1, 0)), Episodes.of(np.arange(1), 1), Budget(1)
        )
    except _Asked as asked:
        return asked.args[0]
    raise AssertionError("The evaluator asked for no kernel.")
