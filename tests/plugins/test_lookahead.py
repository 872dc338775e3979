"""Looking ahead along the links of an instance, against the N × N table."""

import numpy as np
import pytest

import lsopt
from lsopt.catalog.specs import problems_of
from lsopt.data.instances import Instances
from lsopt.engine import pairs
from lsopt.learning.method import Method
from lsopt_plugins.encoders.lookahead import Lookahead
from lsopt_plugins.models import Quadratic, Weights
from support import agent_for, features_of, make, parameters, roll

PARTS = {"encoder": "lookahead", "network": "deepsets:hidden=1,remix=false", "head": "softmax"}
# Those of test_encoders.py, which has compiled them with the table.
COMPILED = PARTS | {
    "encoder": "tabu+raw+ranked+zscore+context+history+lookahead",
    "network": "deepsets:hidden=2",
}


def assert_both_forms_agree(found, monkeypatch, steps, device, parts=PARTS):
    agents = agent_for(found, **parts), agent_for(found, **COMPILED if device == "cpu" else parts)
    monkeypatch.setattr(pairs, "_ENTRIES_PER_LINK", 0)
    runs = []
    for agent, smallest in zip(agents, (1, 10**9), strict=True):
        monkeypatch.setattr(pairs, "SMALLEST_BY_LINK", smallest)
        assert pairs.cheapest_form(agent, found).reads_link_pairs == (smallest == 1)
        blind = np.zeros_like(parameters(agent, found))  # so that both take the same moves
        runs.append(roll(agent, found, blind, steps, features=True, device=device))
    np.testing.assert_array_equal(runs[0].kept["values"], runs[1].kept["values"])
    np.testing.assert_array_equal(runs[0].evaluations, runs[1].evaluations)
    for row, size in enumerate(found.sizes):
        by_link, table = (
            features_of(run, agent, found, row)[:, -3:, :size]
            for run, agent in zip(runs, agents, strict=True)
        )
        np.testing.assert_array_equal(by_link[:, :2], table[:, :2])
        np.testing.assert_allclose(by_link[:, 2], table[:, 2], rtol=2e-5, atol=2e-5)


@pytest.mark.parametrize(
    ("problem", "steps", "device"),
    [
        ("nk:n=16,k=2+nk:n=7,k=2", 8, "debug"),
        ("qubo:n=300,density=0.01+qubo:n=90,density=0.1", 200, "cpu"),
        ("maxsat:n=14,ratio=2,weighted=true,hard=0.2", 5, "debug"),
        ("pubo:n=12", 5, "debug"),
    ],
)
def test_features_by_link_are_those_of_the_table(problem, steps, device, monkeypatch):
    assert_both_forms_agree(make(problem), monkeypatch, steps, device)


def qubo(n, entries, weights):
    (problem,) = problems_of("qubo")
    return problem.instance(Quadratic(n, np.array(entries), Weights.from_array(np.array(weights))))


def test_hubs_huge_terms_and_lone_bits(monkeypatch):
    n, rng = 1500, np.random.default_rng(0)
    star = [(0, j) for j in range(1, n // 2)]
    instances = [
        qubo(n, star, rng.choice([-1, 1], len(star))),
        qubo(n, [*star, (7, 7), (8, 8), (7, 8)], [1] * len(star) + [10**5, 10**5, -3 * 10**5]),
        qubo(n, [*star, (9, 9)], [1] * len(star) + [10**5]),
        qubo(n, [(3, 3)], [1]),
    ]
    assert_both_forms_agree(Instances.of(instances), monkeypatch, 12, "cpu")


def test_a_move_with_every_follow_up_tabu_gets_zero(monkeypatch):
    parts = PARTS | {"encoder": "lookahead:lately=50"}
    assert_both_forms_agree(make("maxcut:n=4,degree=2", 1), monkeypatch, 14, "debug", parts)


def test_a_large_sparse_instance_needs_no_table():
    n = 100_000  # its table would take 40 GB
    found = Instances.of([qubo(n, [(i, i + 1) for i in range(n - 1)], [1] * (n - 1))])
    method = Method.of(found.problems, **PARTS)
    method.check(found)
    assert roll(method.agent(found.shape), found, steps=3).moves.item() == 3


def test_a_subclass_may_read_the_table_and_so_keeps_its_limit():
    found = make("maxcut:n=5001,degree=3", 1)
    with pytest.raises(lsopt.InputError, match="at most 5,000 bits if it reads"):
        Method.of(found.problems, encoder=type("Own", (Lookahead,), {"name": "own"})).check(found)


def test_lookahead_tabu_makes_the_same_moves_by_link(monkeypatch):
    found = make("nk:n=14,k=1")
    agent = agent_for(found, "lookahead-tabu")
    with_table = roll(agent, found, device="debug").kept["moves"]
    monkeypatch.setattr(pairs, "SMALLEST_BY_LINK", 1)
    monkeypatch.setattr(pairs, "_ENTRIES_PER_LINK", 0)
    assert pairs.cheapest_form(agent, found).reads_link_pairs
    np.testing.assert_array_equal(roll(agent, found, device="debug").kept["moves"], with_table)
