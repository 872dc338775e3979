"""`lsopt plugins`."""

import dataclasses
from typing import Any

import click

import lsopt
from lsopt.commands.scaffold import scaffold_kinds
from lsopt_cli import display, flags


@click.group("plugins")
def command() -> None:
    """List, explain, create and check plugins."""


@command.command("list")
@click.option("--kind", help="Only this kind, such as encoder.")
@flags.as_json
def list_plugins(kind: str | None, as_json: bool) -> None:
    """List the installed plugins, and any that failed to load."""
    installed = lsopt.installed()
    found = installed.describe(kind=kind)
    if as_json:
        display.print_json({"plugins": found, "failures": [vars(failure) for failure in installed.failures]})
        return
    rows = [
        (p["kind"], p["name"], p["summary"] + ("" if p["package"] == "lsopt" else f" (from {p['package']})"))
        for p in found
    ]
    display.print_table(("Kind", "Name", "What it is"), rows)
    for failure in installed.failures:
        display.console().print(
            f"Not loaded: {failure.name}, from {failure.package}: {failure.cause}", soft_wrap=True
        )


@command.command("show")
@click.argument("name")
@click.option("--kind", help="Which one, when several kinds have this name.")
@flags.as_json
def show_plugin(name: str, kind: str | None, as_json: bool) -> None:
    """Explain a plugin and its options."""
    found = lsopt.installed().describe(name, kind)
    if as_json:
        display.print_json({"plugins": found})
        return
    console = display.console()
    for plugin in found:
        console.print(f"{plugin['kind']} {plugin['name']}, from {plugin['package']}", style="bold")
        console.print(plugin["summary"])
        if plugin["options"]:
            rows = [(o["name"], o["default"], f"{o['help']} [{o['values']}]") for o in plugin["options"]]
            display.print_table(("Option", "Default", "Meaning"), rows)
        for preset, values in plugin["presets"].items():
            console.print(f"preset={preset} sets {values}")
        if plugin.get("command"):
            console.print(f"To train it again: {plugin['command']}", soft_wrap=True)
        console.print()


@command.command("new")
@click.argument("name")
@click.option("--kind", required=True, help=f"One of: {', '.join(scaffold_kinds())}.")
def new_plugin(name: str, kind: str) -> None:
    """Write ./NAME: an installable package with one working plugin, tests and a README."""
    folder = lsopt.scaffold(name, kind)
    (source,) = folder.glob("*.py")
    click.echo(f"Wrote {folder}/. The plugin is in {source}. Next:")
    click.echo(f"  pip install -e ./{folder}\n  lsopt plugins check {name} --kind {kind.lower()}")


@command.command("check")
@click.argument("spec", metavar="NAME")
@click.option("--kind", help="Which one, when several kinds have this name.  [default: each]")
@click.option("--quick", is_flag=True, help="Leave out compilation and speed.")
@flags.as_json
def check_plugin(spec: str, kind: str | None, quick: bool, as_json: bool) -> None:
    """Run the conformance kit on a plugin. NAME may carry options. A fault makes it exit with 1."""
    settings: dict[str, Any] = {"devices": (), "speed": False} if quick else {}
    with display.watching() as progress:
        reports = [
            lsopt.testing.check(spec, plugin.kind, **settings, progress=progress)
            for plugin in lsopt.installed().select(spec.partition(":")[0], kind)
        ]
    passed = all(report.passed for report in reports)
    if as_json:
        display.print_json({"passed": passed, "reports": [dataclasses.asdict(report) for report in reports]})
    for report in () if as_json else reports:
        console = display.console()
        console.print(
            f"{report.kind} {report.name} {'conforms' if report.passed else 'has a fault'}", style="bold"
        )
        for finding in report.findings:
            # Unwrapped, so that a file and line can be copied whole.
            console.print(f"  {finding.status:8}{finding.check}: {finding.detail}", soft_wrap=True)
    if not passed:
        raise click.exceptions.Exit(1)
