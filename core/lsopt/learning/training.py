"""The training loop of one seed: generations, validation, and the state from which it can resume."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import evaluator_for
from lsopt.errors import LsoptError
from lsopt.interfaces.optimizer import Plan
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.method import Method
from lsopt.learning.task import TrainingTask
from lsopt.results.result import Run

_USUAL_WORK = 128 * (64 + 32)  # steps × (size + overhead) of the episodes for which plans are sized
_VALIDATION_KEY = 1 << 32
_TUNING_STEPS_PER_BIT = 32


def fitted_plan(plan: Plan, instances: Instances, budget: Budget) -> Plan:
    """Cut a first-try plan on large instances: the batch first, then the generations."""
    steps = budget.expected_steps(instances.sizes, instances.steps)
    work = float(np.mean(steps * (instances.sizes + 32.0))) * instances.problems[0].slowdown
    excess = work / (_USUAL_WORK * plan.slack)
    if not plan.shrinks or excess <= 1:
        return plan
    batch = min(plan.batch, max(8, round(plan.batch / excess)))
    generations = min(plan.generations, max(10, round(plan.generations * plan.batch / batch / excess)))
    starts = max(1, round(plan.validation_starts / excess))
    return dataclasses.replace(plan, generations=generations, batch=batch, validation_starts=starts)


def training_budget(method: Method, instances: Instances, budget: Budget) -> Budget:
    """The budget of training episodes. A search is tuned on at most 32N steps, and never on the clock."""
    if not isinstance(method.optimizer, LocalSearch):
        return budget
    counted = Budget(budget.steps, budget.evaluations, work=budget.work)
    if budget.work:
        return counted
    short = (
        counted.expected_steps(instances.sizes, instances.steps) <= _TUNING_STEPS_PER_BIT * instances.sizes
    )
    return counted if short.all() else Budget(f"{_TUNING_STEPS_PER_BIT}N", budget.evaluations)


class Training:
    """Trains runs of one method. With no validation instances, the last proposal is the result."""

    def __init__(
        self,
        method: Method,
        train: Instances,
        validation: Instances | None,
        budget: Budget,
        plan: Plan,
        device: Device,
    ) -> None:
        self._optimizer, self._plan = method.optimizer, plan
        self._budget = training_budget(method, train, budget)
        self._evaluator = evaluator_for(
            method.agent(train.shape, self._optimizer.follows_gradients), train, device
        )
        self._validator = validation and evaluator_for(method.agent(validation.shape), validation, device)

    def _task(self, run: Run) -> TrainingTask:
        return TrainingTask(self._evaluator, self._budget, self._plan, run.seed, run.cost)

    def start(self, seed: int) -> Run:
        run = Run(seed, np.zeros(0))
        memory = self._optimizer.initialise(self._task(run))
        run.weights, run.resume = np.array(memory["policy"]), {"memory": memory}
        return run

    def generations(self, run: Run) -> Iterator[None]:
        """Advance `run` to the end of the plan, and yield whenever it is fit to be saved."""
        task, state, total = self._task(run), run.resume, self._plan.generations
        for curves in (run.validation, run.training):
            curves.update({name: list(curve) for name, curve in curves.items()})
        checks = min(total, self._plan.validations or total)
        while run.generation < total:
            task.begin_generation(run.generation)
            task.validation = state.get("last_return")
            with task.timed("seconds"):
                figures = self._optimizer.step(task, state["memory"]) or {}
                policy = np.array(state["memory"]["policy"])
                if not np.isfinite(policy).all():
                    raise LsoptError(f"{self._optimizer.name} made NaN or infinite parameters.")
                for name, value in ({"return": task.mean_return} | figures).items():
                    curve = run.training.setdefault(name, [])
                    curve += [np.nan] * (run.generation - len(curve)) + [float(value)]
                run.generation += 1
                if (
                    self._validator
                    and run.generation * checks // total > (run.generation - 1) * checks // total
                ):
                    with task.timed("validation_seconds"):
                        self._validate(run, policy)
            run.weights = state.get("best_policy", policy)
            yield
        run.resume = {}

    def _score(self, policy: np.ndarray) -> tuple[float, float]:
        assert self._validator
        everything = np.arange(len(self._validator.instances))
        starts = min(self._plan.validation_starts, self._validator.instances.problems[0].restarts)
        rollouts = self._validator.run(
            policy[None], Episodes.of(everything, starts, _VALIDATION_KEY), self._budget
        )
        return float(rollouts.returns.mean()), float(rollouts.scores.mean())

    def _validate(self, run: Run, policy: np.ndarray) -> None:
        state, cost = run.resume, run.cost
        state["last_return"], score = self._score(policy)
        if state["last_return"] >= state.get("best_return", -np.inf):
            state.update(best_return=state["last_return"], best_policy=policy)
        point = {"generation": run.generation, "episodes": cost.episodes, "moves": cost.moves}
        for name, value in (point | {"seconds": cost.seconds, "score": score}).items():
            run.validation.setdefault(name, []).append(value)

    def settle(self, run: Run) -> None:
        """On an early stop, report the newest policy if it is the best. Resuming is not affected."""
        if run.resume and self._validator:
            policy = np.array(run.resume["memory"]["policy"])
            if self._score(policy)[0] >= run.resume.get("best_return", -np.inf):
                run.weights = policy


def tuned(search: LocalSearch, train: Instances, budget: Budget, device: Device, seed: int = 0) -> Run:
    """Tune a search's parameters on training instances."""
    method = Method(search)
    plan = fitted_plan(search.plan(train.problems[0]), train, training_budget(method, train, budget))
    training = Training(method, train, None, budget, plan, device)
    run = training.start(seed)
    for _ in training.generations(run):
        pass
    return run
