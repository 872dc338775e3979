"""Evolution strategies whose cost is linear in the parameters (Salimans et al. 2017; Naumov and Blagov)."""

from typing import Literal

import numpy as np

import lsopt
from lsopt_plugins.trainers.cma import CmaEs
from lsopt_plugins.trainers.schedules import parse_sum

_SMALLEST_SIGMA = 1e-3  # as a share of σ0: the step divides by σ, and some schedules reach zero
_LONGEST_STEP = 10.0  # in units of σ·√parameters, the radius at which candidates are drawn
_MAX_POPULATION_ENTRIES = 1 << 28
_FULL_COVARIANCE_LIMIT = 400


class SimpleEs(lsopt.Trainer):
    """Draws candidates around one point with a constant σ, and steps toward the better ones."""

    name = "simple-es"
    population: int = lsopt.option(18, "μ, the candidates per generation.", minimum=2, maximum=1_000_000)
    sigma: float = lsopt.option(0.1, "σ, the standard deviation of candidates.", minimum=1e-12, maximum=1e6)
    rate: float = lsopt.option(0.02, "The step is rate / (μσ) · Σ z·ε.", above=0, maximum=1e6)
    selection: Literal["weighted", "best"] = lsopt.option(
        "weighted",
        "weighted steps by standardised scores z; best moves to the best candidate unless it is worse.",
    )

    def plan(self, problem: lsopt.Problem) -> lsopt.Plan:
        return CmaEs().plan(problem)

    def initialise(self, task: lsopt.Task) -> lsopt.Memory:
        point = task.initial()
        if self.population * len(point) > _MAX_POPULATION_ENTRIES:
            raise lsopt.InputError(
                f"{self.population:,} candidates of {len(point):,} parameters do not fit in memory."
            )
        return {"policy": point}

    def current_sigma(self, task: lsopt.Task, memory: lsopt.Memory) -> float:
        return self.sigma

    def step(self, task: lsopt.Task, memory: lsopt.Memory) -> dict[str, float]:
        point, sigma = memory["policy"], self.current_sigma(task, memory)
        noise = task.rng.standard_normal((self.population, len(point)), dtype=np.float32)
        candidates = np.float32(sigma) * noise
        candidates += point.astype(np.float32)
        if self.selection == "best":
            # The current point meets the same batch, so that a lucky earlier score cannot protect it.
            candidates = np.vstack([candidates, point])
            memory["policy"] = candidates[task.evaluate(candidates).argmax()]
        else:
            step = self.rate / (self.population * sigma) * (standardised(task.evaluate(candidates)) @ noise)
            limit = _LONGEST_STEP * sigma * np.sqrt(len(point))
            memory["policy"] = point + step * min(1.0, limit / max(float(np.linalg.norm(step)), 1e-300))
        return {"sigma": sigma}


def standardised(returns: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance, or all zero if the returns are equal. Huge ones do not overflow."""
    if returns.min() == returns.max():
        return np.zeros(len(returns))
    scaled = returns / np.abs(returns).max()
    return (scaled - scaled.mean()) / max(float(scaled.std()), 1e-300)


class HeuristicEs(SimpleEs):
    """simple-es with σ = σ0 · h(f, i, G), for the current point's score f at generation i of G."""

    name = "heuristic-es"
    sigma: float = lsopt.option(0.2, "σ0, which the schedule multiplies.", minimum=1e-12, maximum=1e6)
    schedule: str = lsopt.option("paper", "h: a schedule plugin, or a weighted sum such as 0.5*h1+2*h3.")

    def check(self) -> None:
        self._terms = parse_sum(self.schedule)

    def horizon(self, task: lsopt.Task) -> int:
        """G."""
        return task.generations

    def current_sigma(self, task: lsopt.Task, memory: lsopt.Memory) -> float:
        score = float(task.evaluate(memory["policy"][None])[0])
        factor = sum(
            weight * h.factor(score, task.generation, self.horizon(task)) for weight, h in self._terms
        )
        if not 0 <= factor < np.inf:
            raise lsopt.PluginError(f"The schedule {self.schedule} gave {factor} for the score {score}.")
        return self.sigma * max(factor, _SMALLEST_SIGMA)


class HybridEs(HeuristicEs):
    """heuristic-es first, then CMA-ES from the point that it found."""

    name = "hybrid-es"
    switch: float = lsopt.option(0.3, "The share of generations before CMA-ES.", minimum=0, maximum=1)
    covariance: Literal["full", "diagonal"] | None = lsopt.option(
        None, f"That of CMA-ES; auto is full up to {_FULL_COVARIANCE_LIMIT} parameters."
    )
    cma_sigma: float = lsopt.option(0.1, "The starting step size of CMA-ES.", above=0, maximum=1e6)

    def horizon(self, task: lsopt.Task) -> int:
        return round(self.switch * task.generations)

    def _cma(self, parameters: int) -> CmaEs:
        covariance = self.covariance or ("full" if parameters <= _FULL_COVARIANCE_LIMIT else "diagonal")
        return CmaEs(sigma=self.cma_sigma, population=max(4, self.population + 1), covariance=covariance)

    def initialise(self, task: lsopt.Task) -> lsopt.Memory:
        memory = super().initialise(task)
        self._cma(len(memory["policy"])).check_size(len(memory["policy"]))
        return memory

    def step(self, task: lsopt.Task, memory: lsopt.Memory) -> dict[str, float]:
        if task.generation < self.horizon(task):
            return super().step(task, memory)
        cma = self._cma(len(memory["policy"]))
        if "strategy" not in memory:
            memory.update(cma.start_at(memory["policy"]))
        return cma.step(task, memory)
