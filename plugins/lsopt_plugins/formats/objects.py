"""Python objects as instances: which formats one may be in, and the graphs and polynomials that they hold."""

import contextlib
import itertools
import numbers
import sys
from collections.abc import Collection, Hashable, Iterable, Mapping
from decimal import Decimal
from operator import itemgetter
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats import readings
from lsopt_plugins.formats.constants import Constants, exact
from lsopt_plugins.formats.labels import in_ascending_order, in_order_met
from lsopt_plugins.formats.libraries import collector_paused
from lsopt_plugins.formats.writing import describe
from lsopt_plugins.models import Clauses, Polynomial, Weights

_Number = numbers.Real | Decimal | np.bool_
_EXPECTED_EDGES = "Expected a networkx graph, or a list of edges (u, v) or (u, v, weight)."


def is_instance(given: Any, module: str, name: str) -> bool:
    """`isinstance` for a class of a library that is not imported here: a user who has its objects has."""
    return module in sys.modules and isinstance(given, getattr(sys.modules[module], name))


def candidates(given: Any) -> set[str]:
    """The names of the formats that an object may be in."""
    if is_instance(given, "dimod", "BinaryQuadraticModel"):
        return {"bqm"}
    if is_instance(given, "networkx", "Graph") or _is_networkx_view(given):
        return {"edgelist"}
    if hasattr(given, "shape"):
        return {"matrix"}
    if isinstance(given, Mapping):
        return {"ising" if _vartype(given) == "SPIN" else "coo"}
    if _is_ising_tuple(given):
        return {"ising"}
    if _is_dict_and_offset(given):
        return {"coo"}
    if not isinstance(given, Collection) or isinstance(given, bytes) or not len(given):
        return set()
    return _row_formats(given) if all(map(_is_row, itertools.islice(given, 3))) else set()


def _row_formats(rows: Collection[Any]) -> set[str]:
    """Rows are edges, or the rows of a matrix, or the terms of a QUBO."""
    n = len(rows)
    if all(_is_row(row) and len(row) == n and all(isinstance(x, _Number) for x in row[:3]) for row in rows):
        if n not in (2, 3) or not all(
            isinstance(x, int | np.integer) and x >= 0 for row in rows for x in row[:2]
        ):
            return {"matrix"}
        # Edges are written as a list of tuples, and a matrix with the same brackets inside and out.
        if all(isinstance(row, list | np.ndarray | type(rows)) for row in rows):
            return {"matrix", "edgelist"}
    is_triples = (
        _are_rows(rows) and set(map(len, rows)) == {3} and _are_all(map(itemgetter(2), rows), _Number)
    )
    if is_triples and _are_all(map(itemgetter(0), rows), Hashable) and any(u == v for u, v, _ in rows):
        return {"coo", "edgelist", "ising"}  # a graph has no use for a weighted loop
    return {"edgelist"}


def _are_rows(rows: Collection[Any]) -> bool:
    return _are_all(rows, tuple | list) or all(map(_is_row, rows))


def _is_row(row: Any) -> bool:
    return isinstance(row, tuple | list) or (isinstance(row, np.ndarray) and row.ndim == 1)


def _is_networkx_view(given: Any) -> bool:
    return type(given).__module__.startswith("networkx.") and "Edge" in type(given).__name__


def _vartype(terms: Any) -> str:
    """The vartype of dimod's polynomials, which are mappings."""
    return getattr(getattr(terms, "vartype", None), "name", "")


def _is_ising_tuple(given: Any) -> bool:
    """(h, J) or (h, J, offset), as `to_ising` gives and `sample_ising` takes."""
    return isinstance(given, tuple) and len(given) in (2, 3) and isinstance(given[1], Mapping)


def _is_dict_and_offset(given: Any) -> bool:
    """(Q, offset), as `to_qubo` gives."""
    return isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], Mapping)


def weights_of(values: Any, copy: bool = True) -> Weights:
    """A vector, or a list of numbers of any types."""
    try:
        array = np.asarray(values)
        if isinstance(values, list) and array.dtype.kind == "f" and np.abs(array).max(initial=0) >= 2**53:
            array = np.array(values, object)  # so that a large integer beside a float is not rounded
        is_real = array.dtype.kind in "biuf" or all(isinstance(value, _Number) for value in array)
        if array.ndim == 1 and is_real:
            return Weights.from_array(array, copy)
    except lsopt.InputError:
        raise
    except (ValueError, OverflowError):
        pass
    raise lsopt.InputError("Weights must be real numbers, within the range of a float.")


def _indexed(names: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct labels, in ascending order if they are integers, and the place of each name among them."""
    if names and _are_all(names, int | np.integer):
        with contextlib.suppress(OverflowError):
            return in_ascending_order(np.fromiter(names, np.int64, len(names)))
    try:
        labels, places = in_order_met(names)
    except TypeError as error:
        raise lsopt.InputError(
            f"Labels must be hashable, like numbers, strings or tuples: {error}."
        ) from None
    if not _are_all(labels, numbers.Integral):
        return labels, places
    ascending, ranks = np.unique(np.array(list(map(int, labels)), object), return_inverse=True)
    return ascending.tolist(), ranks.astype(np.int32)[places]


def _are_all(items: Iterable[Any], kind: Any) -> bool:
    """Like `isinstance` on each item, which would take several times as long."""
    return all(issubclass(found, kind) for found in set(map(type, items)))


@collector_paused()
def graph(given: Any) -> lsopt.Reading:
    """A networkx graph or its edges; or a list of edges, whose nodes are labels or else count from 0."""
    if is_instance(given, "networkx", "Graph"):
        return _networkx_graph(given)
    ends, weights = _edges(given)
    if not ends:
        raise lsopt.InputError(_EXPECTED_EDGES)
    if _are_all(ends, numbers.Integral) and min(ends) >= 0:
        n = readings.checked_size(int(max(ends)) + 1)
        return readings.graph(n, np.array(ends, np.int32).reshape(-1, 2), weights, "nodes counted from 0")
    labels, places = _indexed(ends)
    if any(isinstance(label, float | np.floating) and not float(label).is_integer() for label in labels):
        raise lsopt.InputError(f"The ends of edges cannot be fractions. {_EXPECTED_EDGES}")
    return readings.graph(len(labels), places.reshape(-1, 2), weights, labels=labels)


def _networkx_graph(given: Any) -> lsopt.Reading:
    if given.is_directed():
        raise lsopt.InputError("A cut has no direction. Pass graph.to_undirected().")
    place_of = {node: place for place, node in enumerate(given)}
    ends: list[int] = []
    values = []
    for u, v, value in given.edges(data="weight", default=1):
        ends += place_of[u], place_of[v]
        values.append(value)
    edges, note = np.array(ends, np.int32).reshape(-1, 2), 'weights from "weight", else 1'
    return readings.graph(len(place_of), edges, weights_of(values), note, labels=list(place_of))


def _edges(given: Any) -> tuple[list[Any], Weights]:
    """The ends of all edges in turn, and their weights."""
    if _is_networkx_view(given) and isinstance(given, Mapping):
        given = given.data("weight", default=1)  # type: ignore[attr-defined]
    elif isinstance(given, Mapping):
        given = [
            (*ends, weight) if _is_row(ends) and len(ends) == 2 else () for ends, weight in given.items()
        ]
    elif hasattr(given, "shape"):
        given = np.asarray(given, object).tolist()
    if not isinstance(given, Iterable):
        raise lsopt.InputError(_EXPECTED_EDGES)
    edges = list(iter(given))  # a view would count its edges first
    if not _are_rows(edges):
        raise lsopt.InputError(_EXPECTED_EDGES)
    if not (widths := set(map(len, edges))) <= {2, 3}:
        raise lsopt.InputError(_EXPECTED_EDGES)
    if 2 in widths and _is_networkx_view(given):
        raise lsopt.InputError("This view of edges leaves out their weights. Pass the graph itself.")
    values = [edge[2] if len(edge) == 3 else 1 for edge in edges]
    if not _are_all(values, _Number):
        values = [value.get("weight", 1) if isinstance(value, dict) else value for value in values]
    return list(itertools.chain.from_iterable(map(itemgetter(0, 1), edges))), weights_of(values)


@collector_paused()
def polynomial(given: Any, spin: bool) -> lsopt.Reading:
    """Terms over bits or spins: a dict from tuples of labels to weights, or a list of (u, v, weight)."""
    vartype = "SPIN" if spin else "BINARY"
    if _vartype(given) not in ("", vartype) or (_is_ising_tuple(given) and not spin):
        raise lsopt.InputError(f"These variables are not {'spins' if spin else 'bits'}. Pass no format.")
    keys, values, offset = _terms(given)
    if not isinstance(offset, _Number):
        raise lsopt.InputError(f"The offset must be a real number, not {offset!r}.")
    labels, places = _indexed(list(itertools.chain.from_iterable(keys)))
    n, lengths = readings.checked_size(len(labels)), np.fromiter(map(len, keys), np.int64, len(keys))
    starts = np.concatenate([[0], np.cumsum(lengths)])
    if lengths.max() > 2:
        return _higher_order(
            labels, np.append(starts, starts[-1]), places, weights_of([*values, offset]), spin
        )
    weights, named = weights_of(values), lengths > 0
    entries = np.stack([places[starts[:-1][named]], places[starts[1:][named] - 1]], axis=1)
    constants = Constants(exact(offset) + weights.total(~named), vartype=vartype)
    return readings.quadratic(n, entries, weights.only(named), constants=constants, labels=labels)


def _terms(given: Any) -> tuple[list[Any], list[Any], Any]:
    """Each term's labels, each term's weight, and a constant."""
    offset, fields = 0, {}
    if _is_ising_tuple(given):
        linear, given, offset = (*given, 0)[:3]
        if not isinstance(linear, Collection):
            raise lsopt.InputError("In (h, J), h must be a dict or a list of fields.")
        fields = dict(linear.items() if isinstance(linear, Mapping) else enumerate(linear))
    elif _is_dict_and_offset(given):
        given, offset = given
    if isinstance(given, Mapping) and not _is_networkx_view(given):
        keys, values = list(given), list(given.values())
    elif isinstance(given, Collection) and _are_rows(given) and set(map(len, given)) <= {3}:
        keys, values = [(u, v) for u, v, _ in given], [weight for _, _, weight in given]
    else:
        raise lsopt.InputError("Expected a dict {(u, v): weight}, or a list of terms (u, v, weight).")
    if not _are_all(keys, tuple | frozenset):
        key = next(key for key in keys if not isinstance(key, tuple | frozenset))
        cause = f"Each key must be a tuple of labels, such as (u, v) or (u,), and {key!r} is not."
        raise lsopt.InputError(f"{cause} For a graph, pass a networkx graph or a list of edges.")
    return [(label,) for label in fields] + keys, [*fields.values(), *values], offset


def _higher_order(
    labels: list[Any], starts: np.ndarray, places: np.ndarray, weights: Weights, spin: bool
) -> lsopt.Reading:
    n, lengths = len(labels), np.diff(starts)
    sizes = (
        f"polynomial over {'spins' if spin else 'bits'}, {n:,} variables, {np.count_nonzero(lengths):,} terms"
    )
    if not spin:
        # A product of bits is 1 just when the clause of their negations is false. Over spins, a product of
        # k bits would take 2^k terms.
        model = Clauses(n, starts, places, np.zeros(len(places), bool), weights, np.zeros(len(weights), bool))
        return lsopt.Reading(
            "maxsat", model, "min", describe(sizes, weights, "each term is a clause"), labels
        )
    owners = np.repeat(np.arange(len(lengths)), lengths)
    keys, counts = np.unique(owners * n + places, return_counts=True)
    # (u, u) is a field, as in a quadratic model. Elsewhere a repeated spin may mean s or s·s = 1.
    if (lengths[keys[counts > 1] // n] > 2).any():
        raise lsopt.InputError("A term of three spins or more must not repeat one.")
    products = Polynomial(n, np.searchsorted(keys, np.arange(len(starts)) * n), keys % n, weights)
    return lsopt.Reading("pubo", products, "min", describe(sizes, weights), labels, spin=True)
