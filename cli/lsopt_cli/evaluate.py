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
@flags.number("--seed", "Chooses the starts.  [default: a result's own, or 0]")
@flags.path("--out", "Write a result file.", "FILE.h5")
@flags.force
@flags.computing
@flags.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Test a result file, a shipped policy or a local search."""
    with display.watching(live=arguments["device"] != "debug") as progress:
        result = lsopt.evaluate(**arguments, progress=progress)
    report.print_result(result, as_json)
