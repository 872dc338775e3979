"""Python objects as instances: what each stands for, with its labels, or the message that refuses it."""

import itertools
import re
from decimal import Decimal
from fractions import Fraction

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lsopt
from lsopt.data.reading import read_object

QUBO = {(0, 0): -1, (1, 1): -3, (0, 1): 4}
ROWS = [[1, 2, 0], [0, 1, 3], [2, 0, -4]]


def solutions(reading):
    return np.array(list(itertools.product((0, 1), repeat=reading.model.n)))


def optimum(given, format=None):
    reading = read_object(given, format)
    return {"min": min, "max": max}[reading.sense](map(reading.model.objective, solutions(reading)))


def weighted(kind=nx.Graph):
    graph = kind()
    graph.add_edge("a", "b", weight=5)
    return graph


def parallel():
    graph = weighted(nx.MultiGraph)
    graph.add_edge("a", "b")
    return graph


OPTIMA = {
    "dict": (QUBO, -3),
    "dict and offset": ((QUBO, 0.5), -2.5),
    "dict with both orders and a constant": ({("a", "b"): -1, ("b", "a"): -2, ("a",): 1, (): 7}, 5),
    "dict of mixed numbers": ({(0,): -(2**60) - 1, (1,): Decimal("-1"), (2,): np.float32(2)}, -(2**60) - 2),
    "dict with a fraction": ({(0, 0): Fraction(-1, 4)}, -0.25),
    "h and J": (({"a": 1}, {("a", "b"): 2}), -3),
    "list of h, J and offset": (([1, 0], {(0, 1): 2}, 10), 7),
    "grid": (nx.grid_2d_graph(3, 3), 12),
    "graph": (weighted(), 5),
    "edge view": (weighted().edges, 5),
    "edges with dicts": (list(weighted().edges(data=True)), 5),
    "multigraph": (parallel(), 6),
    "edge view of a multigraph": (parallel().edges, 6),
    "triangle as tuples": ([(0, 1, 1), (1, 2, 1), (0, 2, 1)], 2),
    "two edges": ([(0, 1), (1, 2)], 2),
    "edges as lists": ([[0, 1], [1, 2], [2, 3]], 3),
    "set of labelled edges": ({("a", "b"), ("b", -1)}, 2),
    "rows that cannot be edges": ([[-1, 4], [0, -3]], -3),
    "rows of four": (np.diag([1, -2, 3, -4]).tolist(), -6),
    "frame with its rows in another order": (pd.DataFrame([[0, -3], [-1, 4]], ["y", "x"], ["x", "y"]), -3),
}


@pytest.mark.parametrize(("given", "best"), OPTIMA.values(), ids=OPTIMA)
def test_optimum(given, best):
    assert optimum(given) == best


def test_an_iterator_is_read_once():
    assert optimum((i, i + 1) for i in range(4)) == 4


@pytest.mark.parametrize(
    ("given", "optima"),
    [
        (ROWS, {"matrix": -4, "edgelist": 3}),
        ([(0, 0, -1), (0, 1, 4), (1, 1, -3), (1, 2, 0)], {"coo": -3, "edgelist": 4, "ising": -6}),
    ],
)
def test_a_doubt_is_put_to_the_user_and_every_choice_works(given, optima):
    with pytest.raises(lsopt.InputError, match="Choose one") as question:
        read_object(given)
    offered = re.findall(r'format="(\S+)"', str(question.value))
    assert {format: optimum(given, format) for format in offered} == optima


def test_a_format_says_what_an_object_stands_for():
    path = nx.to_numpy_array(nx.path_graph(4))
    assert optimum(path, "matrix:holds=graph") == optimum(np.triu(path), "matrix:holds=graph") == 3
    assert optimum(np.array([[0, 1, 2.5], [1, 2, 1]]), "edgelist") == 3.5
    assert optimum({("a", "b"): 2}, "maxcut") == 2
    assert optimum(QUBO, "ising") == -6


def test_labels_follow_the_bits():
    graph = weighted()
    graph.add_node((0, 0))
    assert read_object(graph).labels == ["a", "b", (0, 0)]
    assert read_object({(9, 2): 1, (np.int64(5), 5): 1}).labels == [2, 5, 9]
    assert read_object([(0, 3)]).labels is None
    assert lsopt.score({("b", "b"): 2, ("a", "a"): 1}, [1, 0]).objective == 2


def assert_energies(given, owner, format=None):
    reading = read_object(given, format)
    bits = solutions(reading)
    assert reading.spin == (owner.vartype is dimod.SPIN)
    energies = owner.energies((2 * bits - 1 if reading.spin else bits, reading.labels))
    np.testing.assert_allclose([float(reading.model.objective(row)) for row in bits], energies, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_models_have_the_energies_that_dimod_gives_them(vartype, seed):
    labels, rng = ["a", (1, 2), 7, "b", 0], np.random.default_rng(seed)
    bqm = dimod.generators.gnp_random_bqm(labels, 0.7, vartype, random_state=seed + 1)
    assert_energies(bqm, bqm)
    assert_energies(bqm.to_ising() if vartype == "SPIN" else bqm.to_qubo(), bqm)
    keys = (tuple(labels[i] for i in rng.choice(5, size, replace=False)) for size in (0, 1, 2, 2, 3, 4, 5))
    terms = {key: rng.integers(-99, 99) / 10 for key in keys}
    polynomial = dimod.BinaryPolynomial(terms, vartype)
    assert_energies(polynomial, polynomial)
    assert_energies(terms, polynomial, "ising" if vartype == "SPIN" else None)


@pytest.mark.parametrize(
    ("given", "format", "message"),
    [
        ({}, None, "no variable"),
        ({0: [1, 2]}, None, "Each key must be a tuple"),
        ({(0, 1): "3"}, None, "real numbers"),
        ({(0, 1): 10**400}, None, "real numbers"),
        ({(0, 1): float("nan")}, None, "finite"),
        ((QUBO, "3"), None, "offset"),
        ({(0, 0, 1): 1}, "ising", "must not repeat"),
        (({0: 1}, {}), "coo", "not bits"),
        (weighted(nx.DiGraph), None, "to_undirected"),
        (weighted().edges("a"), None, "Pass the graph itself"),
        ([(0, 0.5), (1, 2), (2, 3)], None, "cannot be fractions"),
        ([([0], [1])], None, "hashable"),
        (np.ones((5, 2)), None, 'format="edgelist"'),
        (np.array([["1"]]), None, "real numbers"),
        (np.array([[0, 1], [2, 0]]), "matrix:holds=graph", "symmetric"),
        (pd.DataFrame(np.eye(2), ["a", "b"], ["c", "d"]), None, "same labels"),
        (dimod.ConstrainedQuadraticModel(), None, "ConstrainedQuadraticModel is none of them"),
        (QUBO, "bqm", "takes a dimod BinaryQuadraticModel"),
        (QUBO, "cnf", "only to a file"),
    ],
)
def test_bad_input_is_named(given, format, message):
    with pytest.raises(lsopt.InputError, match=message):
        read_object(given, format)
