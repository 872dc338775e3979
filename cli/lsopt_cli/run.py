"""`lsopt run`."""

from typing import Any

import click

import lsopt
from lsopt_cli import display, flags, report


@click.command("run")
@flags.spec("--problem", "Join several with + to train on a mix.  [default: nk]")
@flags.spec("--encoder", "Join several with +.  [default: tabu]")
@flags.spec("--network", "[default: deepsets]")
@flags.spec("--head", "[default: argmax]")
@flags.spec("--optimizer", "A trainer or a local search.  [default: cma-es]")
@flags.spec("--search", "Train this local search's parameters, in place of a network's.")
@click.option("--init", metavar="POLICY", help="Start from this result file, shipped policy or search.")
@flags.number("--generations", "[default: the optimizer's]")
@flags.number("--batch", "Training episodes per candidate and generation.")
@flags.number("--runs", "Independent training seeds.  [default: 1]")
@flags.number("--seed", "The first training seed.  [default: 0]")
@flags.path("--train", "Training instances: a file or a folder.")
@flags.number("--train-instances", "How many to train on.  [default: up to 1000]")
@flags.path("--validation", "Validation instances: a file or a folder.")
@flags.number("--validation-instances", "How many to validate on.  [default: up to 100]")
@flags.testing
@click.option("--baseline/--no-baseline", default=None, help="Also tune and test tabu search.  [default: on]")
@flags.path("--out", "The result file.  [default: a new one in results/]", "FILE.h5")
@click.option("--resume", is_flag=True, help="Go on from the result file. --generations may be raised.")
@flags.force
@flags.computing
@flags.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Train a policy, and test it beside tuned tabu search."""
    try:
        with display.watching(live=arguments["device"] != "debug") as progress:
            result = lsopt.run(**arguments, folder="results", progress=progress)
    except lsopt.Interrupted as interruption:
        report.print_result(interruption.result, as_json)
        raise
    report.print_result(result, as_json)
