"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def number(name: str, help: str, **more: Any) -> Decorator:
    return click.option(name, type=int, metavar="N", help=help, **more)


def path(name: str, help: str, metavar: str = "PATH", **more: Any) -> Decorator:
    return click.option(name, type=click.Path(readable=False), metavar=metavar, help=help, **more)


def spec(name: str, help: str) -> Decorator:
    return click.option(name, metavar="SPEC", help=help)


computing = together(
    click.option("--device", default="auto", metavar="NAME", help="auto, cpu, cuda, cuda:INDEX or debug."),
    number("--threads", "CPU threads.  [default: all cores]"),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
force = click.option("--force", is_flag=True, help="Overwrite existing output.")
against_the_best = together(
    path("--best-known", "Best known objectives: a CSV file of names and values, or one number.", "FILE"),
    click.option(
        "--relative/--absolute",
        default=None,
        help="Compare scores relative to each instance's best.  [default: where their mean would mislead]",
    ),
)
file_format = spec("--format", "The format of instance files.  [default: detected]")
testing = together(
    path("--test", "Test instances: a file or a folder."),
    number("--test-instances", "How many to test on.  [default: up to 1000]"),
    file_format,
    click.option("--steps", metavar="N", help="Steps per episode: a number, or say 4N.  [default: 2N]"),
    number("--evaluations", "A budget in neighbour evaluations per episode."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="A budget in time per episode."),
    click.option(
        "--work",
        type=float,
        metavar="UNITS",
        help="A budget in counted work per episode, such as 2e7. A unit stands for about a nanosecond, "
        "and unlike time it repeats exactly.",
    ),
    number("--restarts", "Test starts per instance.  [default: 10]"),
    number("--record", "Keep a full trajectory on each of N test instances."),
    click.option("--name", help="The method's name on leaderboards."),
)
