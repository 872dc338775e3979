"""The tests that need an NVIDIA GPU. `make gpu` runs them."""

import numpy as np
import pytest
import torch

import lsopt
from gpu_cases import CASES, NK, compare
from lsopt.engine.selection import open_device
from support import TINY

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
]


@pytest.mark.parametrize(("problem", "method"), CASES)
def test_episodes_match_the_cpu(problem, method):
    compare(open_device("cuda"), problem, 20, 40, **method)


def test_split_batches_and_large_instances(monkeypatch):
    compare(open_device("cuda"), "nk:n=30000,k=2", 5, optimizer="tabu")
    monkeypatch.setattr("lsopt.engine.gpu.MAX_SLOTS", 37)
    compare(open_device("cuda"), NK, 20, 40)


def test_solve_cuts_an_odd_ring():
    ring = [(i, (i + 1) % 801) for i in range(801)]
    assert lsopt.solve(ring, "annealing", time_limit=5, target=800, device="cuda").objective == 800


@pytest.mark.parametrize("optimizer", ["cma-es", "ppo-kl"])
def test_training_repeats_and_carries_to_the_cpu(optimizer, tmp_path):
    settings = TINY | {"optimizer": optimizer, "head": "softmax", "device": "cuda", "test_instances": 200}
    one, other = lsopt.run(out=tmp_path / "r.h5", **settings), lsopt.run(**settings)
    np.testing.assert_array_equal(one.runs[0].weights, other.runs[0].weights)
    on_cpu = lsopt.evaluate(tmp_path / "r.h5", device="cpu").test
    assert abs(on_cpu.mean - one.test.mean) < 4 * np.hypot(on_cpu.stderr, one.test.stderr)
