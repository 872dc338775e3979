"""Graphs with no line `n m`: `edgelist` and `dimacs-graph`."""

import re
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats import objects, readings
from lsopt_plugins.formats.constants import unapplied_note
from lsopt_plugins.formats.detection import EDGE_LIST_ENDINGS, BuiltInFormat
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.labelled import labelled_entries
from lsopt_plugins.formats.lines import Header, line_at, numbers_of, quote
from lsopt_plugins.formats.tables import table_of
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import check_kind, decimals
from lsopt_plugins.models import Graph

_NODE_LINE = re.compile(r"\n[ \t]*+[nv][ \t].*", re.IGNORECASE)
_EDGE_MARK = re.compile(r"\n[ \t]*+[eE](?=[ \t])")
_OTHER_LINE = re.compile(r"\n[ \t]*+(?![eE][ \t])(\S.*)")


def _lists_both_directions(entries: Entries) -> bool:
    """Whether every edge stands once as (u, v) and once as (v, u), with the same weight."""
    first, second = entries.pairs.T
    keys, weights = entries.keys(), entries.weights.values
    up, down = (np.flatnonzero(side) for side in (first < second, first > second))
    if not up.size or len(up) != len(down):
        return False
    up, down = (side[np.argsort(keys[side])] for side in (up, down))
    return np.array_equal(keys[up], keys[down]) and np.array_equal(weights[up], weights[down])


def _edge_numbers(text: lsopt.Text, start: int) -> tuple[Tokens, int]:
    """The numbers on the lines `e i j` from `start` on, and how many lines about nodes were left out."""
    content, nodes = text.content, 0
    if content.count("\ne ", start) == content.count("\n", start, len(content) - 1):
        content = content.replace("\ne ", "\n  ")  # the usual file, with no other line, needs no pattern
    else:
        content, nodes = _NODE_LINE.subn("\n", content)
        text = lsopt.Text(text.name, content)
        if other := _OTHER_LINE.search(content, start):
            raise text.error(line_at(text, other.end()), f"expected `e i j`, found {quote(other[1])}.")
        content = _EDGE_MARK.sub("\n", content)
    return Tokens(lsopt.Text(text.name, content), start), nodes


class EdgeList(BuiltInFormat):
    """A graph with no header: each line or item is an edge `u v [weight]`; the cut is maximised."""

    name = "edgelist"
    endings = (*EDGE_LIST_ENDINGS, ".mc")

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        table = table_of(text)
        entries = labelled_entries(table)
        edges, weights, note = entries.pairs, entries.weights, entries.repeats_note()
        if note and _lists_both_directions(entries):
            kept = edges[:, 0] <= edges[:, 1]
            edges, weights, note = (
                edges[kept],
                weights.only(kept),
                "each is listed both ways, and counts once",
            )
        return [
            readings.graph(
                entries.n, edges, weights, table.note, note, unapplied_note(text), labels=entries.labels
            )
        ]

    def accepts(self, given: Any) -> bool:
        return self.name in objects.candidates(given)

    def convert(self, given: Any) -> lsopt.Reading:
        return objects.graph(given)


class DimacsGraph(BuiltInFormat):
    """A graph of `p edge n m` and lines `e i j` (.col, .clq, .gph); the cut is maximised."""

    name = "dimacs-graph"
    suffix = ".col"
    endings = (".col", ".clq", ".gph")

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = numbers_of(text)
        header = Header.read(text, r"p (?:edges?|col) (\d+) (\d+)", "p edge n m")
        n, count = header.variables(0), header.size(1, "the number of edges")
        tokens, nodes = _edge_numbers(text, header.end)
        entries = Entries.read(tokens, n, 1, width=3 if tokens.first_width == 3 else 2)
        edges, weights, note = entries.pairs, entries.weights, entries.repeats_note()
        # Many of these files list each edge both ways, and their headers count either lines or edges.
        if note and (entries.width == 2 or _lists_both_directions(entries)):
            kept = np.sort(np.unique(entries.keys(), return_index=True)[1])
            edges, weights, note = edges[kept], weights.only(kept), entries.repeats_note("counted once")
        if count != len(edges):
            tokens.expect_count(count, "edges", entries.width)
        ignored = f"lines about nodes ignored: {nodes:,}" if nodes else ""
        return [readings.graph(n, edges, weights, note, ignored)]

    def write(self, model: Graph) -> str:
        check_kind(model, Graph, self.name)
        edges, weights = np.sort(model.edges) + 1, decimals(model.weights)
        plain = all(weight == 1 for weight in weights) and len(np.unique(edges, axis=0)) == len(edges)
        ends = ("" if plain else f" {weight:f}" for weight in weights)
        lines = "".join(f"e {i} {j}{end}\n" for (i, j), end in zip(edges.tolist(), ends, strict=True))
        return f"p edge {model.n} {len(edges)}\n{lines}"
