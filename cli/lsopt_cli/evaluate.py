"""`lsopt eval`."""

from typing import Any

import click

import lsopt
from lsopt_cli import display, flags, report


@click.command("eval")
@click.argument("method")
@flags.spec("--problem", "[default: a result's own, or nk]")
@flags.path("--train", "Instances to tune a search on.")
@flags.testing
@flags.number("--evaluations", "A budget in neighbour evaluations per episode.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="A budget in time per episode.")
@flags.number("--seed", "Chooses the starts.  [default: 0]", default=0)
@flags.path("--out", "Write a result file.", "FILE.h5")
@flags.force
@flags.computing
@flags.as_json
def command(as_json: bool, record: int | None, **arguments: Any) -> None:
    """Test a result file, a shipped policy or a local search."""
    with display.watching(live=arguments["device"] != "debug") as progress:
        result = lsopt.evaluate(**arguments, record=record or 0, progress=progress)
    report.print_result(result, as_json)
