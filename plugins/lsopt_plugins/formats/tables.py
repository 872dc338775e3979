"""Tables as programs and spreadsheets save them: with any separator, quotes, and perhaps column titles."""

import csv
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import lsopt
from lsopt_plugins.formats.lines import (
    NUMBER,
    first_lines,
    numbers_of,
    per_file,
    quote,
    runs_of_lines,
    separator_of,
    without_comment_lines,
)
from lsopt_plugins.formats.tokens import Tokens

_NUMBER = re.compile(NUMBER)
_ATTRIBUTES = re.compile(r"[ \t,;]\{.*")
_WEIGHT_ATTRIBUTE = re.compile(r"""['"]weight['"]: *+(?:np\.\w++\()?([^,})]*+)""")
_TRAILING_COMMENT = re.compile(r"[ \t]#(?:[ \t].*)?$", re.MULTILINE)
_END_TITLES = re.compile(r"(source|src|from|target|dst|dest|to|node|vertex)[ _]?(?:node)?[ _]?(?:id|[12ab])?")
_NO_VALUE = ("nan", "inf", "infinity", "na", "n/a", "null", "none")
_OTHER_THAN_NUMBERS = str.maketrans("", "", "0123456789+-.eE \t\n")
_PADDING = re.compile(r"[^\S\n]")
_ROWS_TO_SEE = 20


@dataclass(frozen=True)
class Table:
    """A table's rows with no comments, and what their first ones show."""

    body: lsopt.Text
    separator: str
    """A comma, a semicolon or a tab; or "" for any spaces."""
    titles: tuple[str, ...] = ()
    """The row of column titles, which `body` no longer has."""
    attributes: bool = False
    """Whether weights stood in dicts, as networkx writes them."""

    def runs_of_rows(self) -> Iterator[tuple[int, list[list[str]]]]:
        """Many lines at a time: the number of the first, and the fields of each. A blank line has none."""
        for number, run in runs_of_lines(self.body):
            if self.separator or '"' in run:
                yield number, self._csv_rows(number, run)
            else:
                yield number, list(map(str.split, run.split("\n")))

    def _csv_rows(self, number: int, run: str) -> list[list[str]]:
        lines = [line.strip() if self.separator else " ".join(line.split()) for line in run.split("\n")]
        reader = functools.partial(csv.reader, delimiter=self.separator or " ", skipinitialspace=True)
        parsing = reader(lines)
        try:
            rows = list(parsing)
        except csv.Error as error:
            raise self.body.error(number + parsing.line_num - 1, f"{error}.") from None
        if len(rows) < len(lines):  # a quote that is left open must end with its line
            rows = [next(reader([line])) for line in lines]
        for fields in rows:
            while fields and not fields[-1]:
                fields.pop()
        return [list(map(str.strip, fields)) for fields in rows] if _PADDING.search(run) else rows

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that is not blank: its number and its fields."""
        for first, rows in self.runs_of_rows():
            yield from ((number, fields) for number, fields in enumerate(rows, first) if fields)

    def first_rows(self) -> list[list[str]]:
        """The fields of a few first rows, or none if they cannot be parted."""
        start = lsopt.Text(self.body.name, "\n".join(first_lines(self.body, _ROWS_TO_SEE)))
        try:
            return [fields for _, fields in dataclasses.replace(self, body=start).rows()]
        except lsopt.InputError:
            return []

    @property
    def end_columns(self) -> list[int]:
        """The columns whose titles, such as source and target, say that they hold the ends of edges."""
        return _end_columns(self.titles)

    @property
    def is_graph(self) -> bool:
        """Whether the file itself says so."""
        return self.attributes or bool(self.end_columns)

    @property
    def note(self) -> str:
        """The words that tell the user of a row that was not read as data."""
        return f"{quote(' '.join(self.titles))} taken as column titles" if self.titles else ""

    def spaced(self) -> lsopt.Text:
        """A table of numbers, with spaces for its separators and quotes."""
        return lsopt.Text(
            self.body.name, self.body.content.replace(self.separator or " ", " ").replace('"', " ")
        )

    def numbers(self) -> Tokens | None:
        """The table's fields, if all of them are numbers."""
        if not all(map(is_number, itertools.chain(*self.first_rows()))):
            return None
        spaced = self.spaced()
        return None if spaced.content.translate(_OTHER_THAN_NUMBERS) else Tokens(spaced, 0)


def is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word))


@per_file
def table_of(text: lsopt.Text) -> Table:
    """Find a table's separator and titles, and drop its comments."""
    body = without_comment_lines(text, "#", "%")
    content = _TRAILING_COMMENT.sub("", body.content) if "#" in body.content else body.content
    if attributes := bool(_ATTRIBUTES.search(first_lines(body, 1)[0])):
        content = _ATTRIBUTES.sub(_weight_alone, content)
    body = lsopt.Text(text.name, content)
    if re.search(r"^[ \t]*+[cC](?:\s|$)", "\n".join(first_lines(body, _ROWS_TO_SEE)), re.MULTILINE):
        # Such a line is a comment among numbers, and an edge of the node c among words.
        plain = numbers_of(text)
        if plain.content.strip() and not plain.content.translate(_OTHER_THAN_NUMBERS):
            return Table(plain, "")
    lines = [line for line in first_lines(body, _ROWS_TO_SEE) if line] or [""]
    tabs = {line.strip().count("\t") for line in lines}
    words_between_tabs = tabs in ({1}, {2}) and any(re.search(r"[^\W\deE]", line) for line in lines)
    table = Table(body, "\t" if words_between_tabs else separator_of(lines[0]), (), attributes)
    if not _starts_with_titles(table):
        return table
    without_titles = re.sub(r"\S.*", "", content, count=1)
    return Table(lsopt.Text(text.name, without_titles), table.separator, tuple(table.first_rows()[0]))


def _weight_alone(attributes: re.Match[str]) -> str:
    weight = _WEIGHT_ATTRIBUTE.search(attributes[0])
    closed = attributes[0].rstrip().endswith("}")
    return attributes[0][0] + ((weight[1] if weight else "1") if closed else "{")


def _end_columns(titles: Sequence[str]) -> list[int]:
    columns = [place for place, title in enumerate(titles) if _END_TITLES.fullmatch(title.lower())]
    columns.sort(key=lambda place: not titles[place].lower().startswith(("s", "f")))  # the source first
    return columns if len(columns) == 2 else []


def _starts_with_titles(table: Table) -> bool:
    """Whether the first row has the usual titles of edges, or only words where later rows have numbers."""
    first, *others = table.first_rows() or [[]]
    if len(first) < 2 or any(re.match(r"[-+.\d#]", field) or field.lower() in _NO_VALUE for field in first):
        return False
    later_ends = {field for row in others for field in row[:2]}
    if _end_columns(first):
        # Nodes may be called source or node1, but then others are called so too.
        return not (
            len(first) == 2
            and any(_END_TITLES.fullmatch(end.lower().rstrip("0123456789")) for end in later_ends)
        )
    if len(first) == 3 and all(len(row) == 3 for row in others) and {first[0], first[1]} & later_ends:
        return False  # an edge whose weight is mistyped
    return bool(others) and (len(first) > 2 or all(map(is_number, later_ends)))
