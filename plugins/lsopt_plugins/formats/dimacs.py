"""DIMACS clause files: `cnf`, and `wcnf` in its dialects from before and since 2022."""

import math
import re
from decimal import Decimal

import numpy as np

import lsopt
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.lines import MAX_VARIABLES, NUMBER, Header, first_lines, without_comment_lines
from lsopt_plugins.formats.tokens import Tokens, exact_number
from lsopt_plugins.formats.writing import check_kind, decimals, describe, rows
from lsopt_plugins.models import Clauses, Weights

_END_MARK = re.compile(r"\n[ \t]*+%")


def _tokens(text: lsopt.Text, start: int, infinity: str = "") -> Tokens:
    mark = _END_MARK.search(text.content, start)
    return Tokens(text, start, mark.start() if mark else None, infinity)


def _clause_ends(tokens: Tokens, weighted: bool) -> np.ndarray:
    """The positions of the zeros that end a clause."""
    zeros = np.flatnonzero(tokens.values == 0)
    if weighted:
        # A zero right after a clause's end is a weight, so ends and weights alternate in a run of zeros.
        zeros = np.concatenate([[-1], zeros])
        run_starts = np.maximum.accumulate(np.where(np.diff(zeros, prepend=-3) > 1, zeros, -1))
        zeros = zeros[(zeros - run_starts) % 2 == 0][1:]
    if len(tokens) and not (zeros.size and zeros[-1] == len(tokens) - 1):
        raise tokens.error(len(tokens), "the last clause does not end with 0; is the file cut?")
    return zeros


def _read(tokens: Tokens, header: Header | None, n: int, top: float | None) -> lsopt.Reading:
    """Read the clauses. They have weights unless `top` is None; with no header, `n` is only a limit."""
    weighted = top is not None
    ends = _clause_ends(tokens, weighted)
    firsts = np.concatenate([[0], ends + 1])
    if header and len(ends) != (count := header.size(1, "the number of clauses")):
        raise tokens.count_error(int(firsts[min(count, len(ends))]), len(ends), count, "clauses")
    is_literal = np.ones(len(tokens), bool)
    is_literal[ends] = False
    if weighted:
        is_literal[firsts[:-1]] = False
        numbers = tokens.numbers(firsts[:-1])
        hard = numbers >= top
        weights = Weights.from_array(np.where(hard, 0, numbers))
    else:
        hard, weights = np.zeros(len(ends), bool), Weights(np.ones(len(ends), np.int64))
    literals = tokens.integers(is_literal, "a literal", -n, n)
    variables = np.abs(literals) - 1
    if not header:
        n = int(variables.max(initial=-1)) + 1
    starts = firsts - np.arange(len(firsts)) * (1 + weighted)
    sizes = f"formula, {n:,} variables, {(~hard).sum():,} soft and {hard.sum():,} hard clauses"
    empty = np.count_nonzero(np.diff(starts) == 0)
    description = describe(
        sizes,
        weights,
        f"the objective is the {'weight' if weighted else 'number'} of falsified soft clauses",
        f"empty clauses, always falsified: {empty:,}" if empty else "",
    )
    return lsopt.Reading(
        "maxsat", Clauses(n, starts, variables, literals > 0, weights, hard), "min", description
    )


def _has_header(text: lsopt.Text) -> bool:
    return first_lines(text, 1)[0].startswith(("p", "P"))


def _check_header(header: Header) -> int:
    """The number of variables, with both sizes checked before any clause is read."""
    header.size(1, "the number of clauses")
    return header.size(0, "the number of variables", 0, MAX_VARIABLES)


def _clause_lines(model: Clauses, prefixes: list[str]) -> str:
    literals = np.where(model.positive, model.variables + 1, -model.variables - 1)
    clauses = zip(prefixes, rows(literals, model.starts), strict=True)
    return "".join(f"{prefix}{' '.join(map(str, [*clause, 0]))}\n" for prefix, clause in clauses)


class CNF(BuiltInFormat):
    """DIMACS clauses; the number of falsified ones is minimised."""

    name = "cnf"
    suffix = ".cnf"
    endings = (".cnf",)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = without_comment_lines(text, "cC", "#")
        if not _has_header(text):
            return [_read(_tokens(text, 0), None, MAX_VARIABLES, None)]
        header = Header.read(text, r"p cnf (\d+) (\d+)", "p cnf n m")
        n = _check_header(header)
        return [_read(_tokens(text, header.end), header, n, None)]

    def write(self, model: Clauses) -> str:
        check_kind(model, Clauses, self.name)
        if model.hard.any() or (model.weights.values != model.weights.denominator).any():
            raise lsopt.InputError("Format cnf cannot hold weights or hard clauses; use wcnf.")
        return f"p cnf {model.n} {len(model.hard)}\n{_clause_lines(model, [''] * len(model.hard))}"


class WCNF(BuiltInFormat):
    """Clauses that each start with a weight, or with h if hard; the falsified weight is minimised."""

    name = "wcnf"
    suffix = ".wcnf"
    endings = (".wcnf",)
    may_be_empty = True

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = without_comment_lines(text, "cC", "#")
        if not _has_header(text):
            return [_read(_tokens(text, 0, "h"), None, MAX_VARIABLES, math.inf)]
        header = Header.read(text, rf"p wcnf (\d+) (\d+)(?: ({NUMBER}))?", "p wcnf n m [top]")
        n, top = _check_header(header), header.fields[2]
        if top and not 0 < float(top) < math.inf:
            raise header.error(f"top must be a positive, finite number, not {top}.")
        return [_read(_tokens(text, header.end, "h"), header, n, exact_number(top) if top else math.inf)]

    def write(self, model: Clauses) -> str:
        check_kind(model, Clauses, self.name)
        weights = decimals(model.weights)
        header, top = "", "h"
        # Only the older dialect's header keeps unused last variables. It also marks a file as wcnf when
        # there is no `h` to do so, or when an empty first clause would look like a graph's `n m`.
        if model.n - 1 not in model.variables or not model.hard.any() or model.starts[1] == 0:
            top = str(2 * math.ceil(sum(map(abs, weights), Decimal(1))))
            header = f"p wcnf {model.n} {len(weights)} {top}\n"
        prefixes = [
            f"{top} " if hard else f"{weight:f} " for hard, weight in zip(model.hard, weights, strict=True)
        ]
        return header + _clause_lines(model, prefixes)
