"""`lsopt bench`."""

import shlex
from collections import Counter
from typing import Any

import click

import lsopt
from lsopt_cli import display, flags

_WORDS = {"kept": "already there", "held": "held by another process"}


@click.command("bench")
@click.argument("suite")
@flags.path("--out", "The folder of result files, one per cell.", "DIR", required=True)
@click.option(
    "--only",
    multiple=True,
    metavar="PATTERN",
    help="Only cells whose name contains this; * stands for anything. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="List the cells and their state, and run nothing.")
@click.option("--force", is_flag=True, help="Redo cells whose file is damaged or holds other settings.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the cells to this Dask scheduler.")
@flags.computing
@flags.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Run a suite of methods, problems and seeds.

    SUITE is a TOML file, or a spec such as quick or neuro-ls:seeds=3. Run again, it does only what is
    missing. Several processes may share one folder.
    """
    with display.watching(live=arguments["device"] != "debug") as progress:
        report = lsopt.bench(**arguments, progress=progress)
    faults = report.having("changed", "failed")
    if as_json:
        display.print_json(report.summary())
    else:
        console = display.console()
        if arguments["dry_run"]:
            display.print_table(("Cell", "State"), ((item.cell, item.status) for item in report.outcomes))
        for fault in faults:
            console.print(f"{fault.status.capitalize()}: {fault.cell}: {fault.message}")
        counts = Counter(item.status for item in report.outcomes)
        console.print(f"Cells: {', '.join(f'{n:,} {_WORDS.get(key, key)}' for key, n in counts.items())}.")
        if counts["changed"]:
            console.print("Changed cells are untouched. To redo them, pass --force or another --out.")
        if report.having("done", "kept"):
            console.print(f"To rank them: lsopt leaderboard {shlex.quote(arguments['out'])}", soft_wrap=True)
    if faults:
        raise click.exceptions.Exit(1)
