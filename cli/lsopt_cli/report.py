"""A result as `run`, `eval` and `show` print it."""

import shlex
from collections.abc import Iterator

import lsopt
from lsopt_cli import display


def print_result(result: "lsopt.Result", as_json: bool) -> None:
    if as_json:
        display.print_json(result.summary())
        return
    console = display.console()
    if result.test:
        console.print(_conditions(result))
        display.print_table(("Method", "Test score", "Std. error"), _rows(result), numbers_from=1)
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


def _row(name: str, estimate: "lsopt.Estimate", sign: str = "") -> tuple[str, str, str]:
    return name, f"{estimate.mean:{sign},.4f}", f"{estimate.stderr:,.4f}"


def _tuned(name: str, parameters: str | None, run: "lsopt.Run") -> str:
    pairs = zip(filter(None, (parameters or "").split(",")), run.weights, strict=False)
    values = ", ".join(f"{key}={value:g}" for key, value in pairs if f"{key}=" not in name)
    return f"{name} ({values})" if values else name


def _rows(result: "lsopt.Result") -> Iterator[tuple[str, str, str]]:
    settings = result.settings
    assert result.test
    yield _row(_tuned(result.name, settings.method.parameters, result.runs[0]), result.test)
    for run in result.runs if len(result.runs) > 1 else ():
        if run.test:
            yield _row(f"  seed {run.seed}", lsopt.Estimate.of(run.test.scores))
    if result.baseline and result.baseline.test and result.lead:
        name = _tuned(f"tuned {settings.baseline}", settings.baseline_parameters, result.baseline)
        yield _row(name, lsopt.Estimate.of(result.baseline.test.scores))
        yield _row("paired difference", result.lead, "+")


def _remarks(result: "lsopt.Result") -> Iterator[str]:
    settings, cost = result.settings, result.train
    if settings.testing.sense != "max":
        yield "A higher score is better: a minimised objective counts as its negative."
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
