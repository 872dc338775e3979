"""Given starts, labels, the k best solutions, and many reads."""

import itertools
import json

import numpy as np
import pytest

import lsopt

MATRIX = np.random.default_rng(0).integers(-9, 10, (40, 40))
LABELLED = {("a", "a"): -1, ((1, 2), (1, 2)): -3, ("a", (1, 2)): 4, (1, "1"): -2}


def energies(rows, matrix=MATRIX):
    return np.einsum("ri,ij,rj->r", rows.astype(int), matrix, rows.astype(int))


@pytest.fixture(scope="module")
def best():
    return lsopt.solve(MATRIX, "annealing", work=1e7, threads=1)


def test_a_search_goes_on_from_its_start_and_ends_no_worse(best):
    near = best.bits ^ (np.arange(40) == 3)
    assert lsopt.solve(MATRIX, "annealing", steps=2, threads=1).objective > best.objective
    for start in (best, near, best.text):
        assert lsopt.solve(MATRIX, "annealing", steps=2, threads=1, start=start).objective == best.objective
    with pytest.raises(lsopt.InputError, match="The start has 2 bits"):
        lsopt.solve(MATRIX, start="01")


def test_a_search_keeps_the_best_distinct_solutions_that_it_meets():
    matrix = MATRIX[:12, :12]
    lowest = np.sort(energies(np.array(list(itertools.product((0, 1), repeat=12))), matrix))[:20]
    found = lsopt.solve(matrix, "annealing:hot=0.6", solutions=20, work=5e6, threads=2)
    kept = (found, *found.others)
    assert [each.objective for each in kept] == lowest.tolist()
    assert len({each.text for each in kept}) == 20


def test_labels_go_out_and_come_back_in_any_order(tmp_path):
    found = lsopt.solve(LABELLED, out=tmp_path / "best.json")
    assert found.assignment == {"a": 0, (1, 2): 1, 1: 1, "1": 1}
    assert json.loads((tmp_path / "best.json").read_text())["assignment"] == {
        "'a'": 0,
        "(1, 2)": 1,
        "1": 1,
        "'1'": 1,
    }
    reordered = dict(reversed(LABELLED.items()))
    for form in (found, found.assignment, tmp_path / "best.json"):
        assert lsopt.score(reordered, form).objective == -5
    for wrong, message in (({"a": 1}, "no value for"), (found.assignment | {"b": 0}, "'b', which is no")):
        with pytest.raises(lsopt.InputError, match=message):
            lsopt.score(LABELLED, wrong)


def test_reads_are_independent_and_do_not_depend_on_threads(best):
    one, two = (lsopt.sample(MATRIX, 50, "annealing", sweeps=3, threads=threads) for threads in (1, 2))
    assert len(np.unique(one.bits, axis=0)) > 10
    assert one.bits.shape == two.bits.shape == (50, 40)
    assert (one.bits == two.bits).all()
    assert np.median(energies(lsopt.sample(MATRIX, 20, "annealing").bits)) == best.objective


def test_each_read_has_its_own_start():
    starts = np.random.default_rng(1).integers(0, 2, (30, 40))
    found = lsopt.sample(MATRIX, 30, "annealing", steps=2, starts=starts)
    assert ((found.bits != starts).sum(axis=1) <= 2).all()
    assert (energies(found.bits) <= energies(starts)).all()


@pytest.mark.parametrize("work", [1e6, 2e7])
def test_an_interruption_returns_the_reads_so_far(work):
    answers = iter([False, True])
    found = lsopt.sample(MATRIX, 1000, "annealing", work=work, threads=1, interrupt=lambda: next(answers))
    assert 1 <= len(found.bits) < 100


def test_reads_share_a_time_limit():
    found = lsopt.sample(MATRIX, 200, "annealing", time_limit=0.02)
    assert len(found.bits) == 200
    assert energies(found.bits).mean() < 0
