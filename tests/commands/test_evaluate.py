"""What an evaluation reports, and what it makes of a problem that is named beside files."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest

import lsopt
from lsopt.data import instances
from lsopt_plugins.problems.qubo import QUBO

# Hard: the four variables are equal. With one step, only some starts get there.
EQUAL = "h 1 -2 0\nh -1 2 0\nh 2 -3 0\nh -2 3 0\nh 3 -4 0\nh -3 4 0\n5 1 0\n2 -4 0\n"
PLAIN = {"device": "debug", "steps": 1, "restarts": 2}


def test_the_feasible_share_is_stored_and_shown(cli):
    Path("files").mkdir()
    for copy in range(16):
        Path("files", f"{copy}.wcnf").write_text(EQUAL)
    flags = ["--test=files", "--restarts=1", "--steps=1", "--device=debug", "--out=r.h5"]
    printed = cli("eval", "best-improvement", *flags, "--json")["test"]
    test = lsopt.load("r.h5").runs[0].test
    feasible = np.ptp(test.solutions, axis=1) == 0
    assert 0 < printed["feasible"] == feasible.mean() < 1
    np.testing.assert_array_equal(test.feasible[:, 0], feasible)
    assert printed["feasible_mean"] == pytest.approx(np.where(test.solutions[feasible, 0], -2, -5).mean())
    shown = cli("show", "r.h5").stdout
    assert f"{int(1000 * feasible.mean()) / 10:g}%" in shown and "Some episodes ended infeasible" in shown


def test_evaluating_again_repeats_the_starts_and_the_budget(cli):
    flags = ["--test-instances=3", "--seed=5", "--work=2e3", "--out=r.h5", "--json"]
    first = cli("eval", "tabu:tenure=2", *flags)
    again, other = cli("eval", "r.h5", "--json"), cli("eval", "r.h5", "--seed=0", "--json")
    assert (again["settings"]["test_seed"], again["settings"]["work"]) == (5, 2000)
    assert first["test"]["mean"] == again["test"]["mean"] != other["test"]["mean"]
    assert lsopt.load("r.h5").versions["processor"]


def test_a_test_past_the_limit_is_refused_before_it_is_generated(monkeypatch):
    drawn, stream = [], instances.stream
    monkeypatch.setattr(instances, "stream", lambda *place: drawn.append(place) or stream(*place))
    for command in (lsopt.run, lambda **sizes: lsopt.evaluate("tabu", **sizes)):
        with pytest.raises(lsopt.InputError, match="11,000,000 episodes is too large"):
            command(test_instances=1_000_000, restarts=11)
    assert len(drawn) == 2


class Shifted(QUBO):
    name = "shifted"
    by: int = lsopt.option(0, "A constant to add.")

    def build(self, model, sense=None):
        return super().build(dataclasses.replace(model, offset=self.by), sense)


@pytest.fixture
def file(tmp_path):
    return lsopt.generate("qubo:n=6,density=1", out=tmp_path / "files", count=1)[0]


def test_a_problem_gives_its_options_to_files(file):
    plain = lsopt.evaluate("best-improvement", test=file, **PLAIN)
    shifted = lsopt.evaluate(plain, Shifted(by=100), test=file, **PLAIN)
    np.testing.assert_array_equal(abs(shifted.scores - plain.scores), 100)
    np.testing.assert_array_equal(lsopt.evaluate(shifted, device="debug").scores, shifted.scores)
    assert lsopt.score(file, "000000", problem=Shifted(by=100)).objective == 100


@pytest.mark.parametrize(
    ("problem", "message"),
    [("qubo:n=9", "Option n of qubo shapes generated"), ("nk", "holds instances of qubo")],
)
def test_a_problem_that_would_be_ignored_is_refused(file, problem, message):
    for command in (
        lambda: lsopt.evaluate("general", problem, test=file),
        lambda: lsopt.run(problem, train=file, validation=file, test=file),
        lambda: lsopt.solve(file, problem=problem),
    ):
        with pytest.raises(lsopt.InputError, match=message):
            command()


def test_instances_that_differ_by_a_constant_are_not_compared(file):
    results = [
        lsopt.evaluate("best-improvement", Shifted(by=by), test=file, name=f"m{i}", **PLAIN)
        for i, by in enumerate([0, 100, 100, 101])
    ]
    assert sorted(len(table.rows) for table in lsopt.leaderboard(results).tables) == [1, 1, 2]


def test_a_checkpoint_whose_fingerprints_lack_the_constant_resumes(file, tmp_path):
    settings = PLAIN | {"optimizer": "best-improvement", "baseline": False, "out": tmp_path / "r.h5"}
    settings |= {"train": file, "validation": file, "test": file}
    result = lsopt.run(Shifted(by=1), **settings)
    result.fingerprints = {split: prints.astype("S16") for split, prints in result.fingerprints.items()}
    lsopt.save(result, tmp_path / "r.h5")
    assert lsopt.run(Shifted(by=1), **settings, resume=True, generations=5).runs[0].generation == 5


def test_old_and_new_results_share_a_table(tmp_path):
    old = shutil.copy(Path(__file__).parent.parent / "data" / "interrupted-cma-es.h5", tmp_path)
    old = dataclasses.replace(lsopt.load(old), status="complete")
    new = lsopt.evaluate("tabu:tenure=2", "nk:n=12,k=2", test_instances=3, restarts=2)
    (table,) = lsopt.leaderboard([old, new]).tables
    assert {old.name, new.name} <= {row.name for row in table.rows}
