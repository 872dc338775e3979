"""A leaderboard as one HTML page that needs no other file: sortable tables, and plots."""

import base64
import hashlib
from collections.abc import Iterator
from html import escape
from importlib import resources

from lsopt.reports.boards import wording
from lsopt.reports.boards.illustrations import illustrations
from lsopt.reports.boards.sheet import Column, Sheet, sheets
from lsopt.reports.plots.palette import Palette
from lsopt.reports.standings import Standings

MAX_ILLUSTRATED_TABLES = 12


def render(board: Standings) -> str:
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
        '<details class="aside"><summary>How to read the tables</summary>',
        f"<p>{escape(wording.legend(board))} The winner is bold. Click a heading to sort.</p></details>",
        *(f'<p class="warning">Left out: {escape(reason)}</p>' for reason in board.left_out),
        f"<nav><ul>{links}</ul></nav>" if len(all_sheets) > 1 else "",
    ]
    palette = Palette(row.name for table in board.tables for row in table.rows)
    illustrated = {id(table) for table in board.tables[:MAX_ILLUSTRATED_TABLES]}
    for number, sheet in enumerate(all_sheets, 1):
        parts += [f'<section id="t{number}">', *_sheet(sheet)]
        parts += _figures(sheet, palette) if id(sheet.table) in illustrated else []
        parts.append("</section>")
    return "\n".join([*parts, f"<script>{script}</script>\n</body>\n</html>\n"])


def _sheet(sheet: Sheet) -> Iterator[str]:
    columns = sheet.columns
    yield f"<h2>{escape(sheet.title)}</h2>"
    if sheet.verdict:
        yield f'<p class="verdict">{escape(sheet.verdict)}</p>'
    if not all(column.essential for column in columns):
        yield '<label class="more"><input type="checkbox"> All columns</label>'
    yield '<div class="scroll" tabindex="0"><table>\n<thead><tr>'
    for column in columns:
        button = f'<button type="button">{_breakable(column.title)}</button>'
        yield f'<th scope="col"{_classes(column)}>{button}</th>'
    yield "</tr></thead>\n<tbody>"
    for index in range(len(columns[0].texts)):
        is_reference = sheet.table and sheet.table.rows[index].name == sheet.table.reference
        opening = '<tr class="reference">' if is_reference else "<tr>"
        yield f"{opening}{''.join(_cell(column, index) for column in columns)}</tr>"
    yield "</tbody>\n</table></div>"
    yield f'<p class="aside">{escape(sheet.caption.replace("is marked", "is bold"))}</p>'
    yield from (f'<p class="warning">{escape(note)}</p>' for note in sheet.footnotes)


def _breakable(text: str) -> str:
    """A spec has no spaces, so it may break after a comma."""
    return escape(text).replace(",", ",<wbr>")


def _classes(column: Column, index: int | None = None) -> str:
    wanted = {"text": not column.numeric, "detail": not column.essential, "winner": index in column.winners}
    names = " ".join(name for name, applies in wanted.items() if applies)
    return f' class="{names}"' if names else ""


def _cell(column: Column, index: int) -> str:
    value = column.values[index]
    key = f' data-value="{float(value)!r}"' if column.numeric and value is not None else ""
    return f"<td{_classes(column, index)}{key}>{escape(column.texts[index])}</td>"


def _figures(sheet: Sheet, palette: Palette) -> Iterator[str]:
    assert sheet.table
    yield '<div class="plots">'
    for drawn in illustrations(sheet.table, palette):
        title, image = escape(drawn.title), base64.b64encode(drawn.svg).decode()
        yield f"<figure><figcaption>{title}</figcaption>"
        yield f'<img alt="{title}" src="data:image/svg+xml;base64,{image}">'
        yield f'<p class="aside">{escape(drawn.note)}</p></figure>' if drawn.note else "</figure>"
    yield "</div>"
