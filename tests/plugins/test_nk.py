import csv

import numpy as np
import pytest

import lsopt
from lsopt.data import instances
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import open_device
from lsopt_plugins.models import Landscape
from lsopt_plugins.problems.nk import NK
from support import agent_for, brute_gains, feature_gains, features_of, make, roll, states


def plain_fitness(model, bits):
    rows = ("".join(str(bits[v]) for v in links) for links in model.links)
    return sum(table[int(row, 2)] for table, row in zip(model.tables, rows, strict=True)) / len(bits)


def test_fitness_and_gains_equal_the_authors_reference(public_data):
    class FromBits(NK):
        def begin(self, p):
            for i in range(p.n):
                p.bits[i] = p.best_bits[i] = p.given[i]
            p.value[0] = p.score[0] = self.reset(p)

    rows = list(csv.DictReader((public_data / "nk" / "reference.csv").read_text().splitlines()))
    assert len(rows) >= 10
    for row in rows:
        instance = FromBits().instance(lsopt.read_file(public_data / "nk" / row["file"])[1][0].model)
        bits = instance.data["given"] = np.array(list(row["bits"]), np.int8)
        found = instances.Instances.of([instance])
        agent = agent_for(found, network="deepsets")
        rollouts = roll(
            agent, found, steps=1, features=True, device="cpu" if "_8_" in row["file"] else "debug"
        )
        total = float(row["sum_of_contributions"])
        assert instance.problem.objective(instance, bits[None])[0] * len(bits) == pytest.approx(
            total, abs=1e-5
        )
        assert rollouts.kept["values"][0, 0] * instance.gain_scale == pytest.approx(total, abs=1e-5)
        gains = features_of(rollouts, agent, found, 0)[0, 0, : len(bits)]
        np.testing.assert_allclose(gains, np.array(row["gains"].split(), float), atol=1e-5)


@pytest.mark.parametrize(
    ("spec", "device"),
    [(f"nk:n=7,k={k}", "debug") for k in range(7)]
    + [
        ("nk:n=1,k=0", "debug"),
        ("nk:n=9,k=8", "cpu"),
        ("nk:n=37,k=8", "cpu"),
        ("nk:n=21,neighbours=adjacent", "cpu"),
    ],
)
def test_incremental_gains_equal_brute_force(spec, device):
    found = make(spec)
    agent = agent_for(found, head="softmax")
    rollouts = roll(agent, found, steps=40 if device == "cpu" else 12, features=True, device=device)
    for row in range(2):
        instance = found[row]
        visited = states(rollouts, row, instance.size)
        for bits, features in zip(visited, features_of(rollouts, agent, found, row), strict=False):
            np.testing.assert_allclose(features[0, : instance.size], feature_gains(instance, bits), atol=1e-5)
        assert rollouts.scores[0, row] == pytest.approx(
            instance.problem.scores(instance, visited).max(), abs=1e-12
        )


@pytest.mark.parametrize("sense", ["max", "min"])
@pytest.mark.parametrize("scale", [None, 1e-9, 1.0, 1e12])
def test_objective_equals_a_plain_implementation(scale, sense):
    rng = np.random.default_rng(0)
    model = NK(n=11, k=3).generate(rng)
    if scale:
        model = Landscape(model.links, rng.normal(0, scale, model.tables.shape))
    found = instances.Instances.of([NK().instance(model, sense)])
    rollouts = roll(agent_for(found, "best-improvement"), found, device="debug")
    visited = states(rollouts, 0, 11)
    expected = np.array([plain_fitness(model, bits) for bits in visited])
    np.testing.assert_allclose(NK().objective(found[0], visited), expected, rtol=1e-12)
    assert rollouts.scores[0, 0] == pytest.approx(
        expected.max() if sense == "max" else -expected.min(), rel=1e-9
    )
    assert 0.05 < np.abs(feature_gains(found[0], visited[0])).max() < 20


def test_the_best_is_exact_after_ten_million_flips():
    found = make("nk:n=50", 1)
    evaluator = Evaluator(agent_for(found, "tabu"), found, open_device())
    rollouts = evaluator.run(np.array([[3]]), Episodes.of(np.arange(1), 1), Budget(10**7), Keep(True, True))
    assert rollouts.moves[0, 0] == 10**7
    instance, best = found[0], rollouts.kept["bits"][0]
    assert rollouts.scores[0, 0] == pytest.approx(NK().objective(instance, best[None])[0], abs=1e-15)
    values = rollouts.kept["values"][0]
    last = best ^ np.bincount(rollouts.kept["moves"][0, values.argmax() :], minlength=50).astype(np.int8) & 1
    assert values[-1] * instance.unit == pytest.approx(NK().objective(instance, last[None])[0], abs=1e-15)
    assert brute_gains(instance, best).max() <= 0


def test_random_neighbours_are_distinct_and_uniform():
    rng = np.random.default_rng(0)
    links = np.array([NK(n=6, k=3).generate(rng).links for _ in range(2000)])
    assert (np.diff(links) > 0).all()
    shares = (links[..., None] == np.arange(6)).any(axis=2).mean(axis=0)
    np.testing.assert_allclose(shares, np.where(np.eye(6), 1, 0.6), atol=0.04)


def test_adjacent_neighbours_wrap_around():
    links = NK(n=5, k=2, neighbours="adjacent").generate(np.random.default_rng(0)).links
    assert links.tolist() == [[0, 1, 2], [1, 2, 3], [2, 3, 4], [0, 3, 4], [0, 1, 4]]


def test_generated_files_are_the_instances_of_a_split(tmp_path):
    lsopt.generate("nk:n=12,k=3", out=tmp_path, count=3)
    assert (
        instances.from_files(tmp_path).fingerprints.tolist() == make("nk:n=12,k=3", 3).fingerprints.tolist()
    )
    with pytest.raises(lsopt.InputError, match="exists"):
        lsopt.generate("nk:n=12,k=3", out=tmp_path)
