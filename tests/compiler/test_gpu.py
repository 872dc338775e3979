import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import lsopt
from gpu_cases import compare
from lsopt.engine import gpu
from lsopt.engine.selection import open_device
from support import TINY, agent_for, make, names

pytest.importorskip("numba_cuda")


def cases():
    """Settings that between them use every built-in problem, encoder, network, head and search."""
    installed = lsopt.installed()
    problems = {
        n: p
        for n, p in installed.of(lsopt.Problem).items()
        if p.compiled and installed.packages[p] == "lsopt" and "penalty" not in p.options  # those run as qubo
    }
    plain = {"optimizer": "best-improvement"}
    for name, problem in problems.items():
        if "bits" not in problem.provides:
            yield name, {}
            continue
        if name != "nk":
            yield name, {"optimizer": "lookahead-tabu"}
        special = set(names(lsopt.LocalSearch, problem.provides)) - set(names(lsopt.LocalSearch))
        yield from ((name, {"optimizer": search}) for search in sorted(special))
    yield from (("nk", plain | {"optimizer": search}) for search in names(lsopt.LocalSearch))
    yield "nk", {"optimizer": "tabu:rng=state,aspiration=true"}
    yield "nk", {"encoder": "+".join(names(lsopt.Encoder)), "network": "deepsets:hidden=2,activation=sigmoid"}
    yield from (
        ("nk", {"head": head, "network": net}) for head in names(lsopt.Head) for net in names(lsopt.Network)
    )


CASES = [
    pytest.param(problem, method, id=" ".join([problem, *method.values()])) for problem, method in cases()
]


@pytest.mark.parametrize(("problem", "method"), CASES)
def test_compiles_to_ptx(problem, method):
    found = make(problem)
    for capability in ((8, 0), (9, 0)):
        ptx = gpu.episode_ptx(agent_for(found, **method), found, capability)
        assert f".target sm_{capability[0]}0" in ptx
        assert ".entry" in ptx
        assert "st.global" in ptx


def simulate(*flags):
    command = [sys.executable, str(Path(__file__).parent.parent / "gpu_cases.py"), *flags]
    return subprocess.run(
        command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True
    )


def test_the_driver_matches_the_cpu_under_the_simulator():
    finished = simulate()
    assert finished.stdout == "all agree\n", finished.stderr


def test_a_planted_indexing_fault_is_caught():
    assert "of episodes agree" in simulate("--first", "--fault").stderr


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_says_what_is_missing(cli, monkeypatch):
    assert "needs" in (message := cli("run", "--device", "cuda", code=2).stderr)
    assert "NVIDIA GPU" in message
    assert "extra" not in message
    monkeypatch.setattr(gpu.importlib.util, "find_spec", lambda name: None)
    assert "the cuda extra" in cli("eval", "tabu", "--device", "cuda:1", code=2).stderr
    assert open_device("auto").name == "cpu"


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize(("problem", "method"), CASES)
def test_episodes_on_hardware_match_the_cpu(problem, method):
    # The devices sample from one distribution but by different routes, so only first features compare.
    sampling = method.get("head") == "softmax"
    compare(
        open_device("cuda"),
        problem,
        1 if sampling else 20,
        20,
        agreement=0.005 if sampling else 0.95,
        **method,
    )


@pytest.mark.gpu
@needs_gpu
def test_split_batches_and_large_instances_on_hardware():
    compare(gpu.Gpu("cuda:0", "cuda:0", 1 << 20), "nk", 20, 20, agreement=0.95)
    compare(open_device("cuda"), "nk:n=30000,k=2", 5, 1, optimizer="tabu")


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("optimizer", ["cma-es", "ppo-kl"])
def test_training_on_hardware_repeats_and_carries_to_the_cpu(optimizer, tmp_path):
    settings = TINY | {"optimizer": optimizer, "head": "softmax", "device": "cuda", "test_instances": 200}
    one, other = lsopt.run(out=tmp_path / "r.h5", **settings), lsopt.run(**settings)
    np.testing.assert_array_equal(one.runs[0].weights, other.runs[0].weights)
    on_cpu = lsopt.evaluate(tmp_path / "r.h5", device="cpu").test
    assert abs(on_cpu.mean - one.test.mean) < 4 * np.hypot(on_cpu.stderr, one.test.stderr)
