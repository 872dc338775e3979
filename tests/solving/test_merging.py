"""Merging solutions by groups, against trying every choice of groups."""

import itertools

import networkx as nx
import numpy as np
import pytest

import lsopt
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from lsopt.solving.merging import MergingAgent
from lsopt.solving.rounds import Rounds
from support import make


@pytest.mark.parametrize(("problem", "device"), [("maxcut:n=40,degree=2.5", "cpu"), ("nk:n=30,k=1", "debug")])
def test_a_merge_is_as_good_as_the_best_choice_of_groups(problem, device):
    found, rng = make(problem, 1), np.random.default_rng(0)
    instance, evaluator = found[0], evaluator_for(MergingAgent(), found, open_device(device, 1))
    structure, gained = instance.problem.structure(instance), 0
    owners = np.repeat(np.arange(instance.size), np.diff(structure.starts))
    links = nx.empty_graph(instance.size)
    links.add_edges_from(zip(owners.tolist(), structure.linked.tolist(), strict=True))
    for _ in range(8):
        first = rng.integers(2, size=instance.size).astype(np.int8)
        second = first ^ (rng.random(instance.size) < 0.3)
        groups = nx.connected_components(links.subgraph(np.flatnonzero(first != second).tolist()))
        masks = np.array([np.isin(np.arange(instance.size), list(group)) for group in groups])
        choices = first ^ (np.array(list(itertools.product((0, 1), repeat=len(masks)))) @ masks)
        scores = instance.problem.scores(instance, choices)
        parameters = MergingAgent.parameters_of(second[None])[None]
        merged = evaluator.run(parameters, Episodes.of(np.zeros(1, int), 1), Budget(999), start=first[None])
        assert merged.terminated.all() and merged.scores[0, 0] >= scores.max() - 1e-9
        gained += scores.max() > max(scores[0], scores[-1])
    assert gained


def test_solve_returns_more_than_its_best_thread_found(monkeypatch):
    threads, merge = [], Rounds.merge

    def noting(self, found, *more):
        threads.extend(found.scores)
        merge(self, found, *more)

    monkeypatch.setattr(Rounds, "merge", noting)
    instance = make("maxcut:n=10000,degree=4,graph=torus,weights=signed", 1)[0]
    solution = lsopt.solve(lsopt.Reading("maxcut", instance.model, "max", ""), work=3e7, threads=3)
    assert len(threads) == 3 and solution.objective > max(threads)
