"""`lsopt score`, and what it shares with `lsopt solve`."""

from typing import Any

import click

import lsopt
from lsopt_cli import display, flags

reading = flags.together(
    flags.file_format,
    flags.spec("--problem", "The file's problem, to give it options.  [default: as the format says]"),
    flags.number("--index", "Which instance of the file, from 1.  [default: 1]"),
    click.option("--maximize", is_flag=True, help="Override the format's sense."),
    click.option("--minimize", is_flag=True, help="Likewise."),
)


def sense_of(maximize: bool, minimize: bool) -> "lsopt.Sense | None":
    if maximize and minimize:
        raise lsopt.InputError("Pass --maximize or --minimize, not both.")
    return "max" if maximize else "min" if minimize else None


def verdict(solution: "lsopt.Solution") -> str:
    if solution.feasible:
        return f"Objective: {solution.objective_text} ({solution.sense}imised)"
    return (
        f"INFEASIBLE. Hard constraints broken: {solution.violations:,}. "
        f"The objective without them is {solution.objective_text}."
    )


@click.command("score")
@click.argument("file")
@click.argument("solution")
@reading
@flags.as_json
def command(file: str, solution: str, maximize: bool, minimize: bool, as_json: bool, **options: Any) -> None:
    """Compute the exact objective of a solution.

    SOLUTION is a file that holds a string of 0 and 1, or what `lsopt solve` wrote.
    """
    scored = lsopt.score(file, solution, sense=sense_of(maximize, minimize), **options)
    click.echo(scored.description, err=True)
    if as_json:
        display.print_json(scored.to_dict())
    else:
        click.echo(verdict(scored))
