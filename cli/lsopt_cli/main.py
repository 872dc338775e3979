"""The entry point: gathers the commands, and turns errors into one message and an exit code."""

import difflib
import importlib
import io
import sys
from typing import Any

import click

import lsopt

BAD_INPUT, FAILURE, SIGNALLED = 2, 1, 128
_COMMANDS = ("run", "eval", "solve", "score", "generate", "show", "plot", "bench", "leaderboard", "plugins")
_MODULES = {"eval": "evaluate"}


class _Lsopt(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            hint = "".join(
                f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, _COMMANDS, 1)
            )
            raise click.UsageError(f"No such command {name!r}.{hint}", context)
        if name not in self.commands:
            command = importlib.import_module(f"lsopt_cli.{_MODULES.get(name, name)}").command
            _with_debug(command)
            self.add_command(command, name)
        return self.commands[name]

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt as interruption:
            click.echo("Interrupted.", err=True)
            sys.exit(SIGNALLED + getattr(interruption, "signal_number", 2))
        except Exception as error:
            if context.meta.get("debug"):
                raise
            click.echo(f"Error: {_describe(error)}", err=True)
            sys.exit(BAD_INPUT if isinstance(error, lsopt.InputError) else FAILURE)


def _describe(error: Exception) -> str:
    if isinstance(error, lsopt.LsoptError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer or smaller instances."
    return f"{type(error).__name__}: {error}\nRun again with --debug for the traceback."


def _note_debug(context: click.Context, parameter: click.Parameter, value: bool) -> None:
    if value:
        context.meta["debug"] = True


def _with_debug(command: click.Command) -> None:
    """Accept --debug at every level."""
    help_text = "Show the traceback of an error."
    click.option("--debug", is_flag=True, expose_value=False, callback=_note_debug, help=help_text)(command)
    for child in getattr(command, "commands", {}).values():
        _with_debug(child)


@click.group(cls=_Lsopt, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(lsopt.__version__)
def main() -> None:
    """Learn local-search heuristics, compare them fairly, and solve instances.

    Plugins are named by specs such as nk:n=64,k=8. `lsopt plugins list` shows them all.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a λ must not end a run in a narrow locale


_with_debug(main)
