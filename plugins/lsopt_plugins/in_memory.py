"""Turns the matrices and edge lists that `lsopt.solve` is given into models."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats.lines import MAX_VARIABLES
from lsopt_plugins.models import Graph, Quadratic, Weights


def quadratic(matrix: Any) -> Quadratic:
    """The model x'Qx of a square NumPy or SciPy matrix Q. Every entry counts once."""
    shape = tuple(matrix.shape)
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise lsopt.InputError(
            f"A QUBO matrix must be square and not empty, but its shape is {shape}. Pass edges as a list."
        )
    n = _checked_size(shape[0])
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        rows, columns, values = sparse.row, sparse.col, sparse.data
    else:
        dense = np.asarray(matrix)
        rows, columns = np.nonzero(dense != 0)
        values = dense[rows, columns]
    return Quadratic(n, np.stack([rows, columns], axis=1), _weights(values))


def graph(edges: Any) -> Graph:
    """The graph of the edges (i, j) or (i, j, weight), whose nodes count from 0. Loops are never cut."""
    try:
        triples = [(*edge, 1) if len(edge) == 2 else edge for edge in edges]
        first, second, values = zip(*triples, strict=True)
        ends, numbers = np.array([first, second]).T, np.array(values)
    except (TypeError, ValueError):
        raise lsopt.InputError(
            "Expected a path, a square NumPy or SciPy matrix, or a list of edges (i, j) or (i, j, weight)."
        ) from None
    if ends.ndim != 2 or ends.dtype.kind not in "iu" or ends.min() < 0:
        raise lsopt.InputError("The ends of edges must be integers from 0.")
    proper = ends[:, 0] != ends[:, 1]
    return Graph(_checked_size(int(ends.max()) + 1), ends[proper].astype(np.int32), _weights(numbers[proper]))


def _checked_size(n: int) -> int:
    if n > MAX_VARIABLES:
        raise lsopt.InputError(f"{n:,} variables are more than the limit of {MAX_VARIABLES:,}.")
    return n


def _weights(values: np.ndarray) -> Weights:
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        raise lsopt.InputError("Weights must be real numbers: floats, or integers of up to 64 bits.")
    return Weights.from_array(values)
