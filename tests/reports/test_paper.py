"""The pages that take a new problem to a table and a figure, and a function to its budget."""

import re

import lsopt
from conftest import ROOT


def run_page(name):
    page = ROOT / "docs" / name
    text, names = page.read_text(encoding="utf-8"), {"__name__": "page"}
    try:
        for block in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            exec(compile("\n" * text.count("\n", 0, block.start(1)) + block[1], page, "exec"), names)
    finally:
        lsopt.installed.cache_clear()  # forget what the code registered
    return names


def test_a_new_problem_ends_in_a_table_and_a_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    board = run_page("paper.md")["board"]
    assert board.overview.problems == ["n = 16", "n = 32"]
    assert next(iter(board.overview.mean_ranks)) == "Swaps"
    swaps, _ = board.overview.rows["Swaps"]
    assert swaps.feasible == 1 and swaps.p_holm < 0.05 and swaps.evaluations == 1000
    assert re.search(r"^Swaps & \\textbf\{", (tmp_path / "table.tex").read_text("utf-8"), re.MULTILINE)
    assert (tmp_path / "anytime.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "board.html").read_text("utf-8").count("<img ") == 10


def test_a_function_is_called_twice_an_episode_beyond_its_evaluations(capsys):
    assert run_page("black-box.md")["calls"] <= 10 * 202
    assert capsys.readouterr().out.startswith("20 calls")
