"""`lsopt bench --scheduler`, with a real scheduler and two worker processes on loopback."""

import subprocess
import sys
import tempfile

import numpy as np
import pytest

import lsopt
from lsopt.suites import cluster

distributed = pytest.importorskip("distributed")

SUITE = """
train = "data"
test = "data"
validation = "data"
baseline = false
batch = 8

[[methods]]
name = "learned"
generations = 150
seeds = 3

[[methods]]
method = "policy.h5"

[[methods]]
name = "impossible"
steps = 0
"""


@pytest.fixture
def running(tmp_path):
    """A client, and the workers' processes by name. They start in a folder without the suite's files."""
    (tmp_path / "elsewhere").mkdir()
    options = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0}
    with (
        distributed.LocalCluster(n_workers=0, dashboard_address="127.0.0.1:0", **options) as scheduler,
        distributed.Client(scheduler, set_as_default=False) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard", "--no-nanny"]
        workers = {
            name: subprocess.Popen([*command, "--nthreads=1", f"--name={name}"], cwd=tmp_path / "elsewhere")
            for name in "ab"
        }
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_local_scores_though_a_worker_is_killed(running, tmp_path, monkeypatch):
    client, workers = running
    monkeypatch.chdir(tmp_path)
    lsopt.generate(out="data", count=3)
    lsopt.run(train="data", generations=2, batch=4, baseline=False, out="policy.h5")
    (tmp_path / "suite.toml").write_text(SUITE)
    local = lsopt.bench("suite.toml", "local", threads=1).outcomes

    def kill_a_busy_worker(progress):
        if all(worker.poll() is None for worker in workers.values()):
            tasks = client.run(lambda dask_worker: (dask_worker.name, dask_worker.state.executing_count))
            for name in [name for name, executing in tasks.values() if executing][:1]:
                workers[name].kill()
                workers[name].wait()

    options = {"scheduler": client.scheduler.address, "device": "cpu", "threads": 1}
    remote = lsopt.bench("suite.toml", "remote", progress=kill_a_busy_worker, **options).outcomes
    assert [worker.poll() for worker in workers.values()].count(-9) == 1
    assert [outcome.status for outcome in remote] == ["done"] * 4 + ["failed"]
    assert remote[-1].message == local[-1].message
    for here, there in zip(local[:4], remote, strict=False):
        here, there = lsopt.load(here.path), lsopt.load(there.path)
        assert np.array_equal(here.scores, there.scores) and here.settings == there.settings
        assert np.array_equal(here.runs[0].weights, there.runs[0].weights)
    assert len(lsopt.bench("suite.toml", "remote").having("kept")) == 4


def test_a_bad_address_is_one_message(cli):
    assert (
        "Cannot reach a Dask scheduler"
        in cli("bench", "quick", "--out=o", "--scheduler=no://", code=2).stderr
    )


def test_each_gpu_goes_to_one_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with cluster.free_gpu(["x", "y"]) as first, cluster.free_gpu(["x", "y"]) as second:
        assert (first, second) == (0, 1)
        with cluster.free_gpu(["y"]) as none_left, cluster.free_gpu(["z"]) as in_another_job:
            assert (none_left, in_another_job) == (None, 0)
    with cluster.free_gpu(["y"]) as released:
        assert released == 0
