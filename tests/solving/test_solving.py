"""`lsopt.solve` and `lsopt.score`, against brute force."""

import itertools
import json
import signal
import time
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse

import lsopt
from sparse_models import PROBLEMS, WEIGHTS, irregular, optimum

TRIANGLE = [(0, 1), (1, 2), (2, 0)]


def reading(spec, seed=0):
    problem = lsopt.create(lsopt.Problem, spec)
    model = problem.generate(np.random.default_rng(seed))
    return lsopt.Reading(problem.name, model, getattr(problem, "sense", "max"), "generated")


# Wide weights compile another kernel, so two problems stand for all four.
@pytest.mark.parametrize(
    ("name", "weights"),
    [
        *itertools.product(PROBLEMS, ["small", "decimal"]),
        *itertools.product(["qubo", "maxcut"], list(WEIGHTS)[2:]),
    ],
)
def test_the_optimum_of_irregular_models_is_found(name, weights):
    rng, search = np.random.default_rng(7), "clause-weighting" if name == "maxsat" else "annealing"
    for sense in ("min", "max") * 4:
        model = irregular(name, weights, rng, count=int(rng.integers(2, 28)))
        best = optimum(model, sense)
        found = lsopt.solve(lsopt.Reading(name, model, sense, ""), search, steps=20_000, threads=1)
        assert found.feasible == (best is not None)
        assert found.exact == model.objective(found.bits)
        assert best is None or found.exact == best


def test_annealing_beats_descent_with_restarts_and_accepts_the_asked_share():
    graph = reading("maxcut:n=400,degree=5,weights=signed")
    annealed, restarted, molten = (
        lsopt.solve(graph, method, steps=100_000, threads=1).objective
        for method in ("annealing", "annealing:sweeps=4,hot=0.9,cold=0.0001", "annealing:hot=0.9,cold=0.9")
    )
    assert annealed > 1.03 * max(restarted, molten)


def test_loosely_bound_bits_do_not_freeze_annealing():
    rng = np.random.default_rng(0)
    edges = [
        (i, j, int(rng.choice([-1000, 1000]))) for i in range(400) for j in rng.choice(i, min(i, 3), False)
    ]
    leaves = [(i, 400 + i, 1) for i in range(200)]
    core, whole = (
        np.mean(
            [lsopt.solve(graph, "annealing", work=2e7, threads=1, seed=seed).objective for seed in range(6)]
        )
        for graph in (edges, edges + leaves)
    )
    assert whole > 0.96 * core


def test_clause_weighting_satisfies_a_hard_planted_formula():
    found = lsopt.solve(
        reading("maxsat:n=300,ratio=4.3,hard=1"), "clause-weighting", steps=500_000, threads=1
    )
    assert (found.method, found.stopped, found.optimal) == ("clause-weighting", "bound", True)


def test_matrices_count_every_entry_once():
    matrix = np.random.default_rng(0).integers(-9, 10, (8, 8))
    values = [x @ matrix @ x for x in map(np.array, itertools.product((0, 1), repeat=8))]
    for given in (matrix, scipy.sparse.csr_array(matrix), scipy.sparse.lil_matrix(matrix)):
        assert lsopt.solve(given, steps=5000).objective == min(values)
    assert lsopt.solve(matrix / 10, sense="max", steps=5000).exact == Fraction(int(max(values)), 10)


def test_edges_with_and_without_weights():
    assert lsopt.solve(TRIANGLE, steps=200).objective == 2
    found = lsopt.solve([(0, 1, 2**53 + 1), (1, 3), (3, 3, 9)], steps=200)
    assert (found.objective, len(found.bits), found.optimal) == (2**53 + 2, 4, True)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (np.ones((3, 2)), {}, "square"),
        (np.array([[np.nan]]), {}, "finite"),
        (np.array([[1j]]), {}, "real numbers"),
        ([], {}, "list of edges"),
        (None, {}, "list of edges"),
        ([(0, 1, 2, 3)], {}, "list of edges"),
        ([(0, 5_000_000_000)], {}, "limit"),
        (TRIANGLE, {"index": 2}, "no instance 2"),
        (TRIANGLE, {"format": "qbsolv"}, "only to a file"),
        (TRIANGLE, {"sense": "up"}, "sense"),
        (TRIANGLE, {"target": "nan"}, "finite"),
        (TRIANGLE, {"time_limit": 0}, "time limit"),
        (TRIANGLE, {"method": "anealing"}, "annealing"),
        (TRIANGLE, {"method": "clause-weighting"}, "no meaning"),
    ],
)
def test_bad_input_is_named(given, options, message):
    with pytest.raises(lsopt.InputError, match=message):
        lsopt.solve(given, **options)


def test_each_reason_to_stop():
    graph = reading("maxcut:n=100")
    assert lsopt.solve(graph, time_limit=0.02).stopped == "time limit"
    counted = lsopt.solve(graph, steps="3N", threads=2)
    assert (counted.stopped, counted.steps) == ("steps", 600)
    assert lsopt.solve(graph, work=1e5).stopped == "work"
    reached = lsopt.solve(graph, target=260, steps=10**8)
    assert (reached.stopped, reached.optimal) == ("target", False)
    assert reached.objective >= 260
    assert lsopt.solve(graph, target=399, steps=1000).stopped == "steps"


def test_a_seed_and_a_step_limit_repeat_exactly():
    graph = reading("maxcut:n=30")
    texts = [lsopt.solve(graph, steps=20_000, seed=seed, threads=4).text for seed in (0,) * 5]
    assert len(set(texts)) == 1
    assert len({lsopt.solve(graph, steps=3, seed=seed).text for seed in range(3)}) == 3


def test_plain_python_makes_the_same_moves():
    for spec, method in (("maxcut:n=37", "annealing"), ("maxsat:n=22,hard=0.2,weighted=true", None)):
        runs = [
            lsopt.solve(reading(spec), method, steps=300, threads=1, device=name) for name in ("cpu", "debug")
        ]
        assert runs[0].text == runs[1].text


def test_ctrl_c_keeps_and_writes_the_best(tmp_path):
    graph, seen = reading("maxcut:n=300"), []

    def interrupt(best):
        seen.append(best.objective)
        if len(seen) == 1:
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)  # as from `timeout`, which also signals the process group

    with pytest.raises(lsopt.Interrupted) as caught:
        lsopt.solve(graph, time_limit=60, threads=1, out=tmp_path / "best.json", improved=interrupt)
    best = caught.value.result
    assert best.stopped == "interrupted"
    assert seen[0] <= seen[-1] == best.objective == graph.model.objective(best.bits)
    assert json.loads((tmp_path / "best.json").read_text())["solution"] == best.text


def test_a_later_ctrl_c_ends_the_search_at_once(tmp_path, monkeypatch):
    def insist(best):
        signal.raise_signal(signal.SIGINT)
        later = time.monotonic() + 1
        monkeypatch.setattr(time, "monotonic", lambda: later)
        signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt) as caught:
        lsopt.solve(reading("maxcut:n=300"), threads=1, out=tmp_path / "best.json", improved=insist)
    assert (caught.type, list(tmp_path.iterdir())) == (KeyboardInterrupt, [])
    assert caught.value.signal_number == signal.SIGTERM


def test_landscapes_and_trained_results(tmp_path):
    (path,) = lsopt.generate("nk:n=10,k=2", out=tmp_path, count=1)
    model = lsopt.read_file(path)[1][0].model
    assert lsopt.solve(path, "annealing", steps=5000).objective == pytest.approx(float(optimum(model, "max")))
    lsopt.run("maxcut:n=12", generations=2, batch=4, test_instances=4, out=tmp_path / "policy.h5")
    graph = reading("maxcut:n=8,degree=4")
    found = lsopt.solve(graph, tmp_path / "policy.h5", steps=3000, threads=1)
    assert (found.exact, found.steps) == (graph.model.objective(found.bits), 3000)
    assert found.method == "policy.h5"


def test_score_takes_any_form_of_solution():
    for bits in ("011", [0, 1, 1], np.array([False, True, True]), lsopt.solve(TRIANGLE, steps=200)):
        assert lsopt.score(TRIANGLE, bits).objective == 2
    for bits, message in (("01", "2 bits"), ([0, 1, -1], "0 and 1"), ("missing.txt", "missing.txt")):
        with pytest.raises(lsopt.InputError, match=message):
            lsopt.score(TRIANGLE, bits)
