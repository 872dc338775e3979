"""Plots, checked by the data that they draw, and the IOHprofiler export."""

import html
import re

import numpy as np
import pytest

import lsopt
from lsopt.reports.plots import canvas, strategy
from lsopt.reports.plots.palette import Palette
from made_up import given

SMALL = {"train_instances": 8, "validation_instances": 4, "test_instances": 3, "restarts": 1, "batch": 8}
NAME = "_<b>$x^$ a|c%"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("plots") / "policy.h5"
    lsopt.run(generations=6, runs=2, record=3, name=NAME, out=path, **SMALL)
    return path


def labels(figure):
    return [text.get_text() for text in figure.subfigs[0].legends[0].get_texts()]


def lines(figure):
    return dict(zip(labels(figure), figure.axes[0].lines, strict=True))


def test_the_outlined_moves_are_the_highest_outputs_at_their_true_gains(file):
    every, made, means = lsopt.plot("strategy", file).axes[0].collections
    points = np.asarray(every.get_offsets()).reshape(64, 32, 2)
    gains, outputs = np.asarray(made.get_offsets()).T
    kept = lsopt.load(file).runs[0].test.trajectories
    assert outputs == pytest.approx(points[..., 1].max(axis=1), abs=1e-4)
    assert gains == pytest.approx(32 * np.diff(kept["values"][0]), abs=1e-3)
    assert np.asarray(means.get_offsets())[:, 0] == pytest.approx(points[..., 0].mean(axis=1), abs=1e-5)
    assert np.array_equal(every.get_sizes().reshape(64, 32)[1:].argmax(axis=1), kept["moves"][0, :-1])


def test_an_episode_that_was_not_recorded_is_played_again(file):
    bare = lsopt.load(file, brief=True)
    again, recorded = strategy.traced(bare), strategy.traced(lsopt.load(file))
    assert np.array_equal(again.features, recorded.features)
    assert not np.array_equal(strategy.traced(bare, seed=1).features, recorded.features)
    assert strategy.traced(bare, "nk:n=20,k=8").features.shape == (40, 2, 20)


def test_synthetic_inputs_are_evenly_spaced_and_a_window_cuts_steps(file):
    gains = np.asarray(lsopt.plot("strategy", file, synthetic=True).axes[0].collections[0].get_offsets())[
        :, 0
    ]
    spacing = np.diff(gains.reshape(-1, 32))
    assert spacing == pytest.approx(spacing[0, 0], abs=1e-4) and spacing[0, 0] > 0
    axes = lsopt.plot("strategy", file, window="10:14", x="recency").axes[0]
    assert list(axes.collections[1].get_array()) == [10, 11, 12, 13, 14] and axes.get_xlabel() == "Recency"


@pytest.mark.parametrize(
    ("moves", "expected"),
    [([5, 6, 7, *[1, 2, 2, 1] * 3], (3, 4)), ([3] * 8, (0, 2)), ([1, 2] * 4, None), (range(20), None)],
)
def test_a_cycle_must_repeat_and_return_to_its_start(moves, expected):
    assert strategy.cycle(np.array(moves)) == expected


def test_a_learning_curve_is_the_mean_over_seeds_in_their_spread(file):
    figure, runs = lsopt.plot("learning", file), lsopt.load(file).runs
    scores = np.array([run.validation["score"] for run in runs])
    (line,), (band,) = figure.axes[0].lines, figure.axes[0].collections
    assert line.get_xdata() == pytest.approx(runs[0].validation["episodes"])
    assert line.get_ydata() == pytest.approx(scores.mean(axis=0))
    assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx(
        max(scores.mean(0) + scores.std(0, ddof=1))
    )
    assert labels(figure) == [NAME]


@pytest.mark.parametrize("x", ["moves", "evaluations", "seconds"])
def test_an_anytime_curve_rises_to_the_test_score_at_the_test_cost(file, x):
    figure, result = lsopt.plot("anytime", file, x=x), lsopt.load(file)
    policy, tabu = lines(figure)[NAME], lines(figure)["tuned tabu"]
    band = figure.axes[0].collections[labels(figure).index(NAME)].get_paths()[0].vertices
    row = next(row for row in lsopt.leaderboard(file).tables[0].rows if row.name == NAME)
    assert band[band[:, 0] == band[:, 0].max(), 1].max() == pytest.approx(row.mean + row.interval)
    assert figure.axes[0].get_xscale() == "log" and (np.diff(policy.get_ydata()) >= 0).all()
    assert policy.get_ydata()[-1] == pytest.approx(result.test.mean)
    assert tabu.get_ydata()[-1] == pytest.approx(result.baseline.test.scores.mean())
    assert tabu.get_xdata()[-1] == pytest.approx(getattr(result.baseline.test, x) / 3)


def test_iohinspector_reads_the_export(file, tmp_path):
    iohinspector = pytest.importorskip("iohinspector")
    lsopt.plot("anytime", file, ioh=tmp_path / "ioh")
    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path / "ioh"))
    assert set(manager.overview["algorithm_name"]) == {NAME, "tuned tabu"}
    mine, result = manager.select(algorithms=[NAME]), lsopt.load(file)
    runs = mine.load(monotonic=False).sort("run_id", "evaluations").partition_by("run_id")
    assert [run["raw_y"][-1] for run in runs] == pytest.approx(result.scores.ravel())
    assert [(run["evaluations"][0], run["evaluations"][-1]) for run in runs] == [(1, 1 + 64 * 32)] * 6
    assert np.array_equal(mine.data_sets[0].scenarios[0].runs[0].best.x, result.runs[0].test.solutions[0])
    with pytest.raises(lsopt.InputError, match="not empty"):
        lsopt.plot("anytime", file, ioh=tmp_path / "ioh")


def test_the_ecdf_and_the_time_to_a_target_count_first_hits(file):
    result = lsopt.load(file)
    best = np.array([run.test.trajectories["scores"] for run in (*result.runs, result.baseline)])
    targets = 0.72 - (0.72 - best[0, :, :1]) * np.array([*(10 ** (-k / 8) for k in range(1, 25)), 0])
    line = lines(lsopt.plot("ecdf", file, best_known=0.72))["tuned tabu"]
    assert np.ptp(line.get_ydata()) > 0.5
    for spent, share in line.get_xydata():
        assert share == pytest.approx(np.mean(best[2, :, int(spent) // 32, None] >= targets))
    hit = best[2] >= 0.72
    row = next(r for r in lsopt.leaderboard(file, best_known=0.72).tables[0].rows if r.name == "tuned tabu")
    assert (
        row.target_evaluations == 32 * np.where(hit[:, -1], hit.argmax(axis=1), 64).sum() / hit[:, -1].sum()
    )


def test_without_a_recording_the_ecdf_is_of_final_gaps():
    figure = lsopt.plot("ecdf", given("a", [[[10, 9], [8, 10]]], feasible=[[1, 1], [1, 0]]), best_known=10)
    assert lines(figure)["a"].get_xydata().tolist() == [[0, 0.25], [0.1, 0.5], [0.2, 0.75]]


@pytest.fixture(scope="module")
def shipped(file):
    """A policy that was trained on another problem, and is not recorded."""
    trained = lsopt.load(file)
    trained.settings |= {"problem_label": "maxcut", "name": "general"}
    return lsopt.evaluate(trained, "nk:n=32,k=8", test_instances=3, restarts=1)


def test_a_method_keeps_its_colour_and_a_curve_from_other_problems_is_left_out(file, shipped):
    notes, colours = [], set()
    for kind, only in [("learning", ()), ("anytime", ()), ("ecdf", NAME)]:
        drawn = lines(lsopt.plot(kind, [file, shipped], only=only, progress=lambda p: notes.append(p.note)))
        colours.add(drawn[NAME].get_color())
        assert "general" not in drawn
    assert len(colours) == 1 and "general has no learning curve" in " ".join(notes)


def test_methods_for_which_a_plot_of_scores_has_no_room_are_named(monkeypatch):
    monkeypatch.setattr("lsopt.reports.plots.scores.MAX_ROWS", 2)
    results, notes = [given(name, [[[score]]]) for name, score in zip("abc", (2, 1, 3), strict=True)], []
    figure = lsopt.plot("scores", results, progress=lambda progress: notes.append(progress.note))
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["c", "a"]
    assert notes == ["Left out: b has no room on mine, 64 steps."]


def test_styles_and_labels_of_different_names_differ():
    names = [f"{'a' * 30}{i}{'b' * 30}{j}{'c' * 30}" for i in range(8) for j in range(4)]
    assert len({str(Palette(names)[name]) for name in names}) == len(set(canvas.labels(names).values())) == 32
    assert Palette(["tabu"])["tabu"] == Palette(["annealing", "tabu"])["tabu"]


def test_the_page_names_the_policy_that_it_draws_and_the_methods_that_it_lacks(file, shipped):
    shipped.runs[0].test.scores += 1
    page = html.unescape(lsopt.leaderboard([file, shipped], against=NAME).render("html"))
    assert page.count("<img ") == 5 and re.search(rf"Strategy of {re.escape(NAME)} \(rank [23]\)", page)
    assert "better but not recorded: general." in page and "Not shown, not recorded: general." in page


@pytest.mark.parametrize(
    ("kind", "out", "start"),
    [("strategy", "a.png", b"\x89PNG"), ("learning", "a.SVG", b"<?xml"), ("anytime", "a.pdf", b"%PDF")],
)
def test_the_command_writes_each_format_and_overwrites_nothing(cli, file, tmp_path, kind, out, start):
    cli("plot", kind, file, "--out", out)
    assert (tmp_path / out).read_bytes().startswith(start)
    assert "exists" in cli("plot", kind, file, "--out", out, code=2).stderr


def test_bad_requests_get_one_message(cli, file):
    lsopt.evaluate("tabu:tenure=2", test_instances=2, out="search.h5")
    for arguments, message in {
        ("lerning", file): "Did you mean 'learning'",
        ("learning", file, "--out=a.jpg"): "'.jpg'",
        ("learning", file, "--synthetic"): "no meaning",
        ("learning", file, "--x=time"): "Choose from: episodes",
        ("scores", file, "--only=tuned tab"): "Did you mean 'tuned tabu'",
        ("learning", "search.h5"): "no learning curve",
        ("anytime", "search.h5"): "--record",
        ("strategy", "search.h5"): "no network",
        ("strategy", file, "--x=rank"): "Choose from: gain, recency",
        ("strategy", file, "--window=900:"): "the episode has 64",
    }.items():
        assert message in cli("plot", *arguments, code=2).stderr
