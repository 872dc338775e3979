"""What a whole matrix stands for, and the format `matrix`: tables of numbers, and arrays."""

import dataclasses
from typing import Any, Literal

import numpy as np

import lsopt
from lsopt_plugins.formats import objects, readings
from lsopt_plugins.formats.constants import Constants, constants_of
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.libraries import naming
from lsopt_plugins.formats.readings import NO_CONSTANTS, Labels
from lsopt_plugins.formats.tables import Table, table_of
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.models import Weights, is_dense

_MEANINGS = {
    "qubo": "x'Qx over bits, minimised",
    "graph": "the weights of a graph's edges; the cut is maximised",
    "ising": "s'Js over spins of ±1, minimised",
}


class MatrixFormat(BuiltInFormat):
    """A format that holds a square matrix, which may be that of a QUBO, a graph or an Ising model."""

    holds: Literal["auto", "qubo", "graph", "ising"] = lsopt.option(
        "auto", "What the matrix stands for. `auto` is a QUBO, but asks about a file whose diagonal is empty."
    )

    def saved(
        self, name: str, matrix: Any, constants: Constants = NO_CONSTANTS, labels: Labels = None
    ) -> list[lsopt.Reading]:
        """The reading of a matrix from a file, where graphs and Ising models are as common as QUBOs."""
        with naming(name):
            _checked_order(matrix)
            if self.holds == "auto" and not constants.vartype and not matrix.diagonal().any():
                raise self._question(matrix)
            return [self.reading(matrix, constants, labels)]

    def _question(self, matrix: Any) -> lsopt.InputError:
        meanings = dict(_MEANINGS)
        if _edges_of(matrix) is None:
            del meanings["graph"]
        start = self.label + ("," if ":" in self.label else ":")
        choices = "".join(f"\n  --format {start}holds={name}: {what}" for name, what in meanings.items())
        return lsopt.InputError(f"the diagonal is empty, so this need not be a QUBO. Choose one:{choices}")

    def reading(
        self, matrix: Any, constants: Constants = NO_CONSTANTS, labels: Labels = None
    ) -> lsopt.Reading:
        """The reading of a NumPy or SciPy matrix. Every entry counts once."""
        n = _checked_order(matrix)
        if self.holds == "graph":
            if (edges := _edges_of(matrix)) is None:
                raise lsopt.InputError("The matrix of a graph must be symmetric, or empty in one triangle.")
            return readings.graph(n, *edges, "each edge counts once", labels=labels)
        spin = self.holds == "ising" or (self.holds == "auto" and constants.vartype == "SPIN")
        constants = dataclasses.replace(constants, vartype="SPIN" if spin else "BINARY")
        note = "the energy is s'Js, with fields on the diagonal" if spin else "the objective is x'Qx"
        if isinstance(matrix, np.ndarray) and is_dense(n, int(np.count_nonzero(matrix))):
            weights = objects.weights_of(matrix.ravel(), copy=False)
            return readings.quadratic(n, None, weights, note, constants=constants, labels=labels)
        return readings.quadratic(n, *_entries_of(matrix), note, constants=constants, labels=labels)


def _checked_order(matrix: Any) -> int:
    shape = tuple(matrix.shape)
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        hint = ' Rows that are edges need format="edgelist".' if shape[1:] in ((2,), (3,)) else ""
        raise lsopt.InputError(f"A matrix must be square and not empty, but its shape is {shape}.{hint}")
    if matrix.dtype.kind not in "biufO":
        raise lsopt.InputError(f"A matrix must hold real numbers, not {matrix.dtype}.")
    return readings.checked_size(shape[0])


def _entries_of(matrix: Any) -> tuple[np.ndarray, Weights]:
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix != 0)
        values = matrix[rows, columns]
    else:
        sparse = matrix.tocoo()
        rows, columns, values = sparse.row, sparse.col, sparse.data
    return np.stack([rows, columns], axis=1), objects.weights_of(values)


def _edges_of(matrix: Any) -> tuple[np.ndarray, Weights] | None:
    """Each edge once, if the matrix is symmetric or triangular."""
    entries, weights = _entries_of(matrix)
    above, below = entries[:, 0] < entries[:, 1], entries[:, 0] > entries[:, 1]
    if not (above.any() and below.any()):
        return entries, weights
    return None if (matrix != matrix.T).sum() else (entries[~below], weights.only(~below))


class Matrix(MatrixFormat):
    """A square matrix Q, as rows of numbers, CSV or an array; x'Qx is minimised."""

    name = "matrix"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        body, labels = _without_labels(table_of(text))
        tokens = Tokens(body, 0)
        n, rows = tokens.first_width, len(tokens.line_starts) - 1
        tokens.expect_width(n, "as in the first row")
        numbers = tokens.numbers(slice(None))
        if rows == n + 1 and labels is None and np.array_equal(numbers[:n], np.arange(n)):
            numbers, rows = numbers[n:], n  # the titles that pandas gives to columns that have none
        if not n or rows != n or (labels is not None and len(labels) != n):
            titles = f" under {len(labels):,} titles" if labels is not None else ""
            raise text.error(
                None, f"a matrix must be square, and this has {rows:,} rows of {n:,} numbers{titles}."
            )
        return self.saved(text.name, numbers.reshape(n, n), constants_of(text), labels)

    def accepts(self, given: Any) -> bool:
        return self.name in objects.candidates(given)

    def convert(self, given: Any) -> lsopt.Reading:
        if hasattr(given, "tocoo"):
            return self.reading(given)
        labels = None
        if objects.is_instance(given, "pandas", "DataFrame") and given.shape[0] == given.shape[1]:
            labels = list(given.columns)
            if len(set(labels)) == len(labels) and set(given.index) == set(labels):
                given = given.loc[labels]
            elif list(given.index) != list(range(len(labels))):
                raise lsopt.InputError("The rows and the columns of a DataFrame must have the same labels.")
        try:
            matrix = np.asarray(given)
        except (ValueError, TypeError, RuntimeError) as error:
            raise lsopt.InputError(f"Expected a square matrix of numbers: {error}") from None
        return self.reading(matrix, labels=labels)


def _without_labels(table: Table) -> tuple[lsopt.Text, list[str] | None]:
    """A table's numbers, and the titles along its top. Labels down its side must repeat those."""
    first = table.first_rows()
    has_corner = not table.titles and len(first) > 1 and not first[0][0] and first[1][0] in ("0", first[0][1])
    has_side = has_corner or (bool(table.titles and first) and first[0][0] in table.titles[:2])
    if not has_side:
        return table.spaced(), list(table.titles) or None
    rows = table.rows()
    titles = next(rows)[1] if has_corner else list(table.titles)
    titles, lines, previous = titles[-(len(first[-1]) - 1) :], [], 0
    for place, (number, (label, *fields)) in enumerate(rows):
        if titles[place : place + 1] != [label] and label != str(place):
            raise table.body.error(number, "the rows must have the labels of the columns, in the same order.")
        lines.append("\n" * (number - previous - 1) + " ".join(fields))
        previous = number
    return lsopt.Text(table.body.name, "\n".join(lines)), titles
