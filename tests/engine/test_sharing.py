"""Runs that train side by side, as on a GPU, against the same runs one after another."""

import os
import signal

import numpy as np
import pytest

import lsopt
from lsopt.engine.devices import Device
from lsopt.engine.sharing import take_turns
from support import TINY


class Sharing(Device):
    shares_launches = True


def require_same(ours, theirs):
    np.testing.assert_array_equal(ours.scores, theirs.scores)
    for one, other in zip(ours.runs, theirs.runs, strict=True):
        np.testing.assert_array_equal(one.weights, other.weights)
        assert (one.seed, one.cost.moves) == (other.seed, other.cost.moves)


@pytest.mark.parametrize("method", [{"optimizer": "cma-es"}, {"optimizer": "ppo-kl", "head": "softmax"}])
def test_sharing_changes_no_result(method):
    settings = TINY | method | {"problem": "nk:n=12+nk:n=20", "runs": 3, "batch": 2}
    require_same(lsopt.run(device=Sharing(), **settings), lsopt.run(threads=1, **settings))


def test_runs_that_were_stopped_side_by_side_resume_one_by_one(tmp_path):
    def interrupt(progress):
        if progress.stage == "Runs 1 to 3 of 3":
            os.kill(os.getpid(), signal.SIGINT)

    settings = TINY | {"problem": "nk:n=12", "runs": 3, "optimizer": "cma-es"}
    with pytest.raises(lsopt.Interrupted):
        lsopt.run(device=Sharing(), out=tmp_path / "r.h5", progress=interrupt, **settings)
    assert [run.generation for run in lsopt.load(tmp_path / "r.h5").runs] == [1, 1, 1]
    require_same(lsopt.run(out=tmp_path / "r.h5", resume=True, **settings), lsopt.run(**settings))


def test_a_failing_task_lets_the_others_end():
    ended = []
    with pytest.raises(ZeroDivisionError):
        take_turns([lambda: 1 / 0, lambda: ended.append(True)])
    assert ended == [True]
