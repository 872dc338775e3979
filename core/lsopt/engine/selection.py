"""Chooses the device, and the evaluator for an agent on some instances."""

import os
import re

from lsopt.data.instances import Instances
from lsopt.engine.devices import DebugDevice, Device
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.sharing import SharingEvaluator
from lsopt.errors import InputError
from lsopt.interfaces.agent import Agent
from lsopt.interfaces.options import Option


def evaluator_for(agent: Agent, instances: Instances, device: Device) -> Evaluator:
    """Whole episodes in one kernel if every part compiles, else step by step."""
    if agent.compiled and all(problem.compiled for problem in instances.problems):
        return (SharingEvaluator if device.shares_launches else Evaluator)(agent, instances, device)
    from lsopt.engine.stepwise import StepwiseEvaluator

    return StepwiseEvaluator(agent, instances, device)


_THREADS = Option(None, "", minimum=1, maximum=4096, type=int | None)


def open_device(device: "str | Device" = "auto", threads: int | None = None) -> Device:
    """The device called auto, cpu, cuda, cuda:INDEX or debug."""
    if isinstance(device, Device):
        return device
    threads = _THREADS.parse("The number of threads", threads)
    name = device.strip().lower()
    # `auto` chooses no GPU until one has been measured: see docs/gpu.md.
    if name in ("auto", "cpu"):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return Device(threads or cores or 1)
    if name == "debug":
        return DebugDevice()
    if match := re.fullmatch(r"cuda(?::(\d+))?", name):
        from lsopt.engine import gpu

        return gpu.open_gpu(int(match[1] or 0))
    raise InputError(f"Unknown device {device!r}. Choose from: auto, cpu, cuda, cuda:INDEX, debug.")
