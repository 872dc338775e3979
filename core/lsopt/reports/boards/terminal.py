"""A leaderboard as plain text. A table that would be too wide is set in parts."""

import io
import re
import shutil
import textwrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from lsopt.reports.boards import wording
from lsopt.reports.boards.sheet import Column, lines, sheets
from lsopt.reports.standings import Standings

_UNBROKEN, _HEADING_WIDTH = 8, 16


def render(board: Standings) -> str:
    text, width = io.StringIO(), max(80, shutil.get_terminal_size().columns)
    console = Console(file=text, width=width, markup=False, emoji=False, highlight=False, color_system=None)

    def paragraph(*sentences: str) -> None:
        if any(sentences):
            console.print(*filter(None, sentences), sep="\n", end="\n\n", overflow="fold")

    for sheet in sheets(board):
        paragraph(sheet.title, sheet.caption)
        paragraph(sheet.verdict)
        for columns in sheet.fitted(width, _width):
            # A ranking is in order, so only the other tables need a mark on their winners.
            console.print(_table(columns, marked=sheet.table is None))
            console.print()
        paragraph(*sheet.footnotes)
    legend = wording.legend(board) if "rankings" in board.parts else ""
    paragraph(legend, *(f"Left out: {reason}" for reason in board.left_out))
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().rstrip().splitlines())


def _heading(column: Column) -> list[str]:
    """The lines of a heading, about as narrow as the column's entries."""
    words = re.sub(r"(?<=[,:])(?=\D)", " ", column.title).split()  # a spec may break after a comma
    room = max(*map(len, column.texts), *(min(len(word), _HEADING_WIDTH) for word in words), _UNBROKEN)
    return textwrap.wrap(" ".join(words), room) or [""]


def _width(column: Column) -> int:
    return max(map(cell_len, [*_heading(column), *column.texts])) + 2 + bool(column.winners)


def _table(columns: list[Column], marked: bool) -> Table:
    def text(column: Column, index: int) -> str:
        return "*" * (marked and index in column.winners) + column.texts[index]

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        if column.numeric:
            table.add_column("\n".join(_heading(column)), justify="right", no_wrap=True)
        else:
            table.add_column(column.title, overflow="fold")
    for line in lines(columns, text):
        table.add_row(*line)
    return table
