"""Going on from result files: old checkpoints, more generations, and starting from a policy."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import lsopt
from support import TINY

DATA = Path(__file__).parent.parent / "data"
UNBROKEN = json.loads((DATA / "unbroken-runs.json").read_text())


def interrupted(at, **settings):
    def stop(progress):
        if progress.done == at:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(lsopt.Interrupted) as interruption:
        lsopt.run(**TINY | settings, progress=stop)
    return interruption.value.result


@pytest.mark.parametrize("name", UNBROKEN)
def test_a_checkpoint_of_the_first_release_resumes_to_its_unbroken_run(name, tmp_path):
    path = shutil.copy(DATA / f"interrupted-{name}.h5", tmp_path)
    before = lsopt.load(path)
    assert (before.status, before.runs[0].generation) == ("interrupted", 3)
    result = lsopt.run(out=path, resume=True, threads=1)
    assert (result.status, result.runs[0].generation) == ("complete", 6)
    np.testing.assert_array_equal(result.runs[0].training["return"][:3], before.runs[0].training["return"])
    np.testing.assert_array_equal(result.baseline.test.scores, before.baseline.test.scores)
    # The last bias changes no choice, so its gradient is rounding alone, which Adam magnifies.
    np.testing.assert_allclose(result.runs[0].weights[:-1], UNBROKEN[name]["weights"][:-1], atol=1e-3)
    assert result.test.mean == pytest.approx(UNBROKEN[name]["mean"], abs=0.01)


def test_a_spec_that_lacks_a_newer_option_resumes(tmp_path):
    result = interrupted(1, out=tmp_path / "r.h5")
    result.settings |= {"problem": "nk:n=32,k=8", "optimizer": "cma-es"}
    lsopt.save(result, tmp_path / "r.h5")
    assert lsopt.run(out=tmp_path / "r.h5", resume=True).status == "complete"


@pytest.mark.parametrize(
    ("first", "then", "kept"), [(False, None, False), (True, False, True), (False, True, True)]
)
def test_resuming_keeps_or_adds_the_baseline_as_asked(first, then, kept, cli):
    interrupted(1, out="r.h5", baseline=first)
    result = lsopt.run(out="r.h5", resume=True, baseline=then)
    assert bool(result.baseline) == ("baseline" in result.settings) == kept
    assert ("tuned tabu" in cli("show", "r.h5").stdout) == kept


def test_evaluating_an_interrupted_run_does_not_finish_it(cli):
    interrupted(1, out="r.h5")
    assert cli("eval", "r.h5", "--out", "e.h5", "--json")["status"] == "interrupted"
    shown = cli("show", "e.h5").stdout
    assert "Unfinished: 1 of 3" in shown and "--resume" not in shown
    assert "is unfinished" in cli("leaderboard", "e.h5", code=2).stderr
    assert "holds an evaluation" in cli("run", "--resume", "--out", "e.h5", code=2).stderr


def test_more_generations_go_on_as_a_longer_run_would(tmp_path):
    path = tmp_path / "r.h5"
    lsopt.run(out=path, runs=2, **TINY)
    extended = lsopt.run(out=path, resume=True, generations=7)
    longer = lsopt.run(runs=2, **TINY | {"generations": 7})
    assert lsopt.load(path).settings == longer.settings
    np.testing.assert_array_equal(extended.scores, longer.scores)
    np.testing.assert_equal(extended.runs[1].training, longer.runs[1].training)
    with pytest.raises(lsopt.InputError, match="run with generations 7, not 5"):
        lsopt.run(out=path, resume=True, generations=5)


def test_a_finished_run_without_its_state_goes_on_from_its_weights(tmp_path):
    result = lsopt.run(**TINY | {"generations": 20})
    result.runs[0].resume = {}  # as the first release left it
    lsopt.save(result, tmp_path / "r.h5")
    run = lsopt.run(out=tmp_path / "r.h5", resume=True, generations=21).runs[0]
    assert run.generation == len(run.training["return"]) == 21
    assert run.validation["score"][20] == max(result.runs[0].validation["score"])


def test_three_generations_from_a_shipped_policy_keep_its_score():
    sizes = {"test_instances": 40, "restarts": 4}
    result = lsopt.run(init="nk-best", **TINY | sizes | {"optimizer": "simple-es"})
    shipped = lsopt.evaluate("nk-best", "nk", **sizes)
    assert result.settings.method.encoder == shipped.settings.method.encoder
    assert result.test.mean > shipped.test.mean - 0.003
    assert result.overlap == 0


def test_a_run_from_a_policy_resumes_without_that_file(tmp_path):
    first = lsopt.run(out=tmp_path / "first.h5", **TINY)
    settings = {"init": tmp_path / "first.h5", "runs": 2, "seed": 1}
    unbroken = lsopt.run(**TINY | settings)
    assert unbroken.runs[0].validation["generation"][0] == 0
    assert unbroken.runs[0].validation["score"][0] == max(first.runs[0].validation["score"])
    interrupted(2, out=tmp_path / "r.h5", **settings)
    (tmp_path / "first.h5").unlink()
    resumed = lsopt.run(out=tmp_path / "r.h5", resume=True)
    np.testing.assert_array_equal(resumed.scores, unbroken.scores)
    assert resumed.settings == unbroken.settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"init": "nk-best", "encoder": "raw"}, "brings its own encoder"),
        ({"init": "nk-best", "optimizer": "tabu"}, "cannot train nk-best further"),
        ({"init": "nk-best", "problem": "cartpole"}, "no meaning on problem cartpole"),
        ({"init": "tabu", "search": "annealing"}, "brings its own search"),
        ({"search": "tabu", "optimizer": "reinforce"}, "cannot tune the parameters of a search"),
        ({"search": "tabu:tenure=3"}, "no parameter left to tune"),
        ({"optimizer": "reinforce", "time_limit": 0.01}, "needs --steps or --evaluations"),
    ],
)
def test_what_cannot_be_trained_is_refused(settings, message):
    with pytest.raises(lsopt.InputError, match=message):
        lsopt.run(**TINY | settings)
