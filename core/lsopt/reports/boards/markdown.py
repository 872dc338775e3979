"""A leaderboard in Markdown."""

import html
import re

from lsopt.reports.boards import wording
from lsopt.reports.boards.sheet import Column, lines, sheets
from lsopt.reports.standings import Standings


def render(board: Standings) -> str:
    blocks = ["# Leaderboard", _escaped(wording.legend(board)) if "rankings" in board.parts else ""]
    for sheet in sheets(board):
        columns = sheet.columns
        rule = ["--:" if column.numeric else ":--" for column in columns]
        cells = [[_escaped(column.title) for column in columns], rule, *lines(columns, _cell)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in cells)
        blocks += [f"## {_escaped(sheet.title)}", _escaped(f"{sheet.caption} {sheet.verdict}".strip()), table]
        blocks += map(_escaped, sheet.footnotes)
    blocks += (f"Left out: {_escaped(reason)}" for reason in board.left_out)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cell(column: Column, index: int) -> str:
    text = _escaped(column.texts[index])
    return f"**{text}**" if column.numeric and text and index in column.winners else text


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~$]|(?<=:)/|(?<=www)\.|@)", r"\\\1", html.escape(text, quote=False))
