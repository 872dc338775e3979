"""CMA-ES (Hansen 2016) with the settings of the `cmaes` library (Nomura and Shibata 2024)."""

from typing import Literal

import numpy as np

import lsopt
from lsopt_plugins.trainers._cma_rates import usual_population
from lsopt_plugins.trainers._cma_strategy import Strategy

MAX_FULL_PARAMETERS = 3000


class CmaEs(lsopt.Trainer):
    """The covariance matrix adaptation evolution strategy. A candidate's value is its mean return."""

    name = "cma-es"
    presets = {"paper": {"sigma": 0.2, "population": 19, "propose": "best"}}
    sigma: float = lsopt.option(0.3, "The starting step size.", above=0, maximum=1e6)
    population: int | None = lsopt.option(
        None, "Candidates per generation; auto is 4 + 3 ln(parameters).", minimum=4, maximum=100_000
    )
    propose: Literal["mean", "best"] = lsopt.option(
        "mean", "What is validated: the distribution's mean, or the generation's best candidate."
    )
    covariance: Literal["full", "diagonal"] = lsopt.option(
        "full", "diagonal is the separable variant, whose cost is linear in the number of parameters."
    )

    def plan(self, problem: lsopt.Problem) -> lsopt.Plan:
        if self.preset == "paper":
            return lsopt.Plan(1000, 100, validations=None, validation_starts=1, shrinks=False)
        if isinstance(problem, lsopt.BitProblem):
            return lsopt.Plan(600, 100)
        return lsopt.Plan(100, 4, validations=None)

    def initialise(self, task: lsopt.Task) -> lsopt.Memory:
        return self.start_at(task.initial())

    def check_size(self, parameters: int) -> None:
        if self.covariance == "full" and parameters > MAX_FULL_PARAMETERS:
            raise lsopt.InputError(
                f"A full covariance of {parameters:,} parameters does not fit in memory with its updates "
                f"(the limit is {MAX_FULL_PARAMETERS:,}). Use covariance=diagonal."
            )

    def start_at(self, mean: np.ndarray) -> lsopt.Memory:
        self.check_size(len(mean))
        population = self.population or usual_population(len(mean))
        strategy = Strategy.around(mean, self.sigma, population, diagonal=self.covariance == "diagonal")
        return {"policy": mean, "strategy": vars(strategy)}

    def step(self, task: lsopt.Task, memory: lsopt.Memory) -> dict[str, float]:
        strategy = Strategy.restored(memory["strategy"])
        candidates = strategy.ask(task.rng)
        returns = task.evaluate(candidates)
        strategy.tell(candidates, returns)
        memory["strategy"] = vars(strategy)
        memory["policy"] = strategy.mean if self.propose == "mean" else candidates[returns.argmax()]
        return {"sigma": strategy.sigma}
