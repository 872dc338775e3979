"""The training loop of one seed: generations, validation, and the state from which it can resume."""

from collections.abc import Iterator

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import evaluator_for
from lsopt.errors import InputError, LsoptError
from lsopt.interfaces.optimizer import Plan
from lsopt.interfaces.search import LocalSearch
from lsopt.learning.challenge import is_better
from lsopt.learning.coordinates import Coordinates
from lsopt.learning.method import Method
from lsopt.learning.planning import plan_for
from lsopt.learning.task import TrainingTask
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.results.result import Run

_VALIDATION_KEY = 1 << 32
_NOTICEABLE_SECONDS = 2.0
_TELLING_BATCH = 100  # a grid that is raced on batches of this size is ranked reliably


class Training:
    """Trains runs of one method, under the budget of the test.

    A policy's result is the proposal that validated best, and a search's is the last one. Either must then
    beat `origin`, the trained parameters to start from, or without those a search's untuned guess.
    """

    def __init__(
        self,
        method: Method,
        train: Instances,
        validation: Instances | None,
        budget: Budget,
        plan: Plan,
        device: Device,
        origin: np.ndarray | None = None,
    ) -> None:
        self._optimizer, self._search = method.optimizer, method.local_search
        self._plan, self._budget, self._origin = plan, budget, origin
        if self._optimizer.follows_gradients and not (budget.evaluations or budget.counts_steps):
            raise InputError(
                f"{self._optimizer.name} keeps every step of its episodes, so it needs --steps or "
                "--evaluations. Under a limit of time or work alone, use an evolution strategy."
            )
        agent = method.agent(train.shape, self._optimizer.follows_gradients)
        if origin is not None:
            agent.check_parameters(origin)
        self._evaluator = evaluator_for(agent, train, device)
        self._validator = validation and evaluator_for(method.agent(validation.shape), validation, device)
        self._to_beat = origin
        if self._search and origin is None:
            self._to_beat = np.asarray(self._search.untuned(train[train.sizes.argmax()]), np.float64)
        self._coordinates = None
        if method.search:
            assert self._to_beat is not None
            self._coordinates = Coordinates(method.search, self._to_beat)

    def _task(self, run: Run, start: np.ndarray | None = None) -> TrainingTask:
        return TrainingTask(
            self._evaluator, self._budget, self._plan, run.seed, run.cost, start, self._coordinates
        )

    def _proposal(self, run: Run) -> np.ndarray:
        """The parameters that the optimizer stands for now."""
        proposed = np.array(run.resume["memory"]["policy"])
        if not np.isfinite(proposed).all():
            raise LsoptError(f"{self._optimizer.name} made NaN or infinite parameters.")
        return self._coordinates.parameters(proposed) if self._coordinates else proposed

    def start(self, seed: int) -> Run:
        run = Run(seed, np.zeros(0))
        self._initialise(run, self._origin)
        if self._origin is not None:
            run.resume["origin"] = self._origin
        return run

    def _initialise(self, run: Run, start: np.ndarray | None) -> None:
        run.resume = {"memory": self._optimizer.initialise(self._task(run, start))}
        run.weights = self._proposal(run)
        if start is not None and self._validator and not self._search:
            self._validate(run, start)

    def generations(self, run: Run) -> Iterator[None]:
        """Advance `run` to the end of the plan, and yield whenever it is fit to be saved."""
        total = self._plan.generations
        for curves in (run.validation, run.training):
            curves.update({name: list(curve) for name, curve in curves.items()})
        if not run.resume:  # release 0.1.0 kept only the weights of a finished run
            self._initialise(run, run.weights)
        task, state = self._task(run), run.resume
        checks = min(total, self._plan.validations or total)
        while run.generation < total:
            task.begin_generation(run.generation)
            task.validation = state.get("last_return")
            with task.timed("seconds"):
                figures = self._optimizer.step(task, state["memory"]) or {}
                proposal = self._proposal(run)
                for name, value in ({"return": task.mean_return} | figures).items():
                    curve = run.training.setdefault(name, [])
                    curve += [np.nan] * (run.generation - len(curve)) + [float(value)]
                run.generation += 1
                due = run.generation * checks // total > (run.generation - 1) * checks // total
                with task.timed("validation_seconds"):
                    if self._validator and due:
                        self._validate(run, proposal)
                    run.weights = proposal if self._search else state.get("best_policy", proposal)
                    if run.generation == total:
                        self._challenge(run)
            yield

    def _score(self, policy: np.ndarray) -> tuple[float, float]:
        """The mean return and the mean score on the validation instances."""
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

    def _challenge(self, run: Run) -> None:
        """Fall back on the parameters that training began with, unless the new ones are better."""
        old = self._to_beat
        if old is None or np.array_equal(run.weights, old) or self._raced_fairly(old):
            return
        # A search's few parameters do not overfit, and the training instances are the larger sample.
        judge = self._evaluator if self._search else self._validator
        if judge and not is_better(run.weights, old, judge, self._budget, self._plan.batch):
            run.weights = old

    def _raced_fairly(self, guess: np.ndarray) -> bool:
        """Whether a search's guess has already lost as a candidate of its grid, or there was no choice."""
        if not isinstance(self._optimizer, LocalSearch):
            return False
        grid = np.asarray(self._optimizer.grid(self._evaluator.instances.shape.size))
        return len(grid) == 1 or (self._plan.batch >= _TELLING_BATCH and (grid == guess).all(axis=1).any())

    def settle(self, run: Run) -> None:
        """On an early stop, report the newest proposal if it is the best. Resuming is not affected."""
        if self._validator and not self._search:
            proposal = self._proposal(run)
            if self._score(proposal)[0] >= run.resume.get("best_return", -np.inf):
                run.weights = proposal
        self._challenge(run)


def tuned(
    search: LocalSearch, train: Instances, budget: Budget, device: Device, progress: Observer = ignore
) -> Run:
    """Tune a search's parameters on training instances, by racing its grid."""
    method = Method(search)
    plan = plan_for(method, train, budget)
    training = Training(method, train, None, budget, plan, device)
    stage = f"Tuning {search.name}"
    progress(Progress(stage))
    run = training.start(seed=0)
    for _ in training.generations(run):
        if run.cost.seconds > _NOTICEABLE_SECONDS:
            progress(Progress(stage, run.generation, plan.generations))
    run.resume = {}
    return run
