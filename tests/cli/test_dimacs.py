"""`lsopt solve --dimacs` by the rules of the MaxSAT Evaluation, and the `v` lines that `score` takes."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import lsopt

CHAIN = "".join(f"h -{i} {i + 1} 0\n" for i in range(1, 30))  # too many variables to enumerate


def answer_lines(text):
    return [line.strip() for line in text.splitlines() if not line.startswith("c")]


@pytest.mark.parametrize(
    ("formula", "code", "lines"),
    [
        ("h 1 2 0\n3 -1 0\n5 -2 0\n", 30, ["o 3", "s OPTIMUM FOUND", "v 10"]),
        (CHAIN + "3 1 0\n5 -30 0\n", 30, ["o 3", "s OPTIMUM FOUND", "v " + "0" * 30]),
        ("h 1 0\nh -1 0\n2 1 0\n", 20, ["s UNSATISFIABLE"]),
        (CHAIN + "h 1 0\nh -30 0\n", 20, ["s UNSATISFIABLE"]),
        (CHAIN + "h 0\n", 20, ["s UNSATISFIABLE"]),
        ("h 1 0\nh 0\n", 20, ["s UNSATISFIABLE"]),
        ("h 0\n", 20, ["s UNSATISFIABLE"]),
        ("", 30, ["o 0", "s OPTIMUM FOUND", "v"]),
        ("c nothing\n", 30, ["o 0", "s OPTIMUM FOUND", "v"]),
        ("p wcnf 0 0 1\n", 30, ["o 0", "s OPTIMUM FOUND", "v"]),
        ("1 0\n", 30, ["o 1", "s OPTIMUM FOUND", "v"]),
        ("1 0\n2 0\n", 30, ["o 3", "s OPTIMUM FOUND", "v"]),
        ("2 0\n0 -1 0\n1 1 0\n", 30, ["o 2", "s OPTIMUM FOUND", "v 1"]),
    ],
)
def test_lines_and_exit_codes(cli, formula, code, lines):
    Path("f.wcnf").write_text(formula)
    printed = cli("solve", "f.wcnf", "--dimacs", "--work", 1e10, "--device", "debug", code=code).stdout
    assert answer_lines(printed)[-3:] == lines
    if code == 30:
        Path("answer").write_text(printed)
        assert cli("score", "f.wcnf", "answer", "--json")["objective"] == int(lines[0][2:])


def test_a_search_that_proves_nothing_says_so(cli):
    Path("soft.wcnf").write_text("h 1 2 0\n3 -1 0\n5 -2 0\n")
    Path("none.wcnf").write_text("h 1 0\nh -1 0\n")
    flags = ("--dimacs", "--method", "clause-weighting", "--steps", 50, "--device", "debug")
    assert answer_lines(cli("solve", "soft.wcnf", *flags, code=10).stdout)[-2:] == ["s SATISFIABLE", "v 10"]
    assert answer_lines(cli("solve", "none.wcnf", *flags).stdout) == ["s UNKNOWN"]


def test_a_formula_with_no_variables_is_nothing_to_train_on(cli):
    Path("f.wcnf").write_text("1 0\n")
    assert cli("solve", "f.wcnf", "--method", "tabu", "--out", "best.json", "--json")["objective"] == 1
    assert cli("score", "f.wcnf", "best.json", "--json")["objective"] == 1
    assert "no variables" in cli("eval", "tabu", "--test", "f.wcnf", code=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be handled there")
def test_sigterm_while_compiling_gives_the_solution_that_is_known(tmp_path):
    (path,) = lsopt.generate("maxsat:n=400,family=covering", out=tmp_path, count=1)
    command = [sys.executable, "-m", "lsopt_cli", "solve", path, "--dimacs", "--work", "2e10"]
    command += ["--out", tmp_path / "best.json"]
    cold = os.environ | {"LSOPT_CACHE": str(tmp_path / "kernels")}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=cold
    ) as child:
        first = child.stdout.readline()
        time.sleep(0.3)  # the search is being compiled by then, and for seconds to come
        for _ in range(2):  # as from `timeout`
            child.send_signal(signal.SIGTERM)
            time.sleep(0.05)
        printed = first + child.stdout.read()
        assert len(child.stderr.readlines()) == 1  # how the file was read
    (tmp_path / "answer").write_text(printed)
    scored = lsopt.score(path, tmp_path / "answer")
    assert (child.returncode, scored.feasible) == (10, True)
    assert answer_lines(printed)[-3:-1] == [f"o {scored.objective}", "s SATISFIABLE"]
    assert "c Interrupted.\n" in printed  # it did not wait for the compiler
    written = json.loads((tmp_path / "best.json").read_text())
    assert (written["solution"], written["stopped"]) == (scored.text, "interrupted")


@pytest.mark.parametrize(
    ("size", "text", "bits"),
    [
        (3, "s SATISFIABLE\nv -1 2 -3\n", "010"),
        (3, "v 3 -2\r\nv 1 0\r\n", "101"),
        (3, "v 1 2 3\nv 0\n", "111"),
        (3, "v 1 0 1\n", "101"),
        (2, "v 1 0\n", "10"),
        (1, "v 1 0\n", "1"),
        (1, "v -1\n", "0"),
    ],
)
def test_score_takes_literals_and_bits(cli, size, text, bits):
    Path("f.wcnf").write_text(f"h {size} -{size} 0\n")
    Path("answer").write_text(text)
    assert cli("score", "f.wcnf", "answer", "--json")["solution"] == bits


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v -1 3", "no value for variable 2"),
        ("v -1 2 -2 3", "several values for variable 2"),
        ("v -1 2 3 4", "sets variable 4"),
        ("v -1 x 3", "holds no solution"),
    ],
)
def test_score_names_what_is_wrong_with_literals(cli, text, message):
    Path("f.wcnf").write_text("h 1 2 3 0\n")
    Path("answer").write_text(text)
    assert message in cli("score", "f.wcnf", "answer", code=2).stderr
