"""A leaderboard in Markdown or LaTeX."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lsopt.reports.boards.sheet import LEGEND, Column, lines, sheets

if TYPE_CHECKING:
    from lsopt.reports.ranking import Leaderboard

_LATEX = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be read as its options
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"|": r"\textbar{}", "<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}"},
    **{'"': r"\texttt{\char34}", "±": r"$\pm$", "µ": r"$\mu$", "×": r"$\times$"},
    **{
        char: f"$\\{unicodedata.name(char).split()[-1].lower().replace('lamda', 'lambda')}$"
        for char in "αβγδεζηθικλμνξπρστυφχψω"
    },
}
_PAGE_LINES = 48  # a tabular cannot break across pages
_NAME_WIDTH = 20


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~$]|(?<=:)/|(?<=www)\.|@)", r"\\\1", html.escape(text, quote=False))


def markdown(board: "Leaderboard") -> str:
    blocks = ["# Leaderboard", _markdown(LEGEND)]
    for sheet in sheets(board):
        columns = sheet.columns
        rule = ["--:" if column.numeric else ":--" for column in columns]
        cells = [[column.title for column in columns], rule, *lines(columns)]
        table = "\n".join(f"| {' | '.join(map(_markdown, line))} |" for line in cells)
        blocks += [f"## {_markdown(sheet.title)}", _markdown(sheet.caption), table]
        blocks += map(_markdown, sheet.footnotes)
    blocks += (f"Left out: {_markdown(reason)}" for reason in board.left_out)
    return "\n\n".join(blocks) + "\n"


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(char, char) for char in text))


def latex(board: "Leaderboard") -> str:
    """A fragment to \\input, which needs no package."""
    blocks = []
    for sheet in sheets(board):
        blocks += [rf"\subsection*{{{_latex(sheet.title)}}}", _paragraph(sheet.caption)]
        blocks += [*_tabulars(sheet.names + sheet.scores), *_tabulars(sheet.names + sheet.costs)]
        blocks += map(_paragraph, sheet.footnotes)
    blocks += map(_paragraph, [LEGEND, *(f"Left out: {reason}" for reason in board.left_out)])
    return "\n\n".join(blocks) + "\n"


def _paragraph(text: str) -> str:
    return rf"{{\small\raggedright\noindent {_latex(text)}\par}}"


def _tabulars(columns: list[Column]) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(text: str, column: Column) -> str:
        if column.numeric:
            return re.sub("^-", "$-$", _latex(text))
        return (
            rf"\parbox[t]{{11em}}{{\raggedright {_latex(text)}\strut}}"
            if len(text) > _NAME_WIDTH
            else _latex(text)
        )

    layout = "".join("r" if column.numeric else "l" for column in columns)
    head = [r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}", rf"\begin{{tabular}}{{{layout}}}"]
    head += [r"\hline", line(_latex(column.title) for column in columns), r"\hline"]
    body = [line(map(cell, texts, columns)) for texts in lines(columns)]
    tallest = max(-(-len(text) // _NAME_WIDTH) for column in columns for text in column.texts)
    rows = max(1, _PAGE_LINES // tallest)
    for first in range(0, len(body), rows):
        part = body[first : first + rows]
        yield "\n".join([*head, *part, r"\hline", r"\end{tabular}", r"\end{center}"])
