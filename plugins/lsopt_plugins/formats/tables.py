"""Tables of pairs with no header of sizes: `u v` or `u v w`, as programs and spreadsheets save them."""

import csv
import dataclasses
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import lsopt
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.lines import (
    NUMBER,
    first_lines,
    numbered_lines,
    numbers_of,
    per_file,
    quote,
    separator_of,
    without_comment_lines,
)
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.models import Weights

_NUMBER = re.compile(NUMBER)
_ATTRIBUTES = re.compile(r"[ \t,;]\{.*")
_WEIGHT_ATTRIBUTE = re.compile(r"""['"]weight['"]: *+(?:np\.\w++\()?([^,})]*+)""")
_TRAILING_COMMENT = re.compile(r"[ \t]#(?:[ \t].*)?$", re.MULTILINE)
_NODE_TITLES = re.compile(
    r"(source|src|from|node|vertex)\w*+,(target|dst|dest|to|node|vertex)\w*+", re.IGNORECASE
)
_OTHER_THAN_NUMBERS = str.maketrans("", "", "0123456789+-.eE \t\n")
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

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that is not blank: its number and its fields."""
        for number, line in numbered_lines(self.body):
            if not self.separator and '"' not in line:
                yield number, line.split()
                continue
            spaced = line.strip() if self.separator else " ".join(line.split())
            try:
                fields = next(csv.reader([spaced], delimiter=self.separator or " ", skipinitialspace=True))
            except csv.Error as error:
                raise self.body.error(number, f"{error}.") from None
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield number, [field.strip() for field in fields]

    def first_rows(self) -> list[list[str]]:
        """The fields of a few first rows, or none if they cannot be parted."""
        start = lsopt.Text(self.body.name, "\n".join(first_lines(self.body, _ROWS_TO_SEE)))
        try:
            return [fields for _, fields in dataclasses.replace(self, body=start).rows()]
        except lsopt.InputError:
            return []

    @property
    def names_nodes(self) -> bool:
        """Whether the file says that it is a graph."""
        return self.attributes or bool(_NODE_TITLES.fullmatch(",".join(self.titles[:2]).replace(" ", "")))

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


def _starts_with_titles(table: Table) -> bool:
    """Whether the first row has only words, where later rows have numbers; or has the usual names of ends."""
    first, *others = table.first_rows() or [[]]
    if not others or len(first) < 2 or any(re.match(r"[-+.\d]", field) for field in first):
        return False
    later = {field for row in others for field in row[:2]}
    usual = _NODE_TITLES.fullmatch(",".join(first[:2]).replace(" ", "")) and not re.search(
        r"\d", "".join(later)
    )
    unlike_later = len(first) > 2 or all(map(is_number, later))
    return bool(unlike_later or (usual and not later & set(first)))


def labelled_entries(table: Table) -> Entries:
    """The table's pairs, whose ends are any whole numbers or words. Numbers are put in ascending order."""
    tokens = table.numbers()
    if not tokens or tokens.first_width not in (2, 3):
        return _word_entries(table)
    width = tokens.first_width
    tokens.expect_width(width, "u v weight" if width == 3 else "u v")
    ends = tokens.values.reshape(-1, width)[:, :2]
    if (ends != np.rint(ends)).any():
        row = int((ends != np.rint(ends)).any(axis=1).argmax())
        raise tokens.error(row * width, "a label must be a whole number or a word.")
    if np.abs(ends).max() >= 2**53:
        return _word_entries(table)
    labels, indices = np.unique(ends.astype(np.int64), return_inverse=True)
    numbers = tokens.numbers(slice(2, None, 3)) if width == 3 else np.ones(len(ends), np.int64)
    pairs = indices.astype(np.int32).reshape(-1, 2)
    return Entries(len(labels), pairs, Weights.from_array(numbers), tokens, 0, width, labels.tolist())


def _word_entries(table: Table) -> Entries:
    index: dict[str, int] = {}
    ends: list[int] = []
    weight_lines: list[str] = []
    width = previous = 0
    for number, fields in table.rows():
        width = width or len(fields)
        if len(fields) != width or width not in (2, 3) or not (fields[0] and fields[1]):
            form = {2: "`u v`", 3: "`u v weight`"}.get(width, "`u v` or `u v weight`")
            raise table.body.error(number, f"expected {form}, found {quote(' '.join(fields))}.")
        if "\ufffd" in fields[0] or "\ufffd" in fields[1]:
            raise table.body.error(number, "a label is not UTF-8 text. Save the file as UTF-8.")
        ends += (index.setdefault(fields[0], len(index)), index.setdefault(fields[1], len(index)))
        # Each weight stays on the line that it came from, for the tokeniser's messages.
        weight_lines.append(
            "\n" * (number - previous - 1) + (fields[2].replace(" ", "_") if width == 3 else "1")
        )
        previous = number
    if not ends:
        raise table.body.error(None, "there is no line `u v` or `u v weight`.")
    tokens = Tokens(lsopt.Text(table.body.name, "\n".join(weight_lines)), 0)
    tokens.expect_width(1, "the weight")
    weights = Weights.from_array(tokens.numbers(slice(None)))
    return Entries(len(index), np.array(ends, np.int32).reshape(-1, 2), weights, tokens, 0, 1, list(index))
