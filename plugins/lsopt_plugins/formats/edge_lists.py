"""The formats made of `n m` and m lines `i j w`: `maxcut`, `biqmac`, `mqlib` and `orlib`."""

import re
import weakref
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

import numpy as np

import lsopt
from lsopt_plugins.formats import detection
from lsopt_plugins.formats.entries import Entries, check_writable
from lsopt_plugins.formats.lines import (
    MAX_ENTRIES,
    MAX_VARIABLES,
    NUMBER,
    Header,
    quote,
    without_hash_comments,
)
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import decimals, describe, entry_lines
from lsopt_plugins.models import FLOAT_DIGITS, Exact, Graph, Quadratic, Weights

# Three formats need the entries to tell whether a file is theirs, and then one of them reads it.
_parsed: weakref.WeakKeyDictionary[lsopt.Text, tuple[Entries, str]] = weakref.WeakKeyDictionary()


def _parse(text: lsopt.Text) -> tuple[Entries, str]:
    """A file's entries, and a note on its header."""
    if text not in _parsed:
        body = without_hash_comments(text)
        header = Header.read(body, detection.EDGE_LIST_HEADER, "n m")
        n, count, stray = header.variables(0), header.size(1, "the number of entries"), header.fields[2]
        entries = Entries.read_counted(Tokens(body, header.end), n, 1, count)
        _parsed[text] = entries, f"stray {quote(stray)} after the header ignored" if stray else ""
    return _parsed[text]


def _is_matrix(text: lsopt.Text) -> bool:
    try:
        return detection.is_edge_list(text) and bool(_parse(text)[0].diagonal.any())
    except lsopt.InputError:
        # Left to `maxcut`, whose reader reports the fault.
        return False


def _symmetric_reading(entries: Entries, sense: lsopt.Sense, note: str, offset: Exact = 0) -> lsopt.Reading:
    if repeats := entries.repeats():
        _, line, earlier = repeats
        cause = f"this pair is already on line {earlier}, and one entry stands for both (i,j) and (j,i) here."
        raise entries.tokens.text.error(line, cause)
    if (huge := np.abs(entries.weights.values) > np.finfo(float).max / 2).any():
        raise entries.tokens.text.error(entries.line(int(huge.argmax())), "this weight is too large.")
    model = Quadratic(entries.n, entries.pairs, entries.weights.doubled(~entries.diagonal), offset)
    return entries.reading(model, sense, "off-diagonal entries count twice", note)


def _write_symmetric(model: Quadratic, format_name: str) -> str:
    check_writable(model, format_name)
    matrix: dict[tuple[int, int], Decimal] = defaultdict(Decimal)
    for (i, j), weight in zip(model.entries.tolist(), decimals(model.weights), strict=True):
        matrix[min(i, j) + 1, max(i, j) + 1] += weight if i == j else weight / 2
    for weight in matrix.values():
        if model.weights.exact and weight % 1 and len(weight.normalize().as_tuple().digits) > FLOAT_DIGITS:
            raise lsopt.InputError(f"Format {format_name} cannot hold the entry {weight} exactly; use coo.")
    return f"{model.n} {len(matrix)}\n{entry_lines(np.array(list(matrix)), matrix.values())}"


class MaxCut(lsopt.Format):
    """A weighted graph (Gset, rudy); the cut is maximised."""

    name = "maxcut"

    def matches(self, text: lsopt.Text) -> bool:
        return detection.is_edge_list(text) and not _is_matrix(text)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        entries, stray = _parse(text)
        edges, weights, loops, loops_note = entries.pairs, entries.weights, entries.diagonal, ""
        if loops.any():
            edges, weights = edges[~loops], Weights(weights.values[~loops], weights.denominator)
            line = entries.line(int(loops.argmax()))
            loops_note = f"loops left out, as no cut holds them: {loops.sum():,}, first on line {line}"
        sizes = f"graph, {entries.n:,} nodes, {len(edges):,} edges"
        description = describe(
            sizes, weights, "each edge counts once", stray, loops_note, entries.repeats_note()
        )
        return [lsopt.Reading("maxcut", Graph(entries.n, edges, weights), "max", description)]

    def write(self, model: Graph) -> str:
        return f"{model.n} {len(model.edges)}\n{entry_lines(model.edges + 1, decimals(model.weights))}"


class _SymmetricMatrix(lsopt.Format):
    sense: lsopt.Sense

    def matches(self, text: lsopt.Text) -> bool:
        return _is_matrix(text) or (text.ending in self.endings and detection.is_edge_list(text))

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        entries, stray = _parse(text)
        found = re.search(rf"#[ \t]*ObjectiveOffset[ \t]+({NUMBER})", text.content)
        offset = Fraction(found[1]) if found else Fraction(0)
        return [_symmetric_reading(entries, self.sense, stray, offset)]

    def write(self, model: Quadratic) -> str:
        return _write_symmetric(model, self.name)


class BiqMac(_SymmetricMatrix):
    """A QUBO, minimised; off-diagonal entries count twice."""

    name = "biqmac"
    suffix = ".sparse"
    endings = (".sparse", ".qs")
    sense = "min"


class MQLib(_SymmetricMatrix):
    """A QUBO, maximised; off-diagonal entries count twice."""

    name = "mqlib"
    sense = "max"


class ORLibrary(lsopt.Format):
    """Several QUBOs in one file, maximised; off-diagonal entries count twice."""

    name = "orlib"

    def matches(self, text: lsopt.Text) -> bool:
        return detection.is_edge_list_collection(text)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = without_hash_comments(text)
        header = Header.read(text, r"(\d+)", "number of instances")
        count = header.size(0, "the number of instances", 1)
        tokens = Tokens(text, header.end)
        readings, start = [], 0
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
            readings.append(_symmetric_reading(entries, "max", place))
        return readings

    def write(self, model: Quadratic) -> str:
        return "1\n" + _write_symmetric(model, self.name)
