"""Says which of the built-in formats a text file may be in.

Many have no keyword to go by, and only their shapes tell them apart. Where several fit, the core lets the
file's ending decide, or else asks.
"""

import contextlib
import math
import re

import lsopt
from lsopt_plugins.formats.constants import Constants, constants_of
from lsopt_plugins.formats.lines import (
    MAX_K,
    MAX_VARIABLES,
    NUMBER,
    first_lines,
    numbers_of,
    opening,
    per_file,
)
from lsopt_plugins.formats.sizes import SIZES, counted_entries, starts_with_matrix_sizes
from lsopt_plugins.formats.tables import Table, is_number, table_of

EDGE_LIST_ENDINGS = (".el", ".wel", ".edgelist", ".edges")

_PROBLEM_LINES = {
    "p rmnk": "rmnk",
    "p qubo": "qbsolv",
    "p cnf": "cnf",
    "p wcnf": "wcnf",
    "p edge": "dimacs-graph",
    "p col": "dimacs-graph",
}
_JSON_KEYS = {'"variable_domain"': "bqpjson", '"BinaryQuadraticModel"': "bqm", '"problem"': "puboi"}
_QUADRATIC_ENDINGS = (".sparse", ".qs", ".qubo", ".qh", ".ising")
_CLAUSE = re.compile(rf"{NUMBER}(?: [+-]?[1-9]\d*+)*+ 0|0")
_HARD_CLAUSE = re.compile(r"\n[ \t]*+[hH][ \t]")
_DECIDING_LINE = re.compile(r"^[ \t]*+(?!\d++[ \t]++\d++[ \t]++0[ \t]*+$)(\S.*)", re.MULTILINE)


class BuiltInFormat(lsopt.Format):
    """A format that `candidates` recognises."""

    def matches(self, text: lsopt.Text) -> bool:
        return self.name in candidates(text)


@per_file
def candidates(text: lsopt.Text) -> set[str]:
    """The names of the formats that the file may be in."""
    top = first_lines(text, 1)[0]
    if top.startswith("{"):
        return set([name for key, name in _JSON_KEYS.items() if key in text.content][:1])
    if top.lower().startswith("%%matrixmarket"):
        return {"mtx"}
    first, second, *_ = *opening(text), ""
    if named := {name for start, name in _PROBLEM_LINES.items() if first.startswith(start)}:
        return named
    if text.ending in EDGE_LIST_ENDINGS and len(second.split()) in (0, len(first.split())):
        return {"edgelist"}
    if first.isdecimal() and re.fullmatch(SIZES, second):
        return {"orlib"}
    if _is_landscape(text):
        return {"nk"}
    if re.fullmatch(r"\d+ 0", first) and text.ending in (".cnf", ".wcnf"):
        return {text.ending[1:]}
    if first == "1 0" and not second:  # a clause is at least as likely as a graph of one node
        return {"maxcut", "cnf", "wcnf"}
    if re.fullmatch(SIZES, first) and len(second.split()) in (0, 3):
        return _after_sizes(text)
    return _headerless(text)


def _constants(text: lsopt.Text) -> Constants | None:
    """None stands for a faulty comment, which the reader will report."""
    with contextlib.suppress(lsopt.InputError):
        return constants_of(text)
    return None


def _is_landscape(text: lsopt.Text) -> bool:
    """Whether `N K` is followed by links and not by edges."""
    first, second, _, fourth, *_ = *opening(text), "", "", ""
    found = re.fullmatch(r"[0-9]+ ([0-9]{1,9})", first)
    if not found or not re.fullmatch(r"[0-9 ]+", second):
        return False
    k, width = int(found[1]), len(second.split())
    if width == 2:
        # K = 1 with one subfunction to a line starts like an edge list, but does not end like one.
        last = numbers_of(text).content.rstrip().rpartition("\n")[2]
        return k <= 1 and int(first.split()[0][:18]) > k and not re.fullmatch(r"\s*\d+(\s+\d+)?", last)
    if width == 3:
        # K = 2 with one subfunction to a line starts like a graph, but that graph would have two edges.
        return k == 2 and bool(fourth)
    return width == 1 or (width >= k + 1 and k <= MAX_K)


def _after_sizes(text: lsopt.Text) -> set[str]:
    """`n m`, then entries: a graph, unless the diagonal, a comment or the ending says otherwise."""
    constants = _constants(text)
    if constants and constants.vartype:
        return {"ising"} if constants.vartype == "SPIN" else {"biqmac", "mqlib"}
    quadratic = {"biqmac", "mqlib", "ising"}
    if text.ending in _QUADRATIC_ENDINGS or constants != Constants():
        return quadratic
    try:
        has_diagonal = counted_entries(text)[0].diagonal.any()
    except lsopt.InputError:
        return {"maxcut"}  # whose reader reports the fault
    return quadratic | {"maxcut"} if has_diagonal else {"maxcut"}


def _headerless(text: lsopt.Text) -> set[str]:
    lines = opening(text)
    if all(is_number(word) or word == "h" for line in lines for word in line.split()):
        if lines[0].startswith("h ") or (lines[0] and _HARD_CLAUSE.search(text.content)):
            return {"wcnf"}
        if text.ending in (".cnf", ".wcnf"):
            return {text.ending[1:]}
    table, constants = table_of(text), _constants(text)
    if constants and constants.vartype and len(lines[0].split()) <= 3:
        return {"ising" if text.ending == ".ising" else "coo"}
    if table.is_graph:
        return {"edgelist"}
    rows, clauses = table.first_rows(), _clause_formats(text)
    found = clauses | ({"matrix"} if _is_matrix(text, table) else set())
    # In a table that is mostly numbers, uneven rows are left to the reader, which can name the line.
    widths = {len(row) for row in (rows[:1] if _is_mostly_numbers(rows) else rows[:-1] or rows)}
    if widths == {3} and any(is_number(row[-1]) for row in rows) and not (clauses and _deciding_line(text)):
        return found | _triple_formats(text, table)
    if widths == {2} and (not clauses or _is_all_pairs(lines)):
        return found | _pair_formats(text, table)
    return found


def _is_mostly_numbers(rows: list[list[str]]) -> bool:
    """Whether the first row has a number, and most fields are numbers."""
    numeric = [[is_number(field) for field in row[:100]] for row in rows]
    return bool(rows) and any(numeric[0]) and 2 * sum(map(sum, numeric)) > sum(map(len, numeric))


def _clause_formats(text: lsopt.Text) -> set[str]:
    """Clauses with no `p` line, whose first numbers are literals or weights."""
    lines = opening(text)
    if not all(map(_CLAUSE.fullmatch, lines[:-1] or lines)) or lines[0] == "0":
        return set()
    if re.fullmatch(rf"\d+ \d+ (?!0$){NUMBER}|\d+ [1-9]\d*", _deciding_line(text)):
        return set()
    firsts = [line.split()[0] for line in lines if line != "0"]
    literals = all(
        re.fullmatch(r"[+-]?[1-9]\d{0,8}", word) and abs(int(word)) <= MAX_VARIABLES for word in firsts
    )
    return {"cnf", "wcnf"} if literals else {"wcnf"}


def _deciding_line(text: lsopt.Text) -> str:
    """`3 5 0` is both an entry of zero and a clause, so the first line of another shape decides."""
    found = _DECIDING_LINE.search(numbers_of(text).content)
    return " ".join(found[1].split()) if found else ""


def _is_all_pairs(lines: list[str]) -> bool:
    return all(re.fullmatch(r"\d+ \d+", line) for line in lines)


def _triple_formats(text: lsopt.Text, table: Table) -> set[str]:
    """`u v w` is as often a weighted graph as a QUBO or an Ising model."""
    ends = [field for row in table.first_rows() for field in row[:2]]
    if any(is_number(end) and not (math.isfinite(float(end)) and float(end).is_integer()) for end in ends):
        return set()
    graph = {"edgelist"} if _constants(text) == Constants() or text.ending == ".mc" else set()
    return {"coo", "ising"} | graph | ({"mtx"} if starts_with_matrix_sizes(text) else set())


def _pair_formats(text: lsopt.Text, table: Table) -> set[str]:
    """`u v` is an edge, but a first line of two numbers may be `n m`."""
    rows = table.first_rows()
    ends = [field for row in rows for field in row]
    if not all(map(is_number, ends)):
        # Any two words make an edge, so prose would too, were it not that its words do not recur.
        return {"edgelist"} if table.separator or len(set(ends)) < len(ends) else set()
    if any("." in end and not float(end).is_integer() for end in ends):
        return set()
    with contextlib.suppress(lsopt.InputError):
        tokens = None if table.titles else table.numbers()
        if tokens and len(tokens) > 2:
            (n, m), later = tokens.values[:2], tokens.values[2:]
            if later.max() <= n and later.min() >= 0 and (m >= len(later) // 2 or m > n):
                return {"edgelist", "maxcut"}
    return {"edgelist"}


def _is_matrix(text: lsopt.Text, table: Table) -> bool:
    """Whether the file is a square table of numbers, or one that is too wide for anything else."""
    rows = table.first_rows()
    if not _is_mostly_numbers(rows) and not _is_mostly_numbers(rows[1:]):
        return False
    if not rows[0][0]:
        return True  # labels down the side and along the top, as pandas writes them
    width = len(rows[0])
    if width > 3:
        is_even = bool(table.separator) or len({len(row) for row in rows[:-1] or rows}) == 1
        return is_even and (not _clause_formats(text) or _has_rows(table, width))
    is_edges = not table.separator and _is_all_pairs(opening(text))
    is_square = width > 1 and [len(row) for row in rows] == [width] * width
    return is_square and not is_edges and all(is_number(row[0]) for row in rows)


def _has_rows(table: Table, count: int) -> bool:
    return sum(map(bool, first_lines(table.body, count + 1))) == count
