"""`lsopt plot`."""

from typing import Any

import click

import lsopt
from lsopt_cli import display, flags


@click.command("plot")
@click.argument("kind")
@click.argument("sources", nargs=-1, required=True, metavar="FILE.h5...")
@flags.path("--out", "A .png, .svg or .pdf file.  [default: KIND.png]", "FILE")
@click.option("--x", metavar="NAME", help="What the horizontal axis shows: see above.")
@click.option("--only", multiple=True, metavar="NAME", help="Draw only this method. May be repeated.")
@click.option("--linear", is_flag=True, help="anytime, ecdf: a linear axis, not a logarithmic one.")
@flags.against_the_best
@flags.spec("--problem", "strategy: play on this problem.  [default: the result's]")
@flags.number("--seed", "strategy: play from another start.")
@click.option("--window", metavar="FIRST:LAST", help="strategy: show only these steps.")
@click.option("--synthetic", is_flag=True, help="strategy: use evenly spaced inputs, not an episode's.")
@flags.path("--ioh", "anytime: also write the data in IOHprofiler's format.", "DIR")
@flags.force
def command(kind: str, out: str | None, **arguments: Any) -> None:
    """Draw scores, learning curves, anytime curves, an ECDF or a policy's strategy.

    \b
    KIND      shows                     against --x (the first is the default)
    scores    means with intervals
    learning  the validation score      episodes, generation, moves, seconds
    anytime   the best score so far     moves, evaluations, seconds
    ecdf      the targets reached       evaluations, moves, seconds, gap
    strategy  a network's outputs       any of its features

    strategy also takes shipped policies, and the others folders. anytime and ecdf need results made with
    --record, except against the gap.
    """
    out = out or f"{kind}.png"
    with display.watching(live=False) as progress:
        lsopt.plot(kind, **arguments, out=out, progress=progress)
    click.echo(f"Wrote {' and '.join(filter(None, [out, arguments['ioh']]))}.")
