"""Makes the readings that many formats end in, whatever they were read from: graphs and quadratic models."""

import sys
from collections.abc import Callable, Hashable, Sequence

import numpy as np

import lsopt
from lsopt_plugins.formats.constants import Constants
from lsopt_plugins.formats.lines import MAX_VARIABLES
from lsopt_plugins.formats.writing import describe
from lsopt_plugins.models import DenseQuadratic, Graph, Quadratic, Weights

Labels = Sequence[Hashable] | None
NO_CONSTANTS = Constants()


def checked_size(n: int) -> int:
    """The number of variables of a model that no header announced."""
    if not n:
        raise lsopt.InputError("The model has no variable.")
    if n > MAX_VARIABLES:
        raise lsopt.InputError(f"{n:,} variables are more than the limit of {MAX_VARIABLES:,}.")
    return n


def graph(
    n: int,
    edges: np.ndarray,
    weights: Weights,
    *notes: str,
    labels: Labels = None,
    line_of: Callable[[int], int] | None = None,
) -> lsopt.Reading:
    """A graph, whose cut is maximised. Its loops are left out, and `line_of` finds an edge in its file."""
    proper = edges[:, 0] != edges[:, 1]
    if loops := len(edges) - np.count_nonzero(proper):
        edges, weights = edges[proper], weights.only(proper)
        place = f", first on line {line_of(int(proper.argmin()))}" if line_of else ""
        notes = (*notes, f"loops left out, as no cut holds them: {loops:,}{place}")
    description = describe(f"graph, {checked_size(n):,} nodes, {len(edges):,} edges", weights, *notes)
    return lsopt.Reading("maxcut", Graph(n, edges, weights), "max", description, labels)


def quadratic(
    n: int,
    entries: np.ndarray | None,
    weights: Weights,
    *notes: str,
    constants: Constants = NO_CONSTANTS,
    sense: lsopt.Sense = "min",
    labels: Labels = None,
) -> lsopt.Reading:
    """A QUBO or an Ising model. With no `entries`, the weights are a whole matrix, row after row."""
    checked_size(n)
    if not -sys.float_info.max <= constants.scaled_offset <= sys.float_info.max:
        raise lsopt.InputError("The offset must stay finite when it is scaled.")
    weights, offset, spin = (
        weights.scaled(constants.scale),
        constants.scaled_offset,
        constants.vartype == "SPIN",
    )
    model: Quadratic | DenseQuadratic
    if entries is None:
        model = DenseQuadratic(n, weights, offset, spin)
    else:
        model = Quadratic(n, entries, weights, offset, spin)
    sizes = f"{'Ising model' if spin else 'QUBO'}, {n:,} variables, {len(weights):,} entries"
    return lsopt.Reading("qubo", model, sense, describe(sizes, weights, *notes, constants.note), labels, spin)
