import numpy as np
import pytest

import lsopt
from lsopt.data.instances import generated
from lsopt.learning import experiment
from support import TINY, TINY_FLAGS, names

TRAINERS, SWEEPING = names(lsopt.Trainer), names(lsopt.SweepingHead)


@pytest.mark.parametrize("optimizer", names(lsopt.Optimizer))
@pytest.mark.parametrize("head", [head for head in names(lsopt.Head) if head not in SWEEPING])
@pytest.mark.parametrize("encoder", names(lsopt.Encoder))
def test_every_combination_runs(encoder, head, optimizer):
    result = lsopt.run("nk:n=12", encoder=encoder, head=head, optimizer=optimizer, **TINY)
    assert result.scores.shape == (1, 3, 2)
    assert 0.5 < result.test.mean < 0.9
    assert ("encoder" in result.settings) == ("head" in result.settings) == (optimizer in TRAINERS)
    assert optimizer not in TRAINERS or len(set(result.runs[0].training["return"])) == 3


@pytest.mark.parametrize("head", SWEEPING)
@pytest.mark.parametrize(
    "part",
    [{"encoder": name} for name in names(lsopt.Encoder)] + [{"optimizer": name} for name in TRAINERS],
    ids=str,
)
def test_every_local_combination_runs_or_says_why(head, part):
    ((kind, name),) = part.items()
    plugin = lsopt.create(lsopt.Encoder if kind == "encoder" else lsopt.Trainer, name)
    settings = TINY | {"generations": 1, "batch": 1, "steps": 2, "device": "debug"}
    if (plugin.local and not plugin.looks_ahead) if kind == "encoder" else not plugin.follows_gradients:
        result = lsopt.run("nk:n=5,k=1", head=head, **part, **settings)
        assert result.scores.shape == (1, 3, 2) and result.settings["head"].startswith(head)
    else:
        with pytest.raises(lsopt.InputError, match=f"{name} .* the head {head} flips many bits"):
            lsopt.run("nk:n=5,k=1", head=head, **part, **settings)


@pytest.mark.parametrize("optimizer", [*TRAINERS, "ppo-kl:preset=paper", "tabu"])
def test_one_seed_gives_one_result_at_any_thread_count(optimizer):
    settings = TINY | {"batch": 120, "head": "softmax", "optimizer": optimizer}
    one, two = (lsopt.run(threads=threads, **settings) for threads in (1, 2))
    np.testing.assert_array_equal(one.runs[0].weights, two.runs[0].weights)
    np.testing.assert_array_equal(one.scores, two.scores)
    other = lsopt.run(seed=1, **settings)
    assert other.runs[0].training["return"] != one.runs[0].training["return"]
    assert other.fingerprints["train"].tolist() == one.fingerprints["train"].tolist()


@pytest.mark.parametrize("optimizer", ["cma-es", "heuristic-es", "reinforce", "ppo-kl", "ppo-clip"])
def test_short_training_beats_best_improvement(optimizer):
    sizes = {"train_instances": 100, "validation_instances": 20, "test_instances": 50, "baseline": False}
    result = lsopt.run(head="softmax", optimizer=optimizer, generations=50, batch=24, **sizes)
    assert result.test.mean > 0.72


def test_no_global_generator_is_touched():
    import torch

    before = np.random.get_state()[1:3], torch.get_rng_state(), torch.get_num_threads()
    for optimizer in ("cma-es", "ppo-kl"):
        lsopt.run(optimizer=optimizer, **TINY)
    np.testing.assert_equal(before[0], np.random.get_state()[1:3])
    assert torch.equal(before[1], torch.get_rng_state())
    assert before[2] == torch.get_num_threads()


def test_runs_are_independent_seeds_and_report_their_spread():
    together = lsopt.run(runs=3, seed=5, **TINY)
    np.testing.assert_array_equal(together.scores[2], lsopt.run(seed=7, **TINY).scores[0])
    assert together.spread == pytest.approx(together.scores.mean(axis=(1, 2)).std(ddof=1))
    assert together.train.moves == 3 * 3 * 19 * 8 * 64


def test_the_reported_policy_is_the_one_that_validated_best():
    class Wanders(lsopt.Trainer):
        name = "wanders"

        def step(self, task, memory):
            memory["policy"] = task.initial() * (task.generation < 11)  # the last is a random walk
            proposals.append(memory["policy"])

    proposals = []
    run = lsopt.run(optimizer=Wanders, **TINY | {"generations": 12}).runs[0]
    best = np.argmax(run.validation["score"])
    assert best != 11
    np.testing.assert_array_equal(run.weights, proposals[best])


def test_a_policy_runs_at_another_size_and_repeats_its_test(tmp_path):
    trained = lsopt.run(out=tmp_path / "r.h5", **TINY | {"generations": 30, "batch": 20, "baseline": True})
    np.testing.assert_array_equal(lsopt.evaluate(tmp_path / "r.h5").scores, trained.scores)
    assert not np.array_equal(lsopt.evaluate(trained, seed=1).scores, trained.scores)
    assert lsopt.evaluate(str(tmp_path / "r.h5"), "nk:n=128", test_instances=5).test.mean > 0.72
    tenure = int(trained.baseline.weights[0])
    alone = lsopt.evaluate(f"tabu:tenure={tenure}", test_instances=3, restarts=2)
    np.testing.assert_array_equal(alone.scores[0], trained.baseline.test.scores)


def test_recorded_trajectories_replay_to_their_values():
    result = lsopt.run("nk:n=12+nk:n=20", record=2, **TINY)
    kept = result.runs[0].test.trajectories
    problem = result.problems[0]
    instance = generated([problem], "test", 1)[0]
    bits = kept["starts"][0, :12].copy()
    for value, move in zip(kept["values"][0], kept["moves"][0, :24], strict=False):
        assert problem.objective(instance, bits[None])[0] == pytest.approx(value)
        bits[move] ^= 1
    assert (kept["moves"][0, 24:] == -1).all()
    np.testing.assert_allclose(kept["scores"][:, -1], result.scores[0, :2, 0])
    assert kept["features"].shape == (24, 2, 12)


def test_training_files_are_split_without_overlap(tmp_path):
    lsopt.generate("nk:n=10", out=tmp_path / "é x" / "a", count=12)
    lsopt.generate("nk:n=14", out=tmp_path / "é x" / "b", count=8)
    result = lsopt.run(train=tmp_path / "é x", generations=2, batch=4, out=tmp_path / "r.h5")
    assert [len(prints) for prints in result.fingerprints.values()] == [16, 2, 2]
    assert result.overlap == 0
    np.testing.assert_array_equal(lsopt.evaluate(tmp_path / "r.h5").scores, result.scores)
    assert lsopt.run(train=tmp_path / "é x", test=tmp_path / "é x" / "b", generations=1, batch=4).overlap == 8


class Crash(Exception):
    pass


@pytest.mark.parametrize(
    "optimizer", [*TRAINERS, "ppo-kl:preset=paper", "cma-es:covariance=diagonal", "tabu"]
)
@pytest.mark.parametrize("crash_at", [3, 9])
def test_resuming_after_a_crash_equals_an_unbroken_run(optimizer, crash_at, tmp_path, monkeypatch):
    settings = TINY | {"optimizer": optimizer, "generations": 6, "runs": 2, "head": "softmax"}
    monkeypatch.setattr(experiment.Experiment, "_checkpoint_due", lambda self: True)
    reports = iter(range(1, 100))

    def crash(progress):
        if progress.total and next(reports) == crash_at:
            raise Crash

    with pytest.raises(Crash):
        lsopt.run(out=tmp_path / "r.h5", progress=crash, **settings)
    assert lsopt.load(tmp_path / "r.h5").status == "running"
    resumed, unbroken = lsopt.run(out=tmp_path / "r.h5", resume=True, baseline=False), lsopt.run(**settings)
    np.testing.assert_array_equal(resumed.scores, unbroken.scores)
    for one, other in zip(resumed.runs, unbroken.runs, strict=True):
        np.testing.assert_array_equal(one.weights, other.weights)
        np.testing.assert_equal(one.training, other.training)
        assert one.cost.moves == other.cost.moves


def test_resuming_with_other_settings_is_refused(tmp_path):
    lsopt.run(out=tmp_path / "r.h5", **TINY)
    before = (tmp_path / "r.h5").read_bytes()
    with pytest.raises(lsopt.InputError, match="was run with seed 0, not 4"):
        lsopt.run(out=tmp_path / "r.h5", resume=True, seed=4)
    assert (tmp_path / "r.h5").read_bytes() == before


@pytest.mark.parametrize("flags", ["--out=r.h5", "--out=r.h5 --generations=3 --no-baseline", ""])
def test_resuming_a_missing_file_does_not_train_the_default_method(cli, tmp_path, flags):
    assert "no such file" in cli("run", "--resume", *flags.split(), code=2).stderr
    assert not list(tmp_path.rglob("*.h5"))


def test_resuming_a_missing_file_with_its_settings_starts_it(cli):
    assert "starts from the beginning" in cli("run", "--resume", "--out=r.h5", *TINY_FLAGS).stderr
    assert lsopt.load("r.h5").status == "complete"


def test_a_nan_score_stops_the_run_and_keeps_the_checkpoint(tmp_path):
    from lsopt_plugins.problems.cartpole import CartPole

    class Breaks(CartPole):
        def step(self, p, move):
            return np.nan if p.params[0] > 100 else 1.0

    class Drifts(lsopt.Trainer):
        name = "drifts"

        def step(self, task, memory):
            memory["policy"] = memory["policy"] + 60
            task.evaluate(memory["policy"][None])

    with pytest.raises(lsopt.LsoptError, match="NaN"):
        lsopt.run(
            Breaks(limit=2),
            optimizer=Drifts,
            network="mlp:hidden=1",
            device="debug",
            out=tmp_path / "r.h5",
            **TINY,
        )
    kept = lsopt.load(tmp_path / "r.h5").runs[0]
    assert kept.generation == 1
    assert np.isfinite(kept.weights).all()
