"""The formats made of `n m` and m lines `i j w`: `maxcut`, `biqmac`, `mqlib` and `orlib`."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats import objects, readings
from lsopt_plugins.formats.constants import Constants, constants_of, unapplied_note
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.lines import MAX_ENTRIES, MAX_VARIABLES, Header, numbers_of
from lsopt_plugins.formats.sizes import counted_entries
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import check_kind, decimals, entry_lines, merged, writable
from lsopt_plugins.models import Graph, Quadratic


def _symmetric_reading(
    entries: Entries, sense: lsopt.Sense, note: str, constants: Constants
) -> lsopt.Reading:
    entries.expect_weights()
    if repeats := entries.repeats():
        _, line, earlier = repeats
        cause = f"this pair is already on line {earlier}, and one entry stands for both (i,j) and (j,i) here."
        raise entries.tokens.text.error(line, cause)
    if (huge := np.abs(entries.weights.values) > np.finfo(float).max / 2).any():
        raise entries.tokens.text.error(entries.line(int(huge.argmax())), "this weight is too large.")
    weights, twice = entries.weights.doubled(~entries.diagonal), "off-diagonal entries count twice"
    return readings.quadratic(
        entries.n, entries.pairs, weights, twice, note, constants=constants, sense=sense
    )


def _write_symmetric(model: Quadratic, format_name: str) -> str:
    model = writable(model, format_name)
    matrix = merged(model, format_name, halved=True)
    return f"{model.n} {len(matrix)}\n{entry_lines(np.array(list(matrix)) + 1, matrix.values())}"


class MaxCut(BuiltInFormat):
    """A graph whose first line is `nodes edges` (Gset, rudy); the cut is maximised."""

    name = "maxcut"
    endings = (".mc", ".rud", ".rudy")

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        entries, stray = counted_entries(text)
        notes = "each edge counts once", stray, entries.repeats_note(), unapplied_note(text)
        return [readings.graph(entries.n, entries.pairs, entries.weights, *notes, line_of=entries.line)]

    def convert(self, given: Any) -> lsopt.Reading:
        return objects.graph(given)

    def write(self, model: Graph) -> str:
        check_kind(model, Graph, self.name)
        return f"{model.n} {len(model.edges)}\n{entry_lines(model.edges + 1, decimals(model.weights))}"


class _SymmetricMatrix(BuiltInFormat):
    sense: lsopt.Sense

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        entries, stray = counted_entries(text)
        return [_symmetric_reading(entries, self.sense, stray, constants_of(text))]

    def write(self, model: Quadratic) -> str:
        return _write_symmetric(model, self.name)


class BiqMac(_SymmetricMatrix):
    """A QUBO, minimised; off-diagonal entries count twice (Biq Mac, QOBLIB)."""

    name = "biqmac"
    suffix = ".sparse"
    endings = (".sparse", ".qs")
    sense = "min"


class MQLib(_SymmetricMatrix):
    """A QUBO, maximised; off-diagonal entries count twice."""

    name = "mqlib"
    sense = "max"


class ORLibrary(BuiltInFormat):
    """Several QUBOs in one file, maximised; off-diagonal entries count twice."""

    name = "orlib"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        constants, text = constants_of(text), numbers_of(text)
        header = Header.read(text, r"(\d+)", "number of instances")
        count = header.size(0, "the number of instances", 1)
        tokens = Tokens(text, header.end)
        found, start = [], 0
        for number in range(1, count + 1):
            place = f"instance {number} of {count}"
            if start == len(tokens):
                raise tokens.error(start, f"the file ends before {place}.")
            tokens.expect_width(2, f"`n m` of {place}", start, start + 1)
            n = tokens.integers(slice(start, start + 1), "the number of variables", 1, MAX_VARIABLES).item()
            m = tokens.integers(slice(start + 1, start + 2), "the number of entries", 0, MAX_ENTRIES).item()
            first, start = start + 2, start + 2 + 3 * m
            entries = Entries.read(tokens, n, 1, first, min(start, len(tokens)))
            if len(entries.pairs) < m or number == count:
                tokens.expect_count(m, f"entries of {place}", 3, first)
            found.append(_symmetric_reading(entries, "max", place, constants))
        return found

    def write(self, model: Quadratic) -> str:
        return "1\n" + _write_symmetric(model, self.name)
