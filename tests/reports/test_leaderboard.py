"""The leaderboard's statistics and outputs, on made-up results of methods that are not installed."""

import csv
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import h5py
import numpy as np
import pytest
from scipy import stats

import lsopt
from lsopt.reports.boards import formatting
from made_up import NAMES, PRINTED, TABU, given, made, rows_of, scores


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
    assert board.tables[0].title != board.tables[1].title


def test_a_time_limit_on_another_processor_is_another_table():
    def tables(**budget):
        pair = made("a", **budget), made("b", **budget)
        pair[0].versions, pair[1].versions = {"processor": "Slow"}, {"processor": "Fast"}
        return lsopt.leaderboard(pair).tables

    assert len(tables()) == 1
    assert [t.title for t in tables(time_limit=1)] == [f"mine, 1 s (processor {n})" for n in ("Slow", "Fast")]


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
    assert set(markdown.tags) == {"h1", "h2", "p", "table", "thead", "tbody", "tr", "th", "td", "strong"}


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


def test_figures_round_to_what_they_are():
    counts = {999_499: "999,499", 999_600: "1M", 999_400_000: "999M", 999_600_000: "1G", 2e15: "2,000T"}
    assert {value: formatting.count(value) for value in counts} == counts
    assert [formatting.signed(value, 4) for value in (-1e-6, -1e-4, 1e-4)] == ["0.0000", "-0.0001", "+0.0001"]
    assert formatting.fixed(-1e-6, 4) == "0.0000" and formatting.duration(0.9999) == "1.0 s"
    assert [formatting.share(value) for value in (0, 1e-4, 0.5, 0.9999)] == ["0%", "<0.1%", "50.0%", ">99.9%"]


@pytest.mark.parametrize(
    ("levels", "sentence"),
    [
        ({"a": 0.8}, r"a wins by 0.10\d+ over ref, the reference \(p<.001\)\."),
        (
            {"a": 0.8, "b": 0.8001},
            r"[ab] wins by 0.00\d+ over [ab] \(p=.\d+, not significant\) and by 0.\d+ over ref",
        ),
        ({"a": 0.6}, r"ref, the reference, wins by 0.\d+ over a \(p<.001\)\."),
        ({"a": 0.7}, r"a and ref share first place\."),
    ],
)
def test_one_sentence_names_the_winner(levels, sentence):
    board = lsopt.leaderboard([made("ref", optimizer=TABU), *map(made, levels, levels.values())])
    assert re.search(sentence, " ".join(board.render().split()))


@pytest.fixture(scope="module")
def three_problems():
    """Method c is missing from the last problem. On the second, b is level with the winner."""
    levels = {"p": (3, 2, 1), "q": (2.0001, 2, 3 / 2), "r": (-2, -1)}
    noise = np.random.default_rng(0).normal(0, 0.01, (3, 1, 8, 2))
    results = [
        given(name, level + own - own.mean(), problem, suite_problem=f"{problem}_1")
        for problem, row in levels.items()
        for name, level, own in zip("abc", row, noise, strict=False)
    ]
    for result in results:
        result.versions = {"platform": "Linux-6.1.0-x86_64", "processor": "Chip 9"}
    return results


def test_the_summary_has_methods_by_problems_with_the_winner_in_bold(three_problems):
    board = lsopt.leaderboard(three_problems, show="summary")
    assert board.overview.mean_ranks == pytest.approx({"a": 4 / 3, "b": 5 / 3})
    text = board.render("latex")
    assert [line for line in text.splitlines() if " & " in line] == [
        r"Method & p\_1 & q\_1 & r\_1 & Mean rank \\",
        r"a & \textbf{3.000} & \textbf{2.000} & $-$2.000 & \textbf{1.33} \\",
        r"b & 2.000 & $^\dagger$2.000 & \textbf{$-$1.000} & 1.67 \\",
        r"c & 1.000 & 1.500 &  &  \\",
    ]
    assert text.startswith(r"\begin{table}") and text.endswith("\\end{table}\n")
    assert board.render("csv").splitlines()[0] == '"name","p_1","q_1","r_1","mean_rank"'
    whole = lsopt.leaderboard(three_problems).render("latex")
    assert "Mean rank" in whole and "Chip 9" in whole and "Linux" not in whole


def test_each_instance_has_a_line_with_its_best_marked(cli):
    for name, values in {"a": [[5, 7], [9, 9]], "b": [[8, 8], [9, 9]]}.items():
        lsopt.save(given(name, [values], names=["G1.txt", "Gü.txt"]), f"{name}.h5")
    lines = [line.split() for line in cli("leaderboard", ".", "--show=instances").stdout.splitlines()]
    assert ["G1.txt", "*8", "6"] in lines and ["Gü.txt", "*9", "*9"] in lines
    assert (
        '1,"mine, 64 steps","a","G1.txt",6.0,""'
        in cli("leaderboard", ".", "--show=instances", "--format=csv").stdout
    )
    assert cli("leaderboard", ".", "--show=instances", "--json")["tables"][0]["rows"][1]["by_instance"] == [
        6,
        9,
    ]
    assert "Did you mean 'summary'" in cli("leaderboard", ".", "--show=sumary", code=2).stderr


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_latex_compiles_and_fits_the_page(three_problems, tmp_path):
    results = [*three_problems, *(made(name, problem="nk:n=32,k=8,neighbours=random") for name in NAMES)]
    parts = ["summary", "rankings", "instances"]
    lsopt.leaderboard(results, show=parts, best_known=3, out=tmp_path / "board.tex")
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{board}\end{document}")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode()
