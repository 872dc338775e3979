"""Reads a table of pairs, `u v` or `u v w`, whose ends are any whole numbers or words."""

import unicodedata
from collections.abc import Iterator

import numpy as np

import lsopt
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.lines import SPREADSHEET_ERROR, quote
from lsopt_plugins.formats.tables import Table, is_number
from lsopt_plugins.formats.tokens import Tokens, exact_number
from lsopt_plugins.models import Weights

_WEIGHT_TITLES = ("weight", "weights", "w", "value")
_NO_FRACTIONS = "a label must be a whole number or a word."
_FORMS = {2: "u v", 3: "u v weight"}


def labelled_entries(table: Table) -> Entries:
    """The table's pairs. Labels that are all numbers are put in ascending order."""
    columns = _columns(table)
    tokens = table.numbers() if columns == list(range(len(table.titles))) or not columns else None
    if not tokens or tokens.first_width not in _FORMS:
        return _word_entries(table, columns)
    width = len(columns) or tokens.first_width
    tokens.expect_width(width, _FORMS[width])
    ends = tokens.values.reshape(-1, width)[:, :2]
    if (fractional := (ends != np.rint(ends)).any(axis=1)).any():
        raise tokens.error(int(fractional.argmax()) * width, _NO_FRACTIONS)
    if np.abs(ends).max() >= 2**53:
        return _word_entries(table, columns)
    labels, indices = np.unique(ends.astype(np.int64), return_inverse=True)
    numbers = tokens.numbers(slice(2, None, 3)) if width == 3 else np.ones(len(ends), np.int64)
    pairs = indices.astype(np.int32).reshape(-1, 2)
    return Entries(len(labels), pairs, Weights.from_array(numbers), tokens, 0, width, labels.tolist())


def _columns(table: Table) -> list[int]:
    """The columns of the two ends and of the weight, if there is one. None, unless titles name the ends."""
    if not (ends := table.end_columns):
        return []
    others = [column for column in range(len(table.titles)) if column not in ends]
    if named := [column for column in others if table.titles[column].lower() in _WEIGHT_TITLES]:
        return [*ends, named[0]]
    for row in table.first_rows():
        for column in others:
            if column < len(row) and is_number(row[column]):
                cause = f"the column {quote(table.titles[column])} may hold weights."
                raise table.body.error(None, f"{cause} Title it `weight` if it does, or else delete it.")
    return ends


def _pair_rows(table: Table, columns: list[int]) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its two ends and perhaps its weight."""
    width = len(columns)
    for number, row in table.rows():
        fields = [row[column] for column in columns if column < len(row)] if columns else row
        width = width or len(fields)
        if (
            len(fields) != width
            or width not in _FORMS
            or not all(fields)
            or len(row) > max(width, len(table.titles))
        ):
            form = _FORMS.get(width, "u v [weight]")
            raise table.body.error(
                number, f"expected `{form}`, found {quote((table.separator or ' ').join(row))}."
            )
        yield number, fields


def _word_entries(table: Table, columns: list[int]) -> Entries:
    labels: dict[str, int] = {}
    spellings: dict[str, int] = {}
    ends: list[int] = []
    weight_lines: list[str] = []
    previous = 0
    for number, (first, second, *weight) in _pair_rows(table, columns):
        for word in first, second:
            if word not in spellings:
                spellings[word] = labels.setdefault(_label(table, number, word), len(labels))
            ends.append(spellings[word])
        # Each weight stays on the line that it came from, for the tokeniser's messages.
        weight_lines.append("\n" * (number - previous - 1) + (weight[0] if weight else "1"))
        previous = number
    if not ends:
        raise table.body.error(None, "there is no line `u v` or `u v weight`.")
    tokens = Tokens(lsopt.Text(table.body.name, "\n".join(weight_lines)), 0)
    tokens.expect_width(1, "the weight")
    weights = Weights.from_array(tokens.numbers(slice(None)))
    pairs = np.array(ends, np.int32).reshape(-1, 2)
    if not all(map(is_number, labels)):
        return Entries(len(labels), pairs, weights, tokens, 0, 1, list(labels))
    numbers, places = np.unique(np.array(list(map(exact_number, labels)), object), return_inverse=True)
    return Entries(len(numbers), places[pairs], weights, tokens, 0, 1, numbers.tolist())


def _label(table: Table, line: int, word: str) -> str:
    """Spellings that look the same are one label."""
    if "\ufffd" in word:
        raise table.body.error(line, "a label is not UTF-8 text. Save the file as UTF-8.")
    if SPREADSHEET_ERROR.match(word):
        raise table.body.error(line, f"{quote(word)} is a spreadsheet's error, not a label.")
    if is_number(word) and "." in word and not float(word).is_integer():
        raise table.body.error(line, _NO_FRACTIONS)
    return unicodedata.normalize("NFC", " ".join(word.split()))
