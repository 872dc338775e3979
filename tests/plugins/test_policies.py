"""The shipped policies do what their files and docs say."""

import numpy as np
import pytest

import lsopt
from lsopt.results.naming import resolved
from support import names

SHIPPED = [lsopt.create(lsopt.ShippedPolicy, name) for name in names(lsopt.ShippedPolicy)]


@pytest.mark.parametrize("policy", SHIPPED, ids=lambda policy: policy.name)
def test_the_command_describes_the_shipped_file(policy, cli):
    stored = lsopt.load(policy.path)
    brief = ["--generations=1", "--train-instances=10", "--validation-instances=10", "--test-instances=10"]
    now = resolved(cli(*policy.command.split()[1:], *brief, "--json")["settings"])
    then = resolved(dict(stored.settings))  # with the options that plugins have gained since
    differing = {key for key in now | then if now.get(key) != then.get(key)}
    assert differing == {"generations", "train_instances", "validation_instances", "test_instances"}
    assert (stored.status, stored.overlap) == ("complete", 0)


def test_nk_best_needs_half_the_moves_of_tabu():
    ours = lsopt.evaluate("nk-best", "nk", test_instances=200)
    theirs = lsopt.evaluate("tabu:tenure=3", "nk", test_instances=200, steps="4N")
    assert ours.test.mean > theirs.test.mean


def test_neuro_tabu_reaches_the_published_score():
    assert lsopt.evaluate("neuro-tabu", test_instances=200).test.mean == pytest.approx(0.761, abs=0.003)


def test_general_solves_a_graph_unlike_its_training():
    side = 12  # an even torus is bipartite, so all of its edges can be cut
    nodes = np.arange(side * side).reshape(side, side)
    edges = [pair for axis in (0, 1) for pair in zip(nodes.flat, np.roll(nodes, 1, axis).flat, strict=True)]
    assert lsopt.solve(edges, "general", steps=20_000, threads=1).objective == len(edges)
