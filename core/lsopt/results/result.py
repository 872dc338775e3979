"""What a run or an evaluation found."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lsopt.data.fingerprints import of_terms
from lsopt.errors import InputError
from lsopt.results.settings import Settings


@dataclass
class Cost:
    """What training took. Counts are of training episodes only; times leave out compilation.

    Example:
        `lsopt.load("run.h5").runs[0].cost.episodes`
    """

    episodes: int = 0
    moves: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    rollout_seconds: float = 0.0
    validation_seconds: float = 0.0

    @property
    def update_seconds(self) -> float:
        """The time that the optimizer took for itself."""
        return self.seconds - self.rollout_seconds - self.validation_seconds


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error.

    Example:
        >>> lsopt.Estimate.of(np.array([[1.0, 3.0], [4.0, 4.0]]))
        Estimate(mean=3.0, stderr=1.0)
    """

    mean: float
    stderr: float

    @classmethod
    def of(cls, scores: np.ndarray) -> "Estimate":
        """Estimate the mean score on instances like these.

        Args:
            scores: [instance, start]. Starts on one instance are not independent, so they count as one
                sample, unless there is only one instance.

        Returns:
            The mean and its standard error.
        """
        samples = scores.mean(axis=1) if len(scores) > 1 else scores[0]
        stderr = samples.std(ddof=1) / np.sqrt(len(samples)) if len(samples) > 1 else 0.0
        return cls(float(samples.mean()), float(stderr))


@dataclass
class Test:
    """One policy or search on the test instances.

    Example:
        `lsopt.load("run.h5").runs[0].test.scores.mean()`
    """

    __test__ = False
    scores: np.ndarray
    """[instance, start], recomputed exactly from the bits. Higher is better."""
    moves: int
    evaluations: int
    seconds: float
    solutions: np.ndarray | None = None
    """[instance, bit]: the best one met on each instance, padded with zeros."""
    trajectories: dict[str, np.ndarray] = field(default_factory=dict)
    """With `record`, first episodes step by step: see docs/results.md."""
    feasible: np.ndarray | None = None
    """[instance, start]: whether it broke no hard constraint. None if the problem can have none."""
    sizes: np.ndarray | None = None
    """[instance]"""
    names: np.ndarray | None = None
    """[instance]: the names of instances that were read from files, in UTF-8."""


@dataclass
class Run:
    """One training seed: its parameters, how they were learned, and their test.

    Example:
        >>> run = lsopt.load(lsopt.create(lsopt.ShippedPolicy, "neuro-tabu").path).runs[0]
        >>> run.generation, run.test.scores.shape
        (1000, (1000, 10))
    """

    seed: int
    weights: np.ndarray
    """The parameters with the best validation score, or a search's tuned parameters."""
    generation: int = 0
    """How many generations are done."""
    cost: Cost = field(default_factory=Cost)
    validation: dict[str, Any] = field(default_factory=dict)
    """Curves with a point per validation: generation, episodes, moves, seconds and score."""
    training: dict[str, Any] = field(default_factory=dict)
    """Curves with a point per generation: the mean return and the optimizer's own figures."""
    resume: dict[str, Any] = field(default_factory=dict)
    """The optimizer's state, from which training goes on."""
    test: Test | None = None


@dataclass
class Result:
    """What `run` or `evaluate` found: everything that a result file holds.

    Example:
        >>> result = lsopt.run("nk:n=20,k=4", generations=5, runs=2, test_instances=50)
        >>> result.status, len(result.runs), result.settings.training.generations
        ('complete', 2, 5)
        >>> lead, error = result.lead.mean, result.lead.stderr  # over tuned tabu
    """

    settings: Settings
    """The specs, budgets and seeds. A mapping of flat names is accepted too."""
    fingerprints: dict[str, np.ndarray]
    """A digest of every instance, by split."""
    device: str
    versions: dict[str, str]
    """The processor, the platform, and the versions of Python and of the packages."""
    status: Literal["running", "interrupted", "complete"] = "running"
    runs: list[Run] = field(default_factory=list)
    baseline: Run | None = None
    """The tuned search named by the setting `baseline`, on the same test instances and starts."""
    path: Path | None = None
    """The file that holds it, if any."""
    method: Any = field(default=None, repr=False)
    problems: list[Any] = field(default_factory=list, repr=False)
    """With `method`, the plugin objects behind a result that was made in this process."""

    def __post_init__(self) -> None:
        if not isinstance(self.settings, Settings):
            self.settings = Settings.from_flat(self.settings)

    @property
    def name(self) -> str:
        """The method's name on leaderboards."""
        return self.settings.name

    @property
    def scores(self) -> np.ndarray:
        """Test scores, [run, instance, start]."""
        return np.array([run.test.scores for run in self.runs if run.test])

    @property
    def test(self) -> Estimate | None:
        """The mean test score of all runs. Its error is that of the sample of instances."""
        return Estimate.of(self.scores.mean(axis=0)) if len(self.scores) else None

    @property
    def feasible(self) -> float | None:
        """The share of test episodes that broke no hard constraint, or None if there can be none."""
        return _feasible_share(self.runs)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the mean test score over training seeds."""
        return float(self.scores.mean(axis=(1, 2)).std(ddof=1)) if len(self.scores) > 1 else None

    @property
    def lead(self) -> Estimate | None:
        """The paired difference from the baseline."""
        if self.baseline and self.baseline.test and len(self.scores):
            return Estimate.of(self.scores.mean(axis=0) - self.baseline.test.scores)
        return None

    @property
    def train(self) -> Cost:
        """The cost of all runs together."""
        return Cost(*map(sum, zip(*(dataclasses.astuple(run.cost) for run in self.runs), strict=True)))

    @property
    def overlap(self) -> int:
        """How many test instances were also trained or validated on."""
        seen = [of_terms(prints) for split, prints in self.fingerprints.items() if split != "test"]
        return int(np.isin(of_terms(self.fingerprints["test"]), np.concatenate(seen)).sum()) if seen else 0

    def best_run(self) -> Run:
        """The run whose parameters `solve` and `init` take.

        Returns:
            The one that validated best.
        """
        if not self.runs:
            raise InputError(f"{self.path or self.name} holds no parameters yet.")
        return max(self.runs, key=lambda run: max(run.validation.get("score", ()), default=-np.inf))

    def summary(self) -> dict[str, Any]:
        """The main figures.

        Returns:
            What `--json` prints: plain dicts, lists, numbers and text.
        """
        train, baseline, lead = self.train, self.baseline, self.lead
        tests = [run.test for run in self.runs if run.test]
        summary: dict[str, Any] = {
            "name": self.name,
            "status": self.status,
            "device": self.device,
            "out": self.path and str(self.path),
            "settings": dict(self.settings),
            "train": dataclasses.asdict(train) | {"update_seconds": train.update_seconds},
            "runs": [_summarise(run) for run in self.runs],
            "test": self.test and dataclasses.asdict(self.test),
            "baseline": baseline and _summarise(baseline),
        }
        if summary["test"]:
            summary["test"] |= {
                key: sum(getattr(t, key) for t in tests) for key in ("moves", "evaluations", "seconds")
            }
            summary["test"] |= {
                "spread": self.spread,
                **_feasibility(self.runs),
                "instances": len(tests[0].scores),
                "overlap": self.overlap,
            }
        if lead:
            summary["baseline"] |= {"name": self.settings.baseline, "lead": dataclasses.asdict(lead)}
        return summary


def _feasible_share(runs: Sequence[Run]) -> float | None:
    """The share of these runs' test episodes that are feasible, or None if that was not recorded."""
    flags = [run.test.feasible for run in runs if run.test and run.test.feasible is not None]
    return float(np.mean(flags)) if flags else None


def _feasible_mean(runs: Sequence[Run]) -> float | None:
    """The mean score of the feasible test episodes alone, or None if none is known."""
    tests = [run.test for run in runs if run.test and run.test.feasible is not None]
    scores = np.concatenate([np.zeros(0), *(test.scores[test.feasible] for test in tests)])
    return float(scores.mean()) if len(scores) else None


def _feasibility(runs: Sequence[Run]) -> dict[str, float | None]:
    return {"feasible": _feasible_share(runs), "feasible_mean": _feasible_mean(runs)}


def _summarise(run: Run) -> dict[str, Any]:
    scores = run.validation.get("score", ())
    summary: dict[str, Any] = {"seed": run.seed, "generations": run.generation}
    tested = dataclasses.asdict(Estimate.of(run.test.scores)) | _feasibility([run]) if run.test else {}
    return summary | {"validation": float(max(scores)) if len(scores) else None} | tested
