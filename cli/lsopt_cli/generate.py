"""`lsopt generate`."""

from typing import Any

import click

import lsopt
from lsopt_cli import display, flags


@click.command("generate")
@flags.spec("--problem", "[default: nk]")
@flags.path("--out", "The folder to write to.  [default: instances]", "DIR", default="instances")
@flags.number("--count", "How many.  [default: 10]", default=10)
@click.option("--split", default="test", metavar="NAME", help="train, validation or test.  [default: test]")
@flags.number("--seed", "Write instances that belong to no split.")
@flags.spec("--format", "[default: the problem's own]")
@flags.force
@flags.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Write a problem's instances as files.

    They are the very instances that `lsopt run` meets in the split.
    """
    paths = lsopt.generate(**arguments)
    if as_json:
        display.print_json({"files": [str(path) for path in paths]})
    else:
        click.echo(f"Wrote {paths[0]}" + (f" and {len(paths) - 1:,} more." if len(paths) > 1 else "."))
