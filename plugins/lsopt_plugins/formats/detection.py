"""Tells apart the formats that have no keyword to go by, from their first lines."""

import re

import lsopt
from lsopt_plugins.formats.lines import MAX_K, NUMBER, opening

EDGE_LIST_HEADER = rf"(\d+) (\d+)(?: (?!{NUMBER}$)(\S+))?"
"""`n m`, and perhaps one stray word that is not a number."""

VARTYPE = re.compile(r"#[ \t]*+vartype[ \t]*+[=:][ \t]*+(\S*)", re.IGNORECASE)

# `3 5 0` is both a zero bias and a soft clause: the first line of another shape decides.
_DECIDING_LINE = re.compile(r"^[ \t]*+(?![#cC]|\d++[ \t]++\d++[ \t]++0[ \t]*+$)(\S[^#\n]*)", re.MULTILINE)
_BIAS = rf"\d+ \d+ {NUMBER}"
_SOFT_CLAUSE = rf"{NUMBER}(?: [+-]?[1-9]\d*+)*+ 0"
_HARD_CLAUSE = re.compile(r"\n[ \t]*+[hH][ \t]")
_CLAUSES_TO_SEE = 20


def is_landscape(text: lsopt.Text) -> bool:
    """Whether `N K` is followed by links and not by edges."""
    first, second, _, fourth = opening(text, 4)
    found = re.fullmatch(r"[0-9]+ ([0-9]{1,9})", first)
    if not found or not re.fullmatch(r"[0-9 ]+", second):
        return False
    k, width = int(found[1]), len(second.split())
    if width == 3:
        # K = 2 with one subfunction to a line starts like a graph, but that graph would have two edges.
        return k == 2 and bool(fourth)
    return width == 1 or (width >= k + 1 and k <= MAX_K)


def is_edge_list(text: lsopt.Text) -> bool:
    """Whether the file starts with the `n m` of a graph or a matrix."""
    return bool(re.fullmatch(EDGE_LIST_HEADER, opening(text, 1)[0])) and not is_landscape(text)


def is_edge_list_collection(text: lsopt.Text) -> bool:
    """Whether a lone count is followed by `n m`."""
    first, second = opening(text, 2)
    return first.isdecimal() and bool(re.fullmatch(EDGE_LIST_HEADER, second))


def headerless_formats(text: lsopt.Text) -> set[str]:
    """Which of `coo` and `wcnf`, the two formats that need no header, the file may be in."""
    if VARTYPE.search(text.content):
        return {"coo"}
    first, *others = opening(text, _CLAUSES_TO_SEE)
    if first.startswith("h ") or (re.match(NUMBER, first) and _HARD_CLAUSE.search(text.content)):
        return {"wcnf"}
    # The last line is left to the reader, which can say that it is cut.
    complete = [line for line in others if line][:-1]
    is_clauses = first.count(" ") > 1 and all(re.fullmatch(_SOFT_CLAUSE, line) for line in [first, *complete])
    if not re.fullmatch(_BIAS, first):
        return {"wcnf"} if is_clauses else set()
    if not is_clauses:
        return {"coo"}
    deciding = _DECIDING_LINE.search(text.content)
    if not deciding:
        return {"coo", "wcnf"}
    return {"coo"} if re.fullmatch(_BIAS, " ".join(deciding[1].split())) else {"wcnf"}
