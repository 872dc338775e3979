"""How much training a method gets when the user does not say."""

import dataclasses
import math

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.budget import Budget
from lsopt.interfaces.optimizer import Plan
from lsopt.learning.coordinates import free_parameters
from lsopt.learning.method import Method

_STEP_OVERHEAD = 32  # what a step costs beyond scoring its N moves, in moves
# Plans are sized for an episode of 128 steps on 64 bits, which takes a policy about this long.
_USUAL_EFFORT = 128 * (64 + _STEP_OVERHEAD)
_USUAL_SECONDS = 1.5e-4
_FEWEST_GENERATIONS, _SMALLEST_BATCH = 10, 8
# A search's batch may shrink further, so that it takes no longer than this.
_BATCH_SECONDS, _SMALLEST_SEARCH_BATCH = 2.0, 2
_SEARCH_GENERATIONS, _GENERATIONS_PER_PARAMETER, _SEARCH_VALIDATIONS = 20, 10, 5


def plan_for(method: Method, instances: Instances, budget: Budget) -> Plan:
    """The optimizer's plan, cut where episodes are long: the batch first, then the generations."""
    plan = _usual_plan(method, instances)
    excess = _excess(plan, instances, budget)
    if not plan.shrinks or excess <= 1:
        return plan
    smallest = _SMALLEST_BATCH
    if method.local_search:
        affordable = round(_BATCH_SECONDS / (excess * _USUAL_SECONDS))
        smallest = min(smallest, max(_SMALLEST_SEARCH_BATCH, affordable))
    batch = min(plan.batch, max(smallest, round(plan.batch / excess)))
    affordable = round(plan.generations * plan.batch / batch / excess)
    generations = min(plan.generations, max(_FEWEST_GENERATIONS, affordable))
    starts = max(1, round(plan.validation_starts / excess))
    return dataclasses.replace(plan, generations=generations, batch=batch, validation_starts=starts)


def _usual_plan(method: Method, instances: Instances) -> Plan:
    problem = instances.problems[0]
    plan = method.optimizer.plan(problem)
    if method.search is None:
        return plan
    # A trainer's plan is made for a network of hundreds of parameters.
    enough = _SEARCH_GENERATIONS + _GENERATIONS_PER_PARAMETER * len(free_parameters(method.search))
    return dataclasses.replace(
        plan,
        generations=min(plan.generations, enough),
        validations=_SEARCH_VALIDATIONS,
        relative_speed=method.search.plan(problem).relative_speed,
    )


def _excess(plan: Plan, instances: Instances, budget: Budget) -> float:
    """How many times longer an episode takes than those that the plan is sized for."""
    steps = budget.steps_for(instances.sizes, instances.steps).astype(float)
    if budget.evaluations:
        steps = np.minimum(steps, np.ceil(budget.evaluations / instances.moves))
    effort = float(np.mean(steps * (instances.sizes + _STEP_OVERHEAD))) * instances.problems[0].slowdown
    seconds = min(budget.seconds or math.inf, (budget.work or math.inf) * 1e-9)
    return min(effort / (_USUAL_EFFORT * plan.relative_speed), seconds / _USUAL_SECONDS)
