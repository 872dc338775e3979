"""The leaderboard's statistics and outputs, on made-up results of methods that are not installed."""

import csv
import io
import json
import re
import shutil
from html.parser import HTMLParser

import h5py
import numpy as np
import pytest
from scipy import stats

import lsopt
from lsopt.reports import statistics
from lsopt.results import result as results
from lsopt.results.result import Cost

TABU = lsopt.create(lsopt.LocalSearch, "tabu").spec
NAMES = ["<script>alert(1)</script>", "=1+1", "a_b|c%", r"[red]$\x{$ & #~^`", "two\nlines\x1b[2J"]
PRINTED = [*NAMES[:-1], r"two\nlines\x1b[2J"]


def prints(first, count):
    return np.array([f"{i:016x}" for i in range(first, first + count)], "S16")


def scores(level, seed=0):
    """Instances differ far more than starts and methods do."""
    difficulty = np.random.default_rng(99).normal(0, 0.05, (30, 1))
    return (
        level + difficulty + np.random.default_rng([seed, int(level * 1e4) % 2**31]).normal(0, 0.01, (30, 4))
    )


def run_of(values, seed=0):
    test = results.Test(
        values, moves=64 * values.size, evaluations=2048 * values.size, seconds=0.5 * values.size
    )
    return lsopt.Run(seed, np.array([seed], float), 5, Cost(100, 6400, 204800, 2.0 + seed), test=test)


def made(name, level=0.7, seed=0, test=0, train=1000, baseline=None, **settings):
    usual = {"problem": "mine", "optimizer": "theirs:x=1", "restarts": 4, "test_seed": 0, "step_limits": "64"}
    fingerprints = {"test": prints(test, 30), "train": prints(train, 30)}
    runs = [run_of(scores(level, seed), seed)]
    settings = usual | {"name": name} | settings | ({"baseline": "tabu"} if baseline else {})
    return lsopt.Result(
        settings, fingerprints, "cpu", {}, "complete", runs, baseline and run_of(scores(baseline))
    )


def rows_of(*sources, **options):
    (table,) = lsopt.leaderboard(sources, **options).tables
    return {row.name: row for row in table.rows}


def test_intervals_and_tests_agree_with_scipy_on_instance_means():
    levels = {"near": 0.7015, "above": 0.703, "far": 0.6}
    rows = rows_of(made("ref", optimizer=TABU), *(made(name, level) for name, level in levels.items()))
    reference = scores(0.7).mean(axis=1)
    for name, level in levels.items():
        means, row = scores(level).mean(axis=1), rows[name]
        paired = stats.ttest_rel(means, reference)
        interval = stats.t.interval(0.95, 29, means.mean(), stats.sem(means))
        assert (row.mean - row.interval, row.mean + row.interval) == pytest.approx(interval)
        assert row.lead + row.lead_interval == pytest.approx(paired.confidence_interval().high)
        assert row.p == pytest.approx(paired.pvalue, rel=1e-6, abs=0)
    by_p = sorted((row for row in rows.values() if row.p is not None), key=lambda row: row.p)
    assert [row.p_holm / row.p for row in by_p] == pytest.approx([3, 2, 1])
    assert rows["ref"].p is None and [row.rank for row in rows.values()] == [1, 2, 3, 4]
    assert (rows["far"].rank, rows["far"].moves, rows["far"].evaluations, rows["far"].seconds) == (
        4,
        64,
        2048,
        0.5,
    )


def test_holm_keeps_order_and_stops_at_one():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert statistics.holm([0.9, 0.6]) == [1, 1]


def test_degenerate_samples_give_no_nan():
    assert statistics.paired_p(np.zeros((5, 2))) == 1 and statistics.paired_p(np.ones((5, 2))) == 0
    assert statistics.half_width(np.ones((1, 1))) is None
    starts = np.array([[1.0, 2.0, 4.0]])
    assert statistics.paired_p(starts) == pytest.approx(stats.ttest_1samp(starts[0], 0).pvalue)


def test_seeds_join_into_one_row_and_a_copy_counts_once():
    row = rows_of(made("m", 0.7, 0), made("m", 0.8, 1), made("m", 0.8, 1))["m"]
    means = [scores(0.7, 0).mean(), scores(0.8, 1).mean()]
    assert row.seeds == [0, 1] and row.train_seconds == 2.5
    assert (row.mean, row.spread) == pytest.approx((np.mean(means), np.std(means, ddof=1)))


def test_namesakes_with_other_settings_stay_apart():
    rows = rows_of(made("m", generations=10), made("m", seed=1, generations=99))
    assert rows.keys() == {"m (generations=10)", "m (generations=99)"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"test": 1}, "other test instances"),
        ({"step_limits": "128"}, "steps 128, not 64"),
        ({"test_seed": 1}, "seed of the starts 1, not 0"),
        ({"steps": 64, "evaluations": 500}, "evaluations 500, not unset"),
        ({"steps": 64, "time_limit": 0.5}, "time limit 0.5, not unset; device cpu, not unset"),
    ],
)
def test_what_cannot_be_compared_is_split_with_the_reason(change, reason):
    board = lsopt.leaderboard([made("a"), made("b", **change), made("c", steps="2N")])
    assert [{row.name for row in table.rows} for table in board.tables] == [{"a", "c"}, {"b"}]
    assert board.tables[1].apart == f"Apart from table 1: {reason}."


def test_the_reference_is_tuned_tabu_wherever_it_is_found_or_the_one_named():
    carrier, other = made("a", baseline=0.75), made("b", 0.6)
    assert rows_of(carrier, other)["b"].lead == pytest.approx((scores(0.6) - scores(0.75)).mean())
    assert "tuned tabu" not in rows_of(carrier, made("own", optimizer=TABU))
    assert rows_of(other)["b"].lead is None
    assert rows_of(carrier, other, against="b")["a"].lead == pytest.approx((scores(0.7) - scores(0.6)).mean())
    with pytest.raises(lsopt.InputError, match="Unknown method 'x'"):
        rows_of(other, against="x")


@pytest.mark.parametrize("format", ["terminal", "markdown", "csv", "json", "latex", "html"])
def test_flags_and_published_values_are_in_every_output(format):
    flagged = [
        made("a", train=23),
        made("b", reads_structure=True),
        made("c", remark="Reduced", published=0.123),
    ]
    text = lsopt.leaderboard(flagged).render(format)
    assert all(words in text for words in ("Overlap: 7 of", "Reads the structure", "Reduced", "0.123"))
    assert "Overlap" not in lsopt.leaderboard(flagged[1]).render(format)


def test_unusable_files_are_named_and_hide_no_other(cli, tmp_path):
    unfinished, infinite = made("unfinished"), made("infinite")
    unfinished.status, infinite.runs[0].test.scores[0, 0] = "running", np.nan
    for result in (made("good"), made("newer"), made("gutted"), made("cut"), unfinished, infinite):
        lsopt.save(result, tmp_path / "deep" / f"{result.name}.h5")
    with h5py.File("deep/newer.h5", "a") as newer, h5py.File("deep/gutted.h5", "a") as gutted:
        newer.attrs["format_version"] = 99
        del gutted["settings"].attrs["restarts"]
    (tmp_path / "deep/cut.h5").write_bytes((tmp_path / "deep/cut.h5").read_bytes()[:900])
    board = cli("leaderboard", ".", "deep/good.h5", "--json")
    assert [(row["name"], row["files"]) for row in board["tables"][0]["rows"]] == [("good", ["deep/good.h5"])]
    named = [re.match(r"deep/(\w+)\.h5", reason)[1] for reason in board["left_out"]]
    assert named == ["cut", "gutted", "infinite", "newer", "unfinished"]
    assert "cut.h5 is damaged" in cli("leaderboard", ".", "--format", "csv").stderr
    assert "cut.h5 is damaged" in cli("leaderboard", "deep/cut.h5", code=2).stderr
    assert "no such file" in cli("leaderboard", "deep", "typo", code=2).stderr


def test_files_are_written_by_their_ending_and_never_over_others(cli, tmp_path):
    lsopt.save(made("m"), "m.h5")
    (tmp_path / "old.md").write_text("mine")
    assert "old.md exists" in cli("leaderboard", "m.h5", "--out=new.csv", "--out=old.md", code=2).stderr
    assert not (tmp_path / "new.csv").exists() and (tmp_path / "old.md").read_text() == "mine"
    assert "'.xls'" in cli("leaderboard", "m.h5", "--out=b.xls", code=2).stderr
    cli("leaderboard", "m.h5", "--out=b.json", "--out=old.md", "--force")
    assert json.loads((tmp_path / "b.json").read_text())["tables"][0]["rows"][0]["name"] == "m"
    assert "| 1 | m |" in (tmp_path / "old.md").read_text("utf-8")


@pytest.fixture(scope="module")
def awkward():
    """Awkward text as name, problem and remark. The means are -5, 100, 20, 9 and 3."""
    levels = dict(zip(NAMES, (-5, 100, 20, 9, 3), strict=True))
    return lsopt.leaderboard([made(n, level, problem=NAMES[0], remark=n) for n, level in levels.items()])


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(re.sub(r" \[\d\]$", "", data))


def test_names_stay_text_in_the_terminal_and_fit_80_columns(awkward, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = awkward.render()
    assert all(name in text for name in PRINTED) and "\x1b" not in text
    long = lsopt.leaderboard(
        [made("x" * 200, seed=i, baseline=0.5, published=0.7) for i in range(2)]
    ).render()
    assert max(map(len, (text + long).splitlines())) <= 80 and "…" not in long and long.count("x") >= 400


def test_names_stay_text_in_html_and_markdown(awkward):
    from markdown_it import MarkdownIt

    page = Page(awkward.render("html"))
    markdown = Page(MarkdownIt().enable("table").render(awkward.render("markdown")))
    assert set(PRINTED) <= set(page.texts) and page.tags.count("script") == 1
    assert set(PRINTED) <= set(markdown.texts)
    assert set(markdown.tags) == {"h1", "h2", "p", "table", "thead", "tbody", "tr", "th", "td"}


def test_names_stay_text_in_csv_and_json(awkward):
    records = list(csv.DictReader(io.StringIO(awkward.render("csv"))))
    assert {record["name"] for record in records} == {name.replace("=1", "'=1") for name in PRINTED}
    assert records[0]["notes"] == "'=1+1" and float(records[-1]["mean"]) == pytest.approx(scores(-5).mean())
    assert {row["name"] for row in json.loads(awkward.render("json"))["tables"][0]["rows"]} == set(PRINTED)


def test_names_stay_text_in_latex(awkward):
    text = awkward.render("latex")
    assert r"a\_b\textbar{}c\%" in text and r"\textless{}script\textgreater{}" in text
    assert r"{[}red{]}\$\textbackslash{}x\{\$ \& \#\textasciitilde{}\textasciicircum{}" in text
    assert r"(1,$\lambda$)" in lsopt.leaderboard(made("(1,λ)")).render("latex")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_a_browser_sorts_a_column_and_loads_nothing_else(awkward, tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    (tmp_path / "board.html").write_text(awkward.render("html"), "utf-8")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, events = browser.new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
        page.goto((tmp_path / "board.html").as_uri())
        for expected in ([-5, 3, 9, 20, 100], [100, 20, 9, 3, -5]):
            page.get_by_role("button", name="Mean").click()
            assert [
                round(float(text)) for text in page.locator("td:nth-child(3)").all_inner_texts()
            ] == expected
        assert page.evaluate("document.images[0].naturalWidth") > 0
        assert events == [page.url]
        browser.close()
