"""Progress on standard error, and text, tables and JSON on standard output."""

import contextlib
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

import lsopt

if TYPE_CHECKING:
    from rich.console import Console

_PLAIN_INTERVAL = 5.0
_SPELT_OUT = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if chr(code) not in "\t\n"}


def console(stderr: bool = False) -> "Console":
    """A console that takes users' text as text. Control characters, which steer a terminal, are spelt out."""
    from rich.console import Console

    class Literal(Console):
        def render_str(self, text: str, **options: Any) -> Any:
            return super().render_str(text.translate(_SPELT_OUT), **options)

    return Literal(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], numbers_from: int | None = None
) -> None:
    """Print a table whose columns from `numbers_from` on are right-aligned. Cells wrap and are never cut."""
    from rich import box
    from rich.table import Table

    table = Table(
        box=box.SIMPLE_HEAD, show_header=any(header), show_edge=False, pad_edge=False, collapse_padding=True
    )
    for index, title in enumerate(header):
        numeric = numbers_from is not None and index >= numbers_from
        table.add_column(title, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console().print(table)


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _line(progress: "lsopt.Progress", score_name: str) -> str:
    parts = [f"{progress.done}/{progress.total}"] if progress.total else []
    if progress.score is not None:
        parts.append(f"{score_name} {progress.score:.5g}")
    if progress.seconds_left is not None:
        parts.append(f"{duration(progress.seconds_left)} left")
    return f"{progress.stage}: {', '.join(parts)}" if parts else progress.stage


@contextlib.contextmanager
def watching(score_name: str = "best validation", live: bool = True) -> Iterator["lsopt.Observer"]:
    """An observer that keeps a live line on a terminal, and elsewhere prints a plain one now and then."""
    errors = console(stderr=True)
    status = errors.status("") if errors.is_terminal and live else None
    stage, due = "", 0.0

    def observe(progress: "lsopt.Progress") -> None:
        nonlocal stage, due
        if progress.note:
            errors.print(progress.note, soft_wrap=True)
        elif progress.stage != stage or time.monotonic() >= due or progress.done == progress.total > 0:
            stage, due = progress.stage, time.monotonic() + (0.1 if status else _PLAIN_INTERVAL)
            if status:
                from rich.text import Text

                status.update(Text(_line(progress, score_name)))
            elif progress.total or progress.score is not None:
                errors.print(_line(progress, score_name), soft_wrap=True)

    with status or contextlib.nullcontext():
        yield observe
