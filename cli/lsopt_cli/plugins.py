"""`lsopt plugins`."""

import click

import lsopt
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
        display.console().print(f"Not loaded: {failure.name}, from {failure.package}: {failure.cause}")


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
        console.print()
