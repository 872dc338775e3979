"""`lsopt solve` and `lsopt score`."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

FILES = {
    "square.txt": "5 5\n1 2 1\n2 3 1\n3 4 1\n4 1 1\n1 3 1.5\n",
    "two.txt": "2\n2 2\n1 1 1\n1 2 -4\n2 3\n1 1 -1\n2 2 2\n1 2 3\n",
    "soft.wcnf": "h 1 2 0\n3 -1 0\n5 -2 0\n",
    "none.wcnf": "h 1 0\nh -1 0\n2 1 0\n",
    "sat.cnf": "p cnf 2 2\n1 2 0\n-1 0\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)


def test_the_report_says_how_the_file_was_read_and_why_it_stopped(cli):
    result = cli("solve", "square.txt", "--method", "annealing")
    assert "Read as maxcut: graph, 5 nodes, 5 edges" in result.stderr
    assert "Objective: 4 (maximised)" in result.stdout
    assert "of annealing: the time limit was reached" in result.stdout
    assert "of enumeration: no solution can be better" in cli("solve", "square.txt").stdout


def test_index_and_sense(cli):
    first, second = (cli("solve", "two.txt", "--index", i, "--steps", 200, "--json") for i in (1, 2))
    assert (first["objective"], first["solution"], first["format"]) == (1, "10", "orlib")
    assert (second["objective"], second["sense"], second["feasible"]) == (7, "max", True)
    assert cli("solve", "two.txt", "--minimize", "--target", -7, "--json")["stopped"] in ("target", "bound")


def test_infeasible_is_never_reported_as_solved(cli):
    report = cli(
        "solve", "none.wcnf", "--target", 100, "--steps", 500, "--method", "clause-weighting", "--json"
    )
    assert (report["feasible"], report["optimal"], report["stopped"]) == (False, False, "steps")
    assert "INFEASIBLE" in cli("solve", "none.wcnf", "--steps", 500).stdout
    assert "INFEASIBLE" in cli("score", "soft.wcnf", "00").stdout


def test_out_is_scored_and_never_overwritten_unasked(cli):
    arguments = ("solve", "square.txt", "--steps", 500, "--out")
    cli(*arguments, "best.json")
    assert cli("score", "square.txt", "best.json", "--json")["objective"] == 4
    Path("best.json").write_text("1 0 0\n0 0\n")
    assert "--force" in cli(*arguments, "best.json", code=2).stderr
    assert "Objective: 3.5 " in cli("score", "square.txt", "best.json").stdout
    cli(*arguments, "best.json", "--force")
    assert cli("score", "square.txt", "best.json", "--json")["objective"] == 4
    assert "instance itself" in cli(*arguments, "square.txt", "--force", code=2).stderr


def test_labels_starts_and_several_solutions(cli):
    Path("names.edgelist").write_text("ann bob 2\nbob cy 1\nann cy 1\n")
    printed = cli("solve", "names.edgelist", "--solutions", 2).stdout
    assert "Variables at 1: " in printed
    assert "Next best, 3: " in printed
    Path("start.json").write_text('{"cy": 0, "bob": 1, "ann": 0}')
    report = cli(
        "solve", "names.edgelist", "--method", "annealing", "--steps", 1, "--start", "start.json", "--json"
    )
    assert report["assignment"] == {"ann": 0, "bob": 1, "cy": 0}


def test_the_bits_are_printed_if_out_cannot_be_written(cli, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = cli("solve", "sat.cnf", "--out", "best.json", code=1)
    assert "Solution: 01" in result.stdout
    assert "No space left" in result.stderr


def test_out_is_written_although_nobody_reads_the_output(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "lsopt_cli", "solve", "soft.wcnf", "--dimacs", "--out", "best.json"]
    subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=writing, check=False)
    os.close(writing)
    assert json.loads((tmp_path / "best.json").read_text())["objective"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve missing.txt", "missing.txt"),
        ("solve square.txt --maximize --minimize", "not both"),
        ("solve square.txt --json --dimacs", "not both"),
        ("solve two.txt --index 3", "holds 2"),
        ("score square.txt two.txt", "holds no solution"),
        ("score square.txt 0101", "5 variables"),
    ],
)
def test_bad_usage(cli, arguments, message):
    assert message in cli(*arguments.split(), code=2).stderr


def test_solve_leaves_the_heavy_libraries_alone(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "lsopt_cli", "solve", "square.txt", "--steps", "50"]
    command += ["--method", "annealing"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)  # so that the kernel is cached
    lines = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "llvmlite.binding" in imported
    assert not imported & {"numba", "rich"}
    assert not imported & {"torch", "h5py", "matplotlib", "dimod", "cmaes", "scipy.stats", "scipy.sparse"}
