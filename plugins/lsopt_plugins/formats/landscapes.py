"""NK landscapes: the `nk` and `rmnk` formats."""

import re

import numpy as np

import lsopt
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.lines import (
    MAX_ENTRIES,
    MAX_K,
    NUMBER,
    Header,
    numbers_of,
)
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import check_kind
from lsopt_plugins.models import Landscape

_OPTIMUM = re.compile(r"\n[ \t]*+optimum[ \t]*+:.*\s*+\Z", re.IGNORECASE)
_SECTION = re.compile(r"\n[ \t]*+[pP]")


def _sizes(header: Header, field: int, objectives: int = 1) -> tuple[int, int]:
    n = header.variables(field)
    k = header.size(field + 1, f"with N = {n}, K", 0, min(n - 1, MAX_K))
    if (values := objectives * n << k + 1) > MAX_ENTRIES:
        raise header.error(f"the tables would hold {values:,} values; the limit is {MAX_ENTRIES:,}.")
    return n, k


def _links(tokens: Tokens, positions: np.ndarray) -> np.ndarray:
    """The variables at an [N, K+1] array of token positions."""
    links = tokens.integers(positions.ravel(), "a variable", 0, len(positions) - 1).reshape(positions.shape)
    repeats = (np.diff(np.sort(links)) == 0).any(axis=1)
    if repeats.any():
        row = repeats.argmax()
        column = next(c for c, variable in enumerate(links[row]) if variable in links[row, :c])
        cause = f"subfunction {row} reads variable {links[row, column]} twice."
        raise tokens.error(int(positions[row, column]), cause)
    return links.astype(np.int64)


def _reading(links: np.ndarray, tables: np.ndarray, title: str) -> lsopt.Reading:
    n, width = links.shape
    model = Landscape(np.ascontiguousarray(links), np.ascontiguousarray(tables))
    return lsopt.Reading("nk", model, "max", f"{title}, N = {n}, K = {width - 1}, mean of the contributions")


def _lines(links: np.ndarray, tables: np.ndarray) -> tuple[str, str]:
    return "\n".join(map(str, links.ravel().tolist())), "\n".join(map(repr, tables.ravel().tolist()))


class NK(BuiltInFormat):
    """An NK landscape: `N K`, the variables of each subfunction, then the tables."""

    name = "nk"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = numbers_of(text)
        header = Header.read(text, r"(\d+) (\d+)", "N K")
        n, k = _sizes(header, 0)
        optimum = _OPTIMUM.search(text.content)
        tokens = Tokens(text, header.end, optimum.start() if optimum else None)
        link_count = n * (k + 1)
        tokens.expect_count(link_count + (n << k + 1), "links and table values")
        links = _links(tokens, np.arange(link_count).reshape(n, k + 1))
        return [_reading(links, tokens.values[link_count:].reshape(n, -1), "NK landscape")]

    def write(self, model: Landscape) -> str:
        check_kind(model, Landscape, self.name)
        n, width = model.links.shape
        links, tables = _lines(model.links, model.tables)
        return f"{n} {width - 1}\n{links}\n{tables}\n"


class RMNK(BuiltInFormat):
    """Multi-objective ρMNK landscapes. Each objective is one instance."""

    name = "rmnk"
    suffix = ".dat"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = numbers_of(text)
        header = Header.read(text, rf"p rmnk {NUMBER} (\d+) (\d+) (\d+)", "p rMNK rho M N K")
        objectives = header.size(0, "the number of objectives", 1)
        n, k = _sizes(header, 1, objectives)
        start = Header.read(text, "p links", "p links", header.end).end
        section = _SECTION.search(text.content, start)
        stop = section.start() if section else len(text.content)
        links = Tokens(text, start, stop)
        tables = Tokens(text, Header.read(text, "p tables", "p tables", stop).end)
        for tokens, rows, what in (links, k + 1, "links"), (tables, 2 << k, "table values"):
            tokens.expect_width(objectives, "one per objective")
            tokens.expect_count(n * rows * objectives, what)
        positions = np.arange(len(links)).reshape(n, k + 1, objectives)
        values = tables.values.reshape(n, -1, objectives)
        # The file's first link is the least significant bit, so reversing the links keeps the tables.
        return [
            _reading(
                _links(links, positions[..., column])[:, ::-1],
                values[..., column],
                f"objective {column + 1} of {objectives} of a ρMNK landscape",
            )
            for column in range(objectives)
        ]

    def write(self, model: Landscape) -> str:
        check_kind(model, Landscape, self.name)
        n, width = model.links.shape
        links, tables = _lines(model.links[:, ::-1], model.tables)
        return f"p rMNK 0 1 {n} {width - 1}\np links\n{links}\np tables\n{tables}\n"
