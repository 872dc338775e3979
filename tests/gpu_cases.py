"""Comparisons of a GPU, real or simulated, with the CPU. As a script, it runs them under the simulator."""

import sys

import numpy as np

import lsopt
from lsopt.engine import evaluator
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.gpu import Gpu
from lsopt.engine.selection import open_device
from support import TINY, agent_for, make, parameters


def compare(gpu, problem, steps=6, starts=3, reference="cpu", agreement=1.0, **method):
    """Episodes must agree in every move, value and feature: all of them, or the share `agreement`."""
    found = make(problem, 4)
    agent = agent_for(found, **method)
    params, episodes = parameters(agent, found, 3, 0.5), Episodes.of(np.array([3, 0, 2, 0, 1]), starts, 1)
    keep = Keep("bits" in found.problems[0].provides, True, 2)
    theirs, ours = (
        evaluator.Evaluator(agent, found, device).run(params, episodes, Budget(steps), keep)
        for device in (open_device(reference), gpu)
    )
    kept = {name: gpu.get(array) for name, array in ours.kept.items()}
    same = (kept["moves"] == theirs.kept["moves"]).all(axis=1)
    assert same.mean() >= agreement, f"{problem} {method}: {same.mean():.0%} of episodes agree"
    for name, array in kept.items():
        np.testing.assert_allclose(array[same], theirs.kept[name][same], atol=1e-4, rtol=1e-5, err_msg=name)
    np.testing.assert_array_equal(ours.scores.T.ravel()[same], theirs.scores.T.ravel()[same])
    np.testing.assert_array_equal(ours.evaluations.T.ravel()[same], theirs.evaluations.T.ravel()[same])


def simulated():
    # Room for 45 jobs at once, which takes two blocks; then for so few that the batch is split.
    roomy, cramped = (Gpu("cuda:simulated", "cpu", memory) for memory in (1 << 30, 20_000))
    compare(roomy, "nk:n=9", optimizer="tabu")
    if "--first" in sys.argv:
        return
    compare(cramped, "nk:n=9+nk:n=11", steps=3, starts=1)
    compare(cramped, "cartpole", starts=1, network="mlp:hidden=19x7")
    compare(
        cramped,
        "maxcut:n=6,degree=3+maxsat:n=5",
        3,
        1,
        "debug",
        encoder="ranked+lookahead",
        head="softmax",
        network="deepsets:hidden=2",
    )
    evaluator._CALL_WORK, whole = 1, evaluator._CALL_WORK
    compare(cramped, "nk:n=9", starts=1, optimizer="tabu")
    evaluator._CALL_WORK = whole
    settings = TINY | {"steps": 3, "generations": 2, "optimizer": "ppo-kl", "network": "deepsets:hidden=2"}
    ours, theirs = (lsopt.run("nk:n=6,k=1", device=device, **settings) for device in (cramped, "debug"))
    np.testing.assert_allclose(ours.runs[0].weights, theirs.runs[0].weights, atol=1e-6)
    np.testing.assert_array_equal(ours.scores, theirs.scores)
    print("all agree")


if __name__ == "__main__":
    from lsopt.compiler import cuda

    assert cuda.SIMULATED
    if "--fault" in sys.argv:
        cuda.ONE_JOB_PER_THREAD = cuda.ONE_JOB_PER_THREAD.replace("cuda.grid(1)", "cuda.threadIdx.x")
    simulated()
