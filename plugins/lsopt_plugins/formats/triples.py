"""Quadratic models as lines `i j bias` that each count once: `coo` and `ising`."""

import dataclasses
import re
from typing import Any

import lsopt
from lsopt_plugins.formats import objects, readings
from lsopt_plugins.formats.constants import constants_of
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.labelled import labelled_entries
from lsopt_plugins.formats.lines import MAX_VARIABLES, opening
from lsopt_plugins.formats.sizes import MATRIX_SIZES, SIZES, entries_after, starts_with_matrix_sizes
from lsopt_plugins.formats.tables import table_of
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import decimals, entry_lines, writable
from lsopt_plugins.models import Quadratic


def _headerless(text: lsopt.Text) -> Entries:
    """Entries whose variables are all words, or else are numbered from 0 up to the largest index."""
    table = table_of(text)
    rows = table.first_rows()
    if rows and len(rows[0]) == 3 and not any(re.match(r"[-+.\d]", end) for row in rows for end in row[:2]):
        return labelled_entries(table)
    entries = Entries.read(Tokens(table.spaced(), 0), MAX_VARIABLES, 0)
    if not entries.pairs.size:
        raise text.error(None, "there is no line `i j bias`.")
    return dataclasses.replace(entries, n=int(entries.pairs.max()) + 1)


class Coo(BuiltInFormat):
    """A QUBO as terms `i j bias` that each count once (dimod's COO, or a dict); minimised."""

    name = "coo"
    suffix = ".coo"
    endings = (".coo",)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        constants, entries = constants_of(text), _headerless(text)
        vartype = f"vartype {constants.vartype}" if constants.vartype else "no vartype line, so BINARY"
        notes = "each entry counts once", vartype, table_of(text).note, entries.repeats_note()
        model = entries.n, entries.pairs, entries.weights
        return [readings.quadratic(*model, *notes, constants=constants, labels=entries.labels)]

    def accepts(self, given: Any) -> bool:
        return self.name in objects.candidates(given)

    def convert(self, given: Any) -> lsopt.Reading:
        return objects.polynomial(given, spin=False)

    def write(self, model: Quadratic) -> str:
        model = writable(model, self.name, spins=True)
        last = model.n - 1
        # No header gives n, so an unused last variable needs a line of its own.
        padding = "" if last in model.entries else f"{last} {last} 0\n"
        lines = entry_lines(model.entries, decimals(model.weights))
        return f"# vartype={'SPIN' if model.spin else 'BINARY'}\n{lines}{padding}"


class Ising(BuiltInFormat):
    """An Ising model as terms `i j J` over spins of ±1, where i = j is a field; their sum is minimised."""

    name = "ising"
    suffix = ".ising"
    endings = (".ising",)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        constants = constants_of(text)
        if constants.vartype == "BINARY":
            raise text.error(None, "a comment says vartype=BINARY, so its variables are not spins.")
        entries, note = _spin_entries(text)
        notes = "the energy is Σ J·s[i]·s[j] + Σ h·s[i]", note, entries.repeats_note()
        model, spins = (
            (entries.n, entries.pairs, entries.weights),
            dataclasses.replace(constants, vartype="SPIN"),
        )
        return [readings.quadratic(*model, *notes, constants=spins, labels=entries.labels)]

    def accepts(self, given: Any) -> bool:
        return self.name in objects.candidates(given)

    def convert(self, given: Any) -> lsopt.Reading:
        return objects.polynomial(given, spin=True)

    def write(self, model: Quadratic) -> str:
        model = writable(model, self.name, spins=True)
        if not model.spin:
            raise lsopt.InputError("Format ising cannot hold bits; use coo.")
        lines = entry_lines(model.entries + 1, decimals(model.weights))
        return f"# vartype=SPIN\n{model.n} {len(model.entries)}\n{lines}"


def _spin_entries(text: lsopt.Text) -> tuple[Entries, str]:
    """Entries after `n m`, after `n n m` or with no header. They count from 1, unless an index is 0."""
    is_square = starts_with_matrix_sizes(text)
    if is_square or re.fullmatch(SIZES, opening(text)[0]):
        entries, note = entries_after(text, MATRIX_SIZES if is_square else SIZES)
        entries.expect_weights()
        return entries, "; ".join(filter(None, ["the first line gives the sizes", note]))
    entries = _headerless(text)
    if entries.labels is not None:
        return entries, table_of(text).note
    if not entries.pairs.all():
        return entries, "indices count from 0"
    return dataclasses.replace(entries, n=entries.n - 1, pairs=entries.pairs - 1), "indices count from 1"
