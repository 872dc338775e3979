"""A leaderboard as plain text. Where one table would be too wide, scores and costs are set apart."""

import io
import shutil
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from lsopt.reports.boards.sheet import LEGEND, Column, lines, sheets

if TYPE_CHECKING:
    from lsopt.reports.ranking import Leaderboard


def render(board: "Leaderboard") -> str:
    text, width = io.StringIO(), max(80, shutil.get_terminal_size().columns)
    console = Console(file=text, width=width, markup=False, emoji=False, highlight=False, color_system=None)
    for sheet in sheets(board):
        console.print(sheet.title, sheet.caption, sep="\n", end="\n\n", overflow="fold")
        fits = sum(_width(column) + 2 for column in sheet.columns) <= width
        for columns in [sheet.columns] if fits else [sheet.names + sheet.scores, sheet.names + sheet.costs]:
            console.print(_table(columns))
            console.print()
        if sheet.footnotes:
            console.print(*sheet.footnotes, sep="\n", end="\n\n", overflow="fold")
    console.print(LEGEND, *(f"Left out: {reason}" for reason in board.left_out), sep="\n", overflow="fold")
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def _width(column: Column) -> int:
    return max(map(cell_len, [*column.title.split(), *column.texts]))


def _table(columns: list[Column]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        if column.numeric:
            table.add_column(column.title.replace(" ", "\n"), justify="right", no_wrap=True)
        else:
            table.add_column(column.title, overflow="fold")
    for line in lines(columns):
        table.add_row(*line)
    return table
