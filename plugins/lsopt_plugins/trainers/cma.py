"""CMA-ES (Hansen 2016) through the `cmaes` library (Nomura and Shibata 2024)."""

from typing import Any, Literal

import numpy as np

import lsopt
from lsopt_plugins.trainers._cma_steps import ask, tell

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
        return (
            lsopt.Plan(600, 100)
            if isinstance(problem, lsopt.BitProblem)
            else lsopt.Plan(100, 4, validations=None)
        )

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
        strategy = self._library_class()(mean, self.sigma, population_size=self.population)
        return {"policy": mean, "strategy": _numbers_of(strategy)}

    def step(self, task: lsopt.Task, memory: lsopt.Memory) -> dict[str, float]:
        strategy = self.restore(memory)
        candidates = ask(strategy, task.rng)
        returns = task.evaluate(candidates)
        if self.covariance == "full":
            tell(strategy, candidates, returns)
        else:
            strategy.tell(list(zip(candidates, -returns, strict=True)))
        memory["strategy"] = _numbers_of(strategy)
        memory["policy"] = strategy._mean.copy() if self.propose == "mean" else candidates[returns.argmax()]
        return {"sigma": strategy._sigma}

    def restore(self, memory: lsopt.Memory) -> Any:
        """The library's object, from its numbers. Its own generator is never used."""
        strategy = object.__new__(self._library_class())
        vars(strategy).update({"_B": None, "_D": None, "_bounds": None} | memory["strategy"])
        return strategy

    def _library_class(self) -> Any:
        import cmaes

        return cmaes.CMA if self.covariance == "full" else cmaes.SepCMA


def _numbers_of(strategy: Any) -> dict[str, Any]:
    numbers = {
        k: v for k, v in vars(strategy).items() if isinstance(v, int | float | np.ndarray | np.generic)
    }
    numbers.pop("_ESigma", None)  # large, and used only by learning-rate adaptation
    # The library leaves this history uninitialised, and only its stopping rule reads it.
    return numbers | {"_funhist_values": np.zeros_like(numbers["_funhist_values"])}
