"""`lsopt solve`."""

import atexit
import contextlib
import gc
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click

import lsopt
from lsopt_cli import display, flags, score
from lsopt_cli.dimacs import Answer

_PLAIN_INTERVAL = 0.5
_OBJECTS_PER_COLLECTION = 100_000
_REASONS = {
    "time limit": "the time limit was reached",
    "steps": "the step limit was reached",
    "work": "the work limit was reached",
    "target": "the target was reached",
    "bound": "no solution can be better",
    "infeasible": "no solution can be feasible",
    "interrupted": "it was interrupted",
}
Improved = Callable[["lsopt.Solution"], None]


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Python would spend a fifth of a short `solve` looking for garbage, during imports and as it exits."""
    atexit.register(gc.freeze)
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@click.command("solve")
@click.argument("file")
@flags.spec("--method", "A search, a result file or a shipped policy.  [default: one that suits the problem]")
@score.reading
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="For the search.  [default: 0.2 to 10, by size]"
)
@click.option("--steps", metavar="N", help="A limit per thread: a number, or say 100N. Repeats exactly.")
@click.option("--work", type=float, metavar="N", help="Likewise, in units of about a nanosecond: say 1e9.")
@click.option("--target", metavar="VALUE", help="Stop at an objective this good.")
@click.option(
    "--start", metavar="SOLUTION", help="Start from what `lsopt score` takes. The result is no worse."
)
@flags.number("--solutions", "Keep this many of the best distinct solutions.  [default: 1]", default=1)
@flags.number("--seed", "[default: 0]", default=0)
@flags.path("--out", "Write the solution as JSON.", "FILE")
@flags.force
@flags.computing
@click.option("--dimacs", is_flag=True, help="Print and exit as the MaxSAT Evaluation asks.")
@flags.as_json
@_collecting_seldom()
def command(file: str, maximize: bool, minimize: bool, dimacs: bool, as_json: bool, **options: Any) -> None:
    """Find the best solution of one instance. Ctrl-C stops and keeps it."""
    if dimacs and as_json:
        raise lsopt.InputError("Pass --dimacs or --json, not both.")
    sense, out = score.sense_of(maximize, minimize), options["out"]
    if dimacs:
        sys.exit(_solve_as_dimacs(file, sense=sense, **options))
    failure: BaseException | None = None
    try:
        with _showing(live=options["device"] != "debug") as (progress, improved):
            solution = lsopt.solve(file, sense=sense, progress=progress, improved=improved, **options)
    except lsopt.Interrupted as error:
        solution, failure = error.result, error
    except lsopt.UnwrittenError as error:
        solution, failure, out = error.result, error, None
    if as_json:
        display.print_json(solution.to_dict())
    else:
        _print_summary(solution, out)
    if failure:
        raise failure


def _solve_as_dimacs(file: str, **options: Any) -> int:
    answer = Answer(options["out"], options["seed"])
    with answer.ready_for_signals():
        try:
            solution = lsopt.solve(file, progress=_print_note, improved=answer.improved, **options)
        except lsopt.Interrupted as error:
            solution = error.result
        except lsopt.UnwrittenError as error:
            answer.finish(error.result, _ending(error.result))
            raise
        return answer.finish(solution, _ending(solution))


@contextlib.contextmanager
def _showing(live: bool) -> Iterator[tuple["lsopt.Observer", Improved]]:
    """Show the best value in full: on a live line, or on plain lines now and then."""
    on_terminal, due = live and sys.stderr.isatty(), 0.0
    with display.watching() if on_terminal else contextlib.nullcontext(_print_note) as observe:

        def improved(best: "lsopt.Solution") -> None:
            nonlocal due
            value = f"best {best.objective_text}" if best.feasible else f"{best.violations:,} hard broken"
            line = f"Searching: {value} at {display.duration(best.seconds)}"
            if on_terminal:
                observe(lsopt.Progress(line))
            elif time.monotonic() >= due and not best.stopped:
                due = time.monotonic() + max(_PLAIN_INTERVAL, best.seconds / 10)
                _print_aside(line)

        yield observe, improved


def _print_note(progress: "lsopt.Progress") -> None:
    if progress.note:
        _print_aside(progress.note)


def _print_aside(line: str) -> None:
    """A reader that has gone, such as `head`, must not end the search before its solution is written."""
    with contextlib.suppress(OSError):
        click.echo(line, err=True)


def _ending(solution: "lsopt.Solution") -> str:
    work = f"{display.duration(solution.seconds)} and {solution.steps:,} steps of {solution.method}"
    if solution.method == "enumeration":
        work = f"{display.duration(solution.seconds)} of enumeration"
    return f"Stopped after {work}: {_REASONS[solution.stopped]}."


def _print_summary(solution: "lsopt.Solution", out: str | None) -> None:
    if out:
        click.echo(f"Wrote {out}.")
    else:
        click.echo(f"{'Solution' if solution.feasible else 'Nearest bits'}: {solution.text}")
        if solution.labels is not None:
            ones = (str(label) for label, value in solution.assignment.items() if value == 1)
            click.echo(
                f"Variables at 1: {' '.join(text if text.isprintable() else ascii(text) for text in ones)}"
            )
        for other in solution.others:
            click.echo(f"Next best, {other.objective_text}: {other.text}")
    click.echo(score.verdict(solution))
    click.echo(_ending(solution))
