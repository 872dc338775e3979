"""Reads a table of pairs, `u v` or `u v w`, whose ends are any whole numbers or words."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

import lsopt
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.labels import in_ascending_order, in_order_met, new_places
from lsopt_plugins.formats.libraries import collector_paused
from lsopt_plugins.formats.lines import SPREADSHEET_ERROR, quote
from lsopt_plugins.formats.tables import Table, is_number
from lsopt_plugins.formats.tokens import Tokens, exact_number
from lsopt_plugins.models import Weights

_WEIGHT_TITLES = ("weight", "weights", "w", "value")
_NO_FRACTIONS = "a label must be a whole number or a word."
_UNUSUAL = re.compile(r"[^\w:/-]", re.ASCII)
"""Labels without these characters have no fault, and only one spelling."""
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
    labels, places = in_ascending_order(ends.astype(np.int64))
    numbers = tokens.numbers(slice(2, None, 3)) if width == 3 else np.ones(len(ends), np.int64)
    return Entries(len(labels), places, Weights.from_array(numbers), tokens, 0, width, labels)


def _columns(table: Table) -> list[int]:
    """The columns of the two ends and of the weight, if there is one. Empty, unless titles name the ends."""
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


def _ends_and_weights(table: Table, columns: list[int]) -> Iterator[tuple[list[str], str]]:
    """For many rows at a time: their ends in turn, and a text of their weights.

    In the joined texts each weight stands on the line that it came from, for the tokeniser's messages.
    """
    line = 1
    for first, rows in table.runs_of_rows():
        if not (filled := list(filter(None, rows))):
            continue
        columns = columns or list(range(len(filled[0])))
        _check_rows(table, columns, first, rows)
        if len(columns) == 3:
            weights = [row[columns[2]] if row else "" for row in rows]
        else:
            weights = ["1" if row else "" for row in rows]
        ends = list(itertools.chain.from_iterable(map(itemgetter(*columns[:2]), filled)))
        yield ends, "\n" * (first - line) + "\n".join(weights)
        line = first + len(rows) - 1


def _check_rows(table: Table, columns: list[int], first: int, rows: list[list[str]]) -> None:
    """Refuse a row that lacks one of the columns, or that has more fields than there are titles."""
    widths = (
        range(max(columns) + 1, max(len(columns), len(table.titles)) + 1) if len(columns) in _FORMS else ()
    )
    if set(map(len, rows)) <= {0, *widths} and all(itertools.chain.from_iterable(rows)):
        return
    for number, row in enumerate(rows, first):
        if row and not (len(row) in widths and all(row[column] for column in columns)):
            form, found = _FORMS.get(len(columns), "u v [weight]"), (table.separator or " ").join(row)
            raise table.body.error(number, f"expected `{form}`, found {quote(found)}.")


@collector_paused()
def _word_entries(table: Table, columns: list[int]) -> Entries:
    spellings, ends, weight_texts = new_places(), [], []
    for words, weight_text in _ends_and_weights(table, columns):
        ends.append(np.fromiter(map(spellings.__getitem__, words), np.int32, len(words)))
        weight_texts.append(weight_text)
    if not ends:
        raise table.body.error(None, "there is no line `u v` or `u v weight`.")
    labels, pairs = list(spellings), np.concatenate(ends).reshape(-1, 2)
    tokens = Tokens(lsopt.Text(table.body.name, "".join(weight_texts)), 0)
    tokens.expect_width(1, "the weight")
    weights = Weights.from_array(tokens.numbers(slice(None)))
    if _UNUSUAL.search("".join(labels)):
        for place, word in enumerate(labels):
            if cause := _fault(word):
                raise tokens.error(int((pairs == place).any(axis=1).argmax()), cause)
        # Spellings that look the same are one label.
        labels, places = in_order_met(
            [unicodedata.normalize("NFC", " ".join(word.split())) for word in labels]
        )
        pairs = places[pairs]
    if not all(map(is_number, labels)):
        return Entries(len(labels), pairs, weights, tokens, 0, 1, labels)
    numbers, places = np.unique(np.array(list(map(exact_number, labels)), object), return_inverse=True)
    return Entries(len(numbers), places[pairs], weights, tokens, 0, 1, numbers.tolist())


def _fault(label: str) -> str:
    if "\ufffd" in label:
        return "a label is not UTF-8 text. Save the file as UTF-8."
    if SPREADSHEET_ERROR.match(label):
        return f"{quote(label)} is a spreadsheet's error, not a label."
    return _NO_FRACTIONS if "." in label and is_number(label) and not float(label).is_integer() else ""
