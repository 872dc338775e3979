"""`lsopt show`."""

import click

import lsopt
from lsopt_cli import display, flags, report


@click.command("show")
@click.argument("file", metavar="FILE.h5")
@flags.as_json
def command(file: str, as_json: bool) -> None:
    """Print a result file's settings and scores."""
    result = lsopt.load(file, brief=True)
    if not as_json:
        versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
        settings = {"status": result.status, **result.settings, "versions": versions}
        display.print_table(("", ""), ((key, str(value)) for key, value in settings.items()))
        click.echo()
    report.print_result(result, as_json)
