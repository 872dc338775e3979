"""Removing loosely linked bits, against brute force on the whole model."""

import itertools

import networkx as nx
import numpy as np
import pytest

import lsopt
from lsopt_plugins.models import Graph, Quadratic, Weights
from lsopt_plugins.problems import _elimination

SIZE = 11
EVERYTHING = np.array(list(itertools.product((0, 1), repeat=SIZE)), np.int8)


def sparse_instance(seed):
    rng = np.random.default_rng(seed)
    pairs = np.array([rng.choice(SIZE, 2, replace=False) for _ in range(rng.integers(1, 22))])
    if seed % 3:
        pairs = np.vstack([pairs, np.arange(SIZE).repeat(2).reshape(-1, 2)[: rng.integers(SIZE)]])
    weights = Weights(rng.integers(-9, 10, len(pairs)), 10 ** (seed % 2))
    model = (
        Quadratic(SIZE, pairs, weights, 3, spin=seed % 3 == 1) if seed % 3 else Graph(SIZE, pairs, weights)
    )
    problem = lsopt.create(lsopt.Problem, "qubo" if seed % 3 else "maxcut")
    return problem.instance(model, ("max", "min")[seed // 6 % 2])


@pytest.mark.parametrize("seed", range(24))
def test_each_solution_of_the_rest_stands_for_its_best_completion(seed, monkeypatch):
    monkeypatch.setattr(_elimination, "_FEWEST_BITS", 5)
    whole = sparse_instance(seed)
    reduction, scores = whole.problem.reduced(whole, 1e9), whole.problem.scores(whole, EVERYTHING)
    assert reduction.instance.size < SIZE
    for rest in np.unique(EVERYTHING[:, reduction.kept], axis=0):
        bits = reduction.expand(rest)
        assert (bits[reduction.kept] == rest).all()
        assert reduction.instance.model.objective(rest) == whole.model.objective(bits)
        agreeing = (EVERYTHING[:, reduction.kept] == rest).all(axis=1)
        assert whole.problem.scores(whole, bits[None])[0] == scores[agreeing].max()


def test_a_weighted_tree_is_solved_and_proved_with_its_labels():
    tree, rng = nx.relabel_nodes(nx.random_labeled_tree(3000, seed=1), str), np.random.default_rng(0)
    weights = rng.integers(-50, 50, tree.number_of_edges()).tolist()
    nx.set_edge_attributes(tree, dict(zip(tree.edges, weights, strict=True)), "weight")
    found = lsopt.solve(tree, work=1e9)
    assert found.optimal and found.objective == sum(weight for weight in weights if weight > 0)
    side = [node for node, value in found.assignment.items() if value]
    assert nx.cut_size(tree, side, weight="weight") == found.objective


def test_a_reduced_search_reports_whole_solutions_and_keeps_its_start():
    graph, seen = nx.gnm_random_graph(2000, 3000, seed=1), []
    good = lsopt.solve(graph, work=1e8, threads=1, improved=seen.append)
    assert seen[-1].objective == good.objective > lsopt.solve(graph, "annealing", work=1e8).objective - 1
    assert all(lsopt.score(graph, each).objective == each.objective for each in seen)
    assert lsopt.solve(graph, start=good, work=4e6, seed=1).objective >= good.objective
