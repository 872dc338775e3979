"""`lsopt leaderboard`."""

from typing import Any

import click

import lsopt
from lsopt_cli import flags

_FORMATS = click.Choice(["terminal", "markdown", "csv", "json", "latex", "html"], case_sensitive=False)


@click.command("leaderboard")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--against", metavar="NAME", help="The row to test against.  [default: tuned tabu]")
@click.option("--test", default="t", metavar="NAME", help="The paired test: t or wilcoxon.  [default: t]")
@flags.against_the_best
@click.option(
    "--tolerance", default=0.0, metavar="GAP", help="The gap that counts as a success, such as 0.01."
)
@click.option(
    "--show",
    multiple=True,
    metavar="PART",
    help="summary, rankings or instances. May be repeated.  [default: the first two]",
)
@click.option(
    "--format",
    type=_FORMATS,
    metavar="NAME",
    help=f"What to print: {', '.join(_FORMATS.choices)}.  [default: terminal]",
)
@flags.path(
    "--out", "Write a .md, .csv, .json, .tex, .html or .txt file. May be repeated.", "FILE", multiple=True
)
@flags.force
@flags.as_json
def command(
    paths: tuple[str, ...], format: str | None, out: tuple[str, ...], as_json: bool, **arguments: Any
) -> None:
    """Rank result files, or folders of them.

    Results share a table only if they had the same instances, starts and budget.
    """
    board = lsopt.leaderboard(paths, out=out, **arguments)
    format = "json" if as_json else format or (None if out else "terminal")
    if format:
        click.echo(board.render(format), nl=False)
    for reason in board.left_out if format != "terminal" else ():
        click.echo(f"Left out: {reason}", err=True)
    for path in out:
        click.echo(f"Wrote {path}.", err=bool(format))
