"""Chooses the evaluator for an agent on some instances."""

from lsopt.agent import Agent
from lsopt.evaluator.devices import Device
from lsopt.evaluator.evaluator import Evaluator
from lsopt.instances import Instances


def evaluator_for(agent: Agent, instances: Instances, device: Device) -> Evaluator:
    """Whole episodes in one kernel if every part compiles, else step by step."""
    if agent.compiled and all(problem.compiled for problem in instances.problems):
        return Evaluator(agent, instances, device)
    from lsopt.evaluator.stepwise import StepwiseEvaluator

    return StepwiseEvaluator(agent, instances, device)
