"""A leaderboard as one HTML page that needs no other file: sortable tables, and plots."""

import base64
import contextlib
import hashlib
from collections.abc import Callable, Iterator
from html import escape
from importlib import resources
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from lsopt.errors import LsoptError
from lsopt.reports.boards.sheet import LEGEND, Column, Sheet, sheets
from lsopt.reports.comparison import Entry, whole
from lsopt.reports.plots import canvas, curves, standings, strategy

if TYPE_CHECKING:
    from lsopt.reports.ranking import Leaderboard, Table

MAX_ILLUSTRATED_TABLES = 12
_CURVES = 8


def render(board: "Leaderboard") -> str:
    style, script = (
        resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    all_sheets = sheets(board)
    links = "".join(f'<li><a href="#t{i}">{escape(s.title)}</a></li>' for i, s in enumerate(all_sheets, 1))
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>Leaderboard</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>Leaderboard</h1>",
        f'<p class="aside">{escape(LEGEND)} Click a heading to sort.</p>',
        *(f'<p class="warning">Left out: {escape(reason)}</p>' for reason in board.left_out),
        f"<nav><ul>{links}</ul></nav>" if len(all_sheets) > 1 else "",
        *(line for number, sheet in enumerate(all_sheets, 1) for line in _section(number, sheet)),
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    return "\n".join(parts)


def _section(number: int, sheet: Sheet) -> Iterator[str]:
    yield f'<section id="t{number}">\n<h2>{escape(sheet.title)}</h2>'
    yield f'<p class="aside">{escape(sheet.caption)}</p>\n<div class="scroll"><table>\n<thead><tr>'
    for column in sheet.columns:
        yield f'<th scope="col"{_kind(column)}><button type="button">{escape(column.title)}</button></th>'
    yield "</tr></thead>\n<tbody>"
    for index, row in enumerate(sheet.table.rows):
        opening = '<tr class="reference">' if row.name == sheet.table.reference else "<tr>"
        yield f"{opening}{''.join(_cell(column, index) for column in sheet.columns)}</tr>"
    yield "</tbody>\n</table></div>"
    yield from (f'<p class="warning">{escape(note)}</p>' for note in sheet.footnotes)
    if number <= MAX_ILLUSTRATED_TABLES:
        yield f'<div class="plots">{"".join(_images(sheet.table))}</div>'
    yield "</section>"


def _kind(column: Column) -> str:
    return "" if column.numeric else ' class="text"'


def _cell(column: Column, index: int) -> str:
    value = column.values[index]
    key = f' data-value="{float(value)!r}"' if column.numeric and value is not None else ""
    return f"<td{_kind(column)}{key}>{escape(column.texts[index])}</td>"


def _images(table: "Table") -> Iterator[str]:
    entries = table.group.entries
    reference = [entry for entry in entries if entry.name == table.reference]
    leaders = [entry for entry in entries if entry.name != table.reference][: _CURVES - len(reference)]
    which = "" if len(entries) <= _CURVES else " of the leading methods"
    best = next((e for e in leaders if e.setting("network") and e.setting("record")), None)
    panels = {"": leaders + reference}
    drawings: dict[str, Callable[[], Figure]] = {
        "Test scores": lambda: standings.figure(table),
        f"Learning curves{which}": lambda: curves.learning(panels),
        f"Best so far{which}": lambda: curves.anytime(panels),
    }
    if best:
        drawings["Strategy of the best policy"] = lambda: _strategy(best)
    for title, draw in drawings.items():
        # A table may have nothing recorded, or hold a method whose package is not installed.
        with contextlib.suppress(LsoptError), canvas.styled():
            image = base64.b64encode(canvas.encoded(draw(), "svg")).decode()
            yield (
                f"<figure><figcaption>{title}</figcaption>"
                f'<img alt="{title}" src="data:image/svg+xml;base64,{image}"></figure>'
            )


def _strategy(entry: Entry) -> Figure:
    """From the recording alone: ranking other people's files plays no episode."""
    return strategy.figure([strategy.recorded(whole(entry.results[0]))])
