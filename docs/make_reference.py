"""Write reference.md from the hooks and the built-in plugins. Run it after changing either."""

import inspect
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lsopt
from lsopt.catalog import hooks

PAGE = Path(__file__).with_name("reference.md")
OPENING = """\
# Reference

<!-- Written by docs/make_reference.py. Change the source, not this page. -->

A spec is `name[:option=value,...]`. `lsopt plugins show NAME` prints the same for any installed plugin.

## Hooks
"""
DEFAULTS = """\
## Defaults

Where the user names no plugin, lsopt takes the first in this table that suits the problem. Installing a
package changes none. The baseline is the search that results are set beside. Gradient trainers use the
sampler if the head has no distribution. The local parts apply if the head sweeps or the network is
recurrent.

| For the | lsopt takes |
|---|---|"""


def escaped(text: str) -> str:
    return "".join(f"\\{character}" if character in "|*<" else character for character in text)


def hook_lines() -> Iterator[str]:
    for name, hook in vars(hooks).items():
        if hasattr(hook, f"{hooks.PROJECT}_spec") and hook is not hooks.lsopt_defaults:
            signature = str(inspect.signature(hook)).replace("lsopt.interfaces.plugin.", "")
            yield f"`@lsopt.hookimpl def {name}{signature}`\n\n{inspect.getdoc(hook)}\n"


def default_lines() -> Iterator[str]:
    yield DEFAULTS
    for purpose, names in lsopt.installed().defaults.items():
        yield f"| {purpose} | {', '.join(f'`{name}`' for name in names)} |"
    yield ""


def plugin_lines(plugin: dict[str, Any]) -> Iterator[str]:
    yield f"### `{plugin['name']}`\n\n{escaped(plugin['summary'])}\n"
    if plugin["options"]:
        yield "| Option | Default | Values | Meaning |\n|---|---|---|---|"
        for item in plugin["options"]:
            values, meaning = escaped(item["values"]), escaped(item["help"])
            yield f"| `{item['name']}` | `{item['default']}` | {values} | {meaning} |"
        yield ""
    if plugin.get("command"):
        yield f"```sh\n{plugin['command']}\n```\n"
    for preset, values in plugin["presets"].items():
        yield f"`preset={preset}` sets `{values}`.\n"


def render() -> str:
    lines = [OPENING, *hook_lines(), *default_lines()]
    builtins = [plugin for plugin in lsopt.installed().describe() if plugin["package"] == "lsopt"]
    for kind, plugins in itertools.groupby(builtins, lambda plugin: plugin["kind"]):
        lines.append(f"## {kind.capitalize()} plugins\n")
        for plugin in sorted(plugins, key=lambda plugin: plugin["name"]):
            lines += plugin_lines(plugin)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
