"""The quadratic formats of D-Wave's tools: `qbsolv` and dimod's `coo`."""

import numpy as np

import lsopt
from lsopt_plugins.formats import detection
from lsopt_plugins.formats.entries import Entries, check_writable
from lsopt_plugins.formats.lines import (
    MAX_VARIABLES,
    Header,
    line_at,
    opening,
    quote,
    without_c_comments,
    without_hash_comments,
)
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import decimals, entry_lines
from lsopt_plugins.models import Quadratic, Weights

_ONCE = "each entry counts once"


class Qbsolv(lsopt.Format):
    """A QUBO with a `p qubo` line, minimised; each entry counts once."""

    name = "qbsolv"
    suffix = ".qubo"

    def matches(self, text: lsopt.Text) -> bool:
        return opening(text, 1)[0].startswith("p qubo")

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        text = without_c_comments(text)
        pattern = r"p qubo (?:0|unconstrained) (\d+) (\d+) (\d+)"
        header = Header.read(text, pattern, "p qubo 0 maxNodes nDiagonal nCouplers")
        n, diagonal, couplers = header.variables(0), header.size(1, "nDiagonal"), header.size(2, "nCouplers")
        entries = Entries.read_counted(Tokens(text, header.end), n, 0, diagonal + couplers)
        if (found := entries.diagonal.sum()) != diagonal:
            raise header.error(
                f"the header announces {diagonal:,} diagonal entries, and there are {found:,}."
            )
        model = Quadratic(n, entries.pairs, entries.weights)
        return [entries.reading(model, "min", _ONCE, entries.repeats_note())]

    def write(self, model: Quadratic) -> str:
        check_writable(model, self.name)
        pairs = np.sort(model.entries)
        couplers = pairs[:, 0] != pairs[:, 1]
        order = np.argsort(couplers, kind="stable")
        weights = decimals(Weights(model.weights.values[order], model.weights.denominator))
        return (
            f"p qubo 0 {model.n} {(~couplers).sum()} {couplers.sum()}\n{entry_lines(pairs[order], weights)}"
        )


class Coo(lsopt.Format):
    """dimod's `i j bias` lines, over bits or spins, minimised."""

    name = "coo"
    suffix = ".coo"

    def matches(self, text: lsopt.Text) -> bool:
        return "coo" in detection.headerless_formats(text)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        vartype = _vartype(text)
        entries = Entries.read(Tokens(without_hash_comments(text), 0), MAX_VARIABLES, 0)
        if not entries.pairs.size:
            raise text.error(None, "there is no line `i j bias`.")
        n = int(entries.pairs.max()) + 1
        model = Quadratic(n, entries.pairs, entries.weights, spin=vartype == "SPIN")
        note = f"vartype {vartype}" if vartype else "no vartype line, so BINARY"
        return [entries.reading(model, "min", _ONCE, note, entries.repeats_note())]

    def write(self, model: Quadratic) -> str:
        check_writable(model, self.name, spins=True)
        last = model.n - 1
        # No header gives n, so an unused last variable needs a line of its own.
        padding = "" if last in model.entries else f"{last} {last} 0\n"
        lines = entry_lines(model.entries, decimals(model.weights))
        return f"# vartype={'SPIN' if model.spin else 'BINARY'}\n{lines}{padding}"


def _vartype(text: lsopt.Text) -> str:
    vartype = ""
    for found in detection.VARTYPE.finditer(text.content):
        allowed = [vartype] if vartype else ["SPIN", "BINARY"]
        vartype = found[1].upper()
        if vartype not in allowed:
            cause = f"the vartype must be {' or '.join(allowed)}, not {quote(found[1])}."
            raise text.error(line_at(text, found.start()), cause)
    return vartype
