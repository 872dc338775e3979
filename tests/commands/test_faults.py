"""Real processes that are signalled, killed, starved of disk or made to collide."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import lsopt
from lsopt import files
from support import TINY, TINY_FLAGS

LONG = TINY | {"generations": 150}


def start(*arguments, **more):
    code = "import lsopt.learning.experiment as e; e.CHECKPOINT_SECONDS = 0"
    code += "; from lsopt_cli.main import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **pipes, **more)


def start_long_run(path, *more):
    process = start("run", *TINY_FLAGS, "--no-baseline", "--generations=150", "--out", path, "--json", *more)
    process.stderr.readline()  # the first report of progress
    while not path.exists() and process.poll() is None:
        time.sleep(0.002)
    return process


@pytest.fixture(scope="module")
def unbroken():
    return lsopt.run(**LONG)


def assert_resumes_to(unbroken, path):
    resumed = lsopt.run(out=path, resume=True, baseline=False)
    np.testing.assert_array_equal(resumed.runs[0].weights, unbroken.runs[0].weights)
    np.testing.assert_array_equal(resumed.runs[0].validation["score"], unbroken.runs[0].validation["score"])
    np.testing.assert_array_equal(resumed.scores, unbroken.scores)
    assert [item.name for item in path.parent.iterdir()] == [path.name]


def test_kill_9_at_random_moments_loses_nothing(unbroken, tmp_path):
    path = tmp_path / "r.h5"
    for delay in np.random.default_rng(0).uniform(0, 0.15, 3):
        process = start_long_run(path, "--resume")
        time.sleep(delay)
        process.kill()
        process.communicate()
        assert lsopt.load(path).status == "running"
    assert_resumes_to(unbroken, path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_and_tests_the_best_policy(number, unbroken, tmp_path):
    process = start_long_run(tmp_path / "r.h5")
    process.send_signal(number)
    printed = json.loads(process.communicate()[0])
    assert (process.returncode, printed["status"]) == (128 + number, "interrupted")
    assert lsopt.evaluate(tmp_path / "r.h5").test.mean == printed["test"]["mean"]
    assert_resumes_to(unbroken, tmp_path / "r.h5")


def test_a_full_disk_leaves_the_last_good_file(unbroken, tmp_path):
    path = tmp_path / "r.h5"
    path.write_text("earlier")

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    process = start("run", *TINY_FLAGS, "--out", path, "--force", preexec_fn=limit)
    assert f"Cannot write {path}: File too large" in process.communicate()[1]
    assert (process.returncode, path.read_text(), os.listdir(tmp_path)) == (1, "earlier", ["r.h5"])  # noqa: PTH208


def test_a_second_run_on_one_path_is_refused(tmp_path):
    with files.claim(tmp_path / "r.h5", overwrite=False):
        process = start("run", *TINY_FLAGS, "--out", tmp_path / "r.h5", "--force")
        assert "Another lsopt process is writing" in process.communicate()[1]
    assert process.returncode == 2


def test_racing_on_a_cold_kernel_cache_and_reading_a_damaged_one(tmp_path):
    def evaluate():
        environment = os.environ | {"LSOPT_CACHE": str(tmp_path)}
        return start("eval", "best-improvement", "--test-instances=3", "--json", env=environment)

    def mean(process):
        return json.loads(process.communicate()[0])["test"]["mean"]

    expected = lsopt.evaluate("best-improvement", test_instances=3).test.mean
    assert [mean(process) for process in (evaluate(), evaluate())] == [expected] * 2
    (kernel,) = tmp_path.glob("*.o")
    written = kernel.stat().st_mtime_ns
    assert (mean(evaluate()), kernel.stat().st_mtime_ns) == (expected, written)
    intact = kernel.read_bytes()
    kernel.write_bytes(intact[:1000] + bytes(4096) + intact[5096:])
    assert (mean(evaluate()), kernel.read_bytes()) == (expected, intact)
