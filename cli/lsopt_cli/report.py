"""A result as `run`, `eval` and `show` print it."""

import math
import shlex
from collections.abc import Iterator
from typing import Any

import lsopt
from lsopt_cli import display


def print_result(result: "lsopt.Result", as_json: bool) -> None:
    if as_json:
        display.print_json(result.summary())
        return
    console = display.console()
    if result.test:
        console.print(_conditions(result))
        header = ["Method", "Test score", "Std. error"]
        header += ["Feasible", "Mean if feasible"] if _has_infeasible(result) else []
        display.print_table(header, (row[: len(header)] for row in _rows(result)), numbers_from=1)
    for remark in _remarks(result):
        console.print(remark)
    if result.path and result.status != "complete" and result.settings.is_of_a_run:
        console.print(f"To go on: lsopt run --resume --out {shlex.quote(str(result.path))}", soft_wrap=True)
    if result.path:
        console.print(f"Result file: {result.path}", soft_wrap=True)


def _conditions(result: "lsopt.Result") -> str:
    settings = result.settings
    return (
        f"{settings.data.test_source(short=True)}: {settings.data.test_instances:,} test instances × "
        f"{settings.testing.restarts} starts, {settings.describe_budget()} each, on {result.device}"
    )


def _has_infeasible(result: "lsopt.Result") -> bool:
    tests = [run.test for run in [*result.runs, result.baseline] if run and run.test]
    return any(test.feasible is not None and not test.feasible.all() for test in tests)


def _row(name: str, figures: dict[str, Any], sign: str = "") -> list[str]:
    """From a part of `Result.summary`."""
    share, mean = figures.get("feasible"), figures.get("feasible_mean")
    return [
        name,
        f"{figures['mean']:{sign},.4f}",
        f"{figures['stderr']:,.4f}",
        "" if share is None else f"{math.floor(round(1000 * share, 6)) / 10:g}%",  # 100% only if it is all
        "" if mean is None else f"{mean:,.4f}",
    ]


def _tuned(name: str, parameters: str | None, run: "lsopt.Run") -> str:
    pairs = zip(filter(None, (parameters or "").split(",")), run.weights, strict=False)
    values = ", ".join(
        f"{key}={value:.4g}" if value % 1 else f"{key}={value:.0f}"
        for key, value in pairs
        if f"{key}=" not in name
    )
    return f"{name} ({values})" if values else name


def _rows(result: "lsopt.Result") -> Iterator[list[str]]:
    settings, summary = result.settings, result.summary()
    yield _row(_tuned(result.name, settings.method.parameters, result.best_run()), summary["test"])
    for run in summary["runs"] if len(result.runs) > 1 else ():
        if "mean" in run:
            yield _row(f"  seed {run['seed']}", run)
    if result.baseline and result.lead:
        name = _tuned(
            f"tuned {settings.baseline or 'baseline'}", settings.baseline_parameters, result.baseline
        )
        yield _row(name, summary["baseline"])
        yield _row("paired difference", summary["baseline"]["lead"], "+")


def _remarks(result: "lsopt.Result") -> Iterator[str]:
    settings, cost = result.settings, result.train
    if settings.testing.sense != "max":
        yield "A higher score is better: a minimised objective counts as its negative."
    if _has_infeasible(result):
        yield (
            "Some episodes ended infeasible. Their test scores hold a penalty for each broken constraint, so "
            "compare the feasible shares first."
        )
    if result.spread is not None:
        yield f"Spread over {len(result.scores)} training seeds: {result.spread:.4f} (standard deviation)."
    if result.overlap:
        yield f"Warning: {result.overlap:,} test instances were also used in training or validation."
    if cost.moves:
        yield (
            f"Training: {cost.episodes:,} episodes in {display.duration(cost.seconds)}, "
            f"{cost.moves / cost.seconds / 1e6:.3g} million moves per second."
        )
    if result.status != "complete":
        done = sum(run.generation for run in result.runs)
        planned = (settings.training.generations or 0) * (settings.training.runs or 1)
        yield f"Unfinished: {done:,} of {planned:,} generations. The best policy so far is kept."
