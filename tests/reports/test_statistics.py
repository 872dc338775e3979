"""Tests, intervals, relative scores and targets, against SciPy, simulation and sums done by hand."""

import numpy as np
import pytest
from scipy import stats

import lsopt
from lsopt.reports import statistics
from made_up import given, rows_of, scores


def test_wilcoxon_agrees_with_scipy():
    ours, theirs = scores(0.703), scores(0.7)
    row = rows_of(given("a", [ours]), given("b", [theirs]), against="b", test="wilcoxon")["a"]
    assert row.p == pytest.approx(stats.wilcoxon(ours.mean(axis=1), theirs.mean(axis=1)).pvalue)
    assert row.p != pytest.approx(stats.ttest_rel(ours.mean(axis=1), theirs.mean(axis=1)).pvalue)


def test_where_only_seeds_vary_the_test_is_welchs():
    ours, theirs, difficulty = np.array([1.0, 4, 6]), np.array([0, 0.5, 1, 3]), scores(0)
    lead = statistics.mean(ours[:, None, None] + difficulty, theirs[:, None, None] + difficulty)
    welch = stats.ttest_ind(ours, theirs, equal_var=False)
    assert (lead.p, lead.value + lead.half_width) == pytest.approx(
        (welch.pvalue, welch.confidence_interval().high)
    )


@pytest.mark.parametrize("test", statistics.TESTS)
def test_a_lead_within_the_spread_of_three_seeds_is_not_significant(test):
    seeds = np.array([-165 - 133, -165, -165 + 133])[:, None, None] + scores(1)
    row = rows_of(given("a", seeds), given("b", [scores(1, 1)]), against="b", test=test)["a"]
    assert (row.lead, row.spread) == pytest.approx((-165, 133), abs=0.01)
    assert row.p == pytest.approx(stats.ttest_1samp([-298, -165, -32], 0).pvalue, abs=1e-3)
    assert row.interval == pytest.approx(stats.t.ppf(0.975, 2) * 133 / 3**0.5, rel=1e-3)


@pytest.mark.parametrize(("seeds", "seed_noise"), [((3, 1), 5), ((3, 1), 0.5), ((3, 3), 1), ((5, 1), 0)])
def test_without_a_true_difference_one_board_in_twenty_is_significant(seeds, seed_noise):
    rng = np.random.default_rng(0)

    def method(count):
        of_seeds = rng.normal(0, seed_noise * (count > 1), (count, 1, 1))
        return of_seeds + rng.normal(0, 1, (30, 1)) + rng.normal(0, 1.5, (count, 30, 2))

    false_alarms = np.mean([statistics.paired_p(*map(method, seeds)) < 0.05 for _ in range(1500)])
    assert 0.025 < false_alarms < 0.075


def test_holm_keeps_order_and_stops_at_one():
    assert statistics.holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])
    assert statistics.holm([0.9, 0.6]) == [1, 1]


@pytest.mark.parametrize("test", statistics.TESTS)
def test_degenerate_samples_give_no_nan(test):
    zeros = np.zeros((2, 5, 2))
    assert statistics.paired_p(zeros, zeros, test) == 1 and statistics.paired_p(zeros + 1, zeros, test) < 0.07
    assert statistics.paired_p(np.ones((1, 1, 1)), np.zeros((1, 1, 1)), test) is None


def test_on_one_instance_the_starts_are_the_samples():
    starts = np.array([[[1.0, 2.0, 4.0]]])
    assert statistics.mean(starts).p == pytest.approx(stats.ttest_1samp(starts[0, 0], 0).pvalue)


def test_mean_ranks_and_friedmans_test_agree_with_scipy():
    values = np.array([[3, 5, 9, 1], [2, 5, 8, 0], [1, 4, 10, -1]])
    results = [
        given(name, [[[v]]], f"p{i}")
        for name, row in zip("abc", values, strict=True)
        for i, v in enumerate(row)
    ]
    overview = lsopt.leaderboard(results).overview
    assert overview.mean_ranks == {"a": 5.5 / 4, "b": 8.5 / 4, "c": 10 / 4}
    assert overview.friedman_p == pytest.approx(stats.friedmanchisquare(*values).pvalue)


def test_ranks_with_many_ties_agree_with_scipy():
    for seed in range(20):
        values = np.random.default_rng(seed).integers(3, size=(3 + seed % 4, 4 + seed % 5))
        ranks, p = statistics.mean_ranks(values)
        assert ranks == pytest.approx(stats.rankdata(-values, axis=0).mean(axis=1))
        assert p == pytest.approx(stats.friedmanchisquare(*values).pvalue)


@pytest.mark.parametrize(
    "unlike", [{"sizes": [10, 1000]}, {"names": ["x", "y"]}, {"step_limits": "20 to 2000"}]
)
def test_a_large_instance_does_not_outweigh_a_small_one(unlike):
    pair = given("a", [[[5], [1000]]], **unlike), given("b", [[[10], [990]]], **unlike)
    rows = rows_of(*pair, against="a")
    assert [(name, row.relative, row.mean) for name, row in rows.items()] == [
        ("b", 0.995, 500),
        ("a", 0.75, 502.5),
    ]
    assert rows["b"].lead == pytest.approx(0.245) and list(rows_of(*pair, relative=False)) == ["a", "b"]


def test_whole_costs_are_relative_as_in_the_maxsat_evaluations():
    rows = rows_of(given("a", [[[0], [-9]]]), given("b", [[[-3], [-4]]]), relative=True)
    assert (rows["a"].relative, rows["b"].relative) == ((1 + 5 / 10) / 2, (1 / 4 + 1) / 2)


@pytest.mark.parametrize("relative", [None, False])
def test_an_infeasible_episode_earns_nothing_and_its_mean_is_not_shown(relative):
    cheat = given("cheat", [[[777], [10]]], feasible=[[False], [True]])
    board = lsopt.leaderboard(
        [cheat, given("sound", [[[8], [8]]], feasible=[[True], [True]])], relative=relative
    )
    assert [(row.name, row.feasible) for row in board.tables[0].rows] == [("sound", 1), ("cheat", 0.5)]
    assert "50.0%" in board.render() and "393" not in board.render().split("Method")[1].split("Moves")[0]
    if relative is None:
        assert [row.relative for row in board.tables[0].rows] == [0.9, 0.5]


def two_files():
    return given("a", [[[-10, -11], [-200, -202]]], names=["set/be100.1.sparse", "b.txt #2"], sense="min")


@pytest.mark.parametrize(
    "text",
    [
        "be100.1.sparse,10\nb.txt #2,200\nb.txt #1,7",
        "\ufeffInstance;Best known\r\nBE100.1;10\r\n\r\nb #2;2e2\r\n;\r\n",
        "# note\nfile,index_in_file,best_known,source\ndata/be100.1.sparse,1,10,x\nb.txt,2,200,y\nc,1,,z",
        'be100.1   10\n"b #2" 200',
    ],
)
def test_gap_success_and_cost_of_a_target_from_a_file_as_people_save_it(text, tmp_path):
    (tmp_path / "best.csv").write_bytes(text.encode())
    row = rows_of(two_files(), best_known=tmp_path / "best.csv")["a"]
    assert (row.gap, row.success) == pytest.approx(((0.1 + 0.01) / 4, 0.5))
    assert (row.target_evaluations, row.target_seconds) == (2 * 2048, 2 * 0.5)
    assert rows_of(two_files(), best_known=tmp_path / "best.csv", tolerance=0.01)["a"].success == 0.75


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("be100.1,10", "No best known value is given for b.txt #2"),
        ("G1,10", "No best known value is for a test instance"),
        ("be100.1,10\nb #2,1,200", "no comma in it"),
        ("be100.1,10\nb #2,nan", "finite number"),
        ("be100.1,100,10", "must name them"),
        ("x/be100.1,10\ny/be100.1,11", "several best known values"),
    ],
)
def test_unusable_best_known_values_get_one_message(text, words, tmp_path):
    (tmp_path / "best.csv").write_text(text)
    with pytest.raises(lsopt.InputError, match=words):
        lsopt.leaderboard(two_files(), best_known=tmp_path / "best.csv")


def test_one_value_or_a_problems_name_stands_for_all_its_instances():
    results = given("a", [[[9], [10]]], "onemax"), given("a", [[[1], [2]]], "other")
    assert [t.rows[0].success for t in lsopt.leaderboard(results, best_known={"onemax": 10}).tables] == [
        0.5,
        None,
    ]
    assert [t.rows[0].success for t in lsopt.leaderboard(results, best_known="9").tables] == [1, 0]
