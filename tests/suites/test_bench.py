"""`lsopt bench` on one machine."""

import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import lsopt
from lsopt.files import claim

SMALL = {"train_instances": 4, "validation_instances": 2, "test_instances": 3, "restarts": 2, "batch": 4}
COMMON = "".join(f"{key} = {value}\n" for key, value in SMALL.items()) + "baseline = false\n"
LEARNED = "[[methods]]\nname = 'learned'\ngenerations = 3\n"
FIXED = "[[methods]]\nname = 'fixed'\nmethod = 'tabu:tenure=2'\nsteps = '4N'\n"


@pytest.fixture
def bench(tmp_path):
    def run(text, **options):
        (tmp_path / "suite.toml").write_text(COMMON + text)
        return lsopt.bench(tmp_path / "suite.toml", tmp_path / "out", threads=1, **options).outcomes

    return run


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_cells_are_what_run_and_evaluate_give(bench):
    _, learned, fixed = bench("seeds = 2\n" + LEARNED + FIXED)
    trained = lsopt.run(generations=3, seed=1, baseline=False, **SMALL)
    tested = lsopt.evaluate("tabu:tenure=2", steps="4N", test_instances=3, restarts=2)
    assert np.array_equal(lsopt.load(learned.path).runs[0].weights, trained.runs[0].weights)
    assert np.array_equal(lsopt.load(fixed.path).scores, tested.scores)


def test_a_cell_that_is_interrupted_in_its_test_is_stored_whole(bench, tmp_path):
    def interrupt(report):
        if report.stage.endswith("Testing"):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(lsopt.Interrupted):
        bench(LEARNED + "published = 0.75\n", progress=interrupt)
    (path,) = (tmp_path / "out").rglob("*.h5")
    assert lsopt.load(path).settings.published == 0.75


def test_a_rerun_does_only_what_is_missing(bench):
    (first,) = bench(LEARNED + FIXED, only="LEARN*seed 0")
    written = first.path.stat().st_ino
    assert statuses(bench("seeds = 2\n" + LEARNED + FIXED)) == ["kept", "done", "done"]
    assert first.path.stat().st_ino == written
    with pytest.raises(lsopt.InputError, match="No cell matches 'nothing'"):
        bench(LEARNED, only="nothing")


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (LEARNED, LEARNED.replace("3", "4"), "generations=3, not generations=4"),
        (LEARNED + "steps = 9", LEARNED, "steps=9, not the default"),
        (FIXED, FIXED.replace("=2", "=5"), "tabu:tenure=2, not tabu:tenure=5"),
    ],
)
def test_a_changed_cell_is_noticed_and_redone_only_by_force(bench, before, after, message):
    content = bench(before)[0].path.read_bytes()
    (outcome,) = bench(after)
    assert outcome.status == "changed" and message in outcome.message
    assert outcome.path.read_bytes() == content
    assert statuses(bench(after, force=True) + bench(after, force=True)) == ["done", "kept"]


def test_another_spelling_or_published_value_needs_no_new_run(bench):
    bench(FIXED + "record = 1\nremark = 'old'")
    respelt = FIXED.replace("tenure=2", "rng=fresh, tenure=2").replace("4N", "4n")
    (outcome,) = bench(respelt + "record = 1\npublished = 0.5")
    stored = lsopt.load(outcome.path)
    assert outcome.status == "kept" and stored.settings["published"] == 0.5
    assert "remark" not in stored.settings and stored.runs[0].test.trajectories


def test_a_changed_instance_file_is_noticed(bench, tmp_path):
    paths = lsopt.generate(out=tmp_path / "data", count=3)
    suite = "test = 'data'\n" + FIXED
    assert statuses(bench(suite) + bench(suite)) == ["done", "kept"]
    shutil.copy(paths[0], paths[1])
    assert statuses(bench(suite)) == ["changed"]


def test_a_damaged_file_is_kept_until_forced(bench):
    path = bench(LEARNED)[0].path
    path.write_bytes(b"half")
    (outcome,) = bench(LEARNED)
    assert "damaged" in outcome.message and path.read_bytes() == b"half"
    assert statuses(bench(LEARNED, force=True)) == ["done"]


def test_other_instances_than_the_pinned_ones_fail_before_training(bench):
    (outcome,) = bench("fingerprint = '0123'\n" + LEARNED)
    assert outcome.status == "failed" and "the suite pins 0123" in outcome.message
    assert not outcome.path.exists()


def test_a_cell_that_another_process_holds_is_skipped(bench, tmp_path):
    with claim(tmp_path / "out" / "default_learned_seed0.h5", False):
        assert statuses(bench(LEARNED + FIXED)) == ["held", "done"]
    assert statuses(bench(LEARNED + FIXED)) == ["done", "kept"]


KILLED_AT_GENERATION_3 = """
import os, signal, sys, lsopt.learning.experiment
lsopt.learning.experiment.CHECKPOINT_SECONDS = 0
def watch(progress):
    if progress.done == 3:
        os.kill(os.getpid(), signal.SIGKILL)
lsopt.bench(sys.argv[1], sys.argv[2], threads=1, progress=watch)
"""


def test_a_killed_cell_goes_on_from_its_checkpoint_to_the_same_result(bench, tmp_path):
    suite = LEARNED.replace("3", "6")
    path = bench(suite)[0].path
    unbroken = lsopt.load(path)
    path.unlink()
    command = [sys.executable, "-c", KILLED_AT_GENERATION_3, tmp_path / "suite.toml", tmp_path / "out"]
    assert subprocess.run(command).returncode == -9
    reached = lsopt.load(path).runs[0].generation
    assert statuses(bench(LEARNED)) == ["changed"]
    seen = []
    assert statuses(bench(suite, progress=seen.append)) == ["done"]
    assert [report.done for report in seen if report.total] == list(range(reached + 1, 7)) and reached
    assert np.array_equal(lsopt.load(path).runs[0].weights, unbroken.runs[0].weights)


def test_a_failed_cell_is_reported_and_stops_no_other(cli, tmp_path):
    (tmp_path / "s.toml").write_text(COMMON + "[[methods]]\nencoder = 'rwa'\n" + FIXED)
    output = " ".join(cli("bench", "s.toml", "--out", "my out", code=1).stdout.split())
    assert "Failed: default / rwa / seed 0: Unknown encoder 'rwa'" in output
    assert "1 failed, 1 done" in output and "lsopt leaderboard 'my out'" in output
    (cell,) = cli("bench", "s.toml", "--out", "my out", "--only", "fixed", "--json")["cells"]
    assert cell["status"] == "kept" and cell["mean"] == lsopt.load(cell["path"]).test.mean
    assert "Did you mean 'quick'" in cli("bench", "quik", "--out", "o", code=2).stderr
    assert "is a file" in cli("bench", "quick", "--out", "s.toml", code=2).stderr
