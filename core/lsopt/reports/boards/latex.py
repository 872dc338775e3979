"""A leaderboard as a LaTeX fragment to \\input, which needs no package."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from lsopt.reports.boards import wording
from lsopt.reports.boards.sheet import Column, Sheet, lines, sheets, summary
from lsopt.reports.standings import Standings

_LATEX = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be read as its options
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"|": r"\textbar{}", "<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}"},
    **{'"': r"\texttt{\char34}", "±": r"$\pm$", "µ": r"$\mu$", "×": r"$\times$"},
    **{"†": r"$^\dagger$", "≥": r"$\geq$"},
    **{
        char: f"$\\{unicodedata.name(char).split()[-1].lower().replace('lamda', 'lambda')}$"
        for char in "αβγδεζηθικλμνξπρστυφχψω"
    },
}
_PAGE_LINES = 44  # a tabular cannot break across pages
_LINE, _NAME, _HEADING = 76, 24, 14  # widths in characters, for the narrow page of the article class
_SMALL = r"\footnotesize\setlength{\tabcolsep}{4pt}"


def render(board: Standings) -> str:
    if board.parts == ("summary",):
        return "\n\n".join(_floats(summary(board))) + "\n"
    blocks = []
    for sheet in sheets(board):
        blocks += [rf"\subsection*{{{_escaped(sheet.title)}}}"]
        blocks += [_paragraph(f"{sheet.caption} {sheet.verdict}".strip().replace("is marked", "is bold"))]
        blocks += (f"\\begin{{center}}{_SMALL}\n{tabular}\n\\end{{center}}" for tabular in _tabulars(sheet))
        blocks += map(_paragraph, sheet.footnotes)
    blocks += [_paragraph(wording.legend(board))] if "rankings" in board.parts else []
    blocks += (_paragraph(f"Left out: {reason}") for reason in board.left_out)
    return "\n\n".join(blocks) + "\n"


def _floats(sheet: Sheet) -> Iterator[str]:
    """The summary as numbered tables, of which the first has the label tab:summary."""
    for place, tabular in enumerate(_tabulars(sheet)):
        caption = _escaped(sheet.caption.replace("is marked", "is bold"))
        opening = r"\caption{Continued.}" if place else rf"\caption{{{caption}}}\label{{tab:summary}}"
        yield "\n".join(
            [r"\begin{table}[htbp]", opening, rf"\smallskip\centering{_SMALL}", tabular, r"\end{table}"]
        )


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(char, char) for char in text))


def _paragraph(text: str) -> str:
    return rf"{{\small\raggedright\noindent {_escaped(text)}\par}}"


def _width(column: Column) -> int:
    """The characters that a column takes. A long heading is folded."""
    widest, word = max(map(len, column.texts)), max(map(len, column.title.split()), default=0)
    return (
        max(widest, min(max(word + 1, min(len(column.title), 9)), _HEADING))
        if column.numeric
        else min(widest, _NAME)
    )


def _folded(text: str, characters: int, place: str, ragged: str) -> str:
    """Text that takes several lines if it is too long. It may break after punctuation, and in long words."""
    if len(text) <= characters:
        return _escaped(text)
    pieces = re.findall(rf" |[^ ,:=/+_]{{0,{characters - 1 - characters // 6}}}[,:=/+_]?", text)
    breakable = r"\allowbreak{}".join(map(_escaped, filter(None, pieces))).replace(
        r"\allowbreak{} \allowbreak{}", " "
    )
    return rf"\parbox[{place}]{{{characters / 2:g}em}}{{\{ragged}\strut {breakable}\strut}}"


def _cell(column: Column, index: int) -> str:
    text = column.texts[index]
    if not column.numeric:
        return _folded(text, _NAME, "t", "raggedright")
    number = re.sub("-(?=[0-9])", "$-$", _escaped(text))
    return rf"\textbf{{{number}}}" if index in column.winners else number


def _tabulars(sheet: Sheet) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    for columns in sheet.fitted(_LINE, lambda column: _width(column) + 2):
        layout = "".join("r" if column.numeric else "l" for column in columns)
        headings = line(
            _folded(column.title, max(8, _width(column)), "b", "raggedleft") for column in columns
        )
        head = [rf"\begin{{tabular}}{{{layout}}}", r"\hline", headings, r"\hline"]
        body = list(map(line, lines(columns, _cell)))
        tallest = max(-(-len(text) // _NAME) for column in columns for text in column.texts)
        rows = max(1, _PAGE_LINES // max(1, tallest))
        for first in range(0, len(body), rows):
            yield "\n".join([*head, *body[first : first + rows], r"\hline", r"\end{tabular}"])
