"""The QUBO, MaxCut, MaxSAT and PUBO plugins, against the objectives of their models."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import lsopt
from lsopt.compiler.plain import View
from sparse_models import PROBLEMS, WEIGHTS, irregular

SPECS = [
    "qubo",
    "qubo:n=40,density=1",
    "maxcut",
    "maxcut:degree=3,weights=signed",
    "maxcut:n=9,degree=20,weights=uniform",
    "maxsat",
    "maxsat:k=2,weighted=true,hard=0.2",
    "pubo",
    "pubo:order=5,largest=1",
]


def episode(instance, bits):
    """The `p` of plain-Python calls to `reset` and `flip`."""
    arrays = {name: np.zeros(n, kind) for name, (kind, n) in instance.problem.episode_state(instance).items()}
    arrays["bits"][:] = bits
    fields = {name: View(item) if np.ndim(item) else item for name, item in (arrays | instance.data).items()}
    return SimpleNamespace(n=instance.size, **fields)


def generated(spec):
    problem = lsopt.create(lsopt.Problem, spec)
    return problem.instance(problem.generate(np.random.default_rng(0)))


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("name", PROBLEMS)
def test_values_and_gains_follow_the_objective(name, weights):
    problem, rng = lsopt.create(lsopt.Problem, name), np.random.default_rng(1)
    for sense in ("min", "max") * 4:
        instance = problem.instance(irregular(name, weights, rng), sense)
        p = episode(instance, rng.integers(0, 2, instance.size))
        value = int(problem.reset(p))
        slack = 1e-9 * instance.unit / instance.gain_scale
        for move in rng.integers(0, instance.size, 6):
            bits = p.bits.array
            exact = problem.scores(instance, np.vstack([bits, bits ^ np.eye(instance.size, dtype=np.int8)]))
            tracked = (value + np.append(0, p.gains.array)) * instance.unit + instance.offset
            np.testing.assert_allclose(tracked, exact, rtol=1e-12, atol=slack)
            assert value <= problem.bound(instance)
            value += int(p.gains[move])
            p.bits[move] ^= 1
            problem.flip(p, move)


@pytest.mark.parametrize("name", PROBLEMS)
def test_gains_are_as_narrow_as_they_can_be_and_unscaled_while_they_fit(name):
    problem, rng = lsopt.create(lsopt.Problem, name), np.random.default_rng(4)
    small, wide, huge = (
        problem.build(irregular(name, w, rng, count=20)) for w in ("small", "wide", "overflowing")
    )
    assert (small.gain_type, small.unit) == (np.int32, 1)
    assert (wide.gain_type, wide.unit) == (np.int64, 1)
    assert huge.unit > 1


@pytest.mark.parametrize("spec", SPECS)
def test_gains_at_random_bits_have_the_common_scale(spec):
    instance, rng = generated(spec), np.random.default_rng(2)
    episodes = [episode(instance, rng.integers(0, 2, instance.size)) for _ in range(12)]
    for p in episodes:
        instance.problem.reset(p)
    gains = np.array([p.gains.array for p in episodes]) * instance.gain_scale
    assert np.sqrt(np.mean(gains**2)) == pytest.approx(1.2, rel=0.2)


@pytest.mark.parametrize("spec", SPECS)
def test_written_instances_read_back_the_same(spec, tmp_path):
    instance = generated(spec)
    path = tmp_path / "instance"
    path.write_text(lsopt.create(lsopt.Format, instance.problem.format).write(instance.model))
    (reading,) = lsopt.read_file(path)[1]
    assert instance.problem.instance(reading.model, reading.sense).fingerprint() == instance.fingerprint()


def test_generators_keep_their_promises():
    edges = generated("maxcut:n=9,degree=8").model.edges
    assert sorted(map(tuple, edges.tolist())) == list(itertools.combinations(range(9), 2))
    formula = generated("maxsat:n=6,ratio=30,hard=1").model
    assert all(len(set(row)) == 3 for row in formula.variables.reshape(-1, 3))
    assert min(map(formula.falsified_hard, itertools.product((0, 1), repeat=6))) == 0


@pytest.mark.parametrize("spec", ["qubo:n=1000000", "maxsat:n=2", "pubo:n=2", "maxcut:n=9999999,degree=99"])
def test_impossible_options_are_refused(spec):
    with pytest.raises(lsopt.InputError, match=r"too large|at most N"):
        lsopt.create(lsopt.Problem, spec)


def test_training_on_files_of_different_sizes(cli, tmp_path):
    for n in (9, 20, 33):
        (path,) = lsopt.generate(f"maxcut:n={n},degree=4", out=tmp_path / "made", count=1, force=True)
        path.rename(path.with_name(f"{n}.txt"))
    folders = ("--train", "made", "--validation", "made", "--test", "made")
    report = cli("run", *folders, "--generations", 2, "--batch", 6, "--json")
    assert 124 / 3 / 2 < report["test"]["mean"] <= 124 / 3  # between half of the edges and all of them
