"""Scaffolds, the example package and lsopt itself, as pip installs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import lsopt
from conftest import ROOT
from lsopt.commands.scaffold import scaffold_kinds
from support import TINY_FLAGS

EXAMPLE = ROOT / "examples" / "lsopt-labs"


def pip_install(target, *sources):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, "--target", target, *sources], check=True
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    pip_install(
        folder / "site", EXAMPLE, *(lsopt.scaffold(f"my-{kind}", kind, folder) for kind in scaffold_kinds())
    )
    return folder / "site"


@pytest.fixture
def cli(cli, site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    lsopt.installed.cache_clear()
    yield cli
    lsopt.installed.cache_clear()


def test_every_scaffold_installs_conforms_and_runs(cli):
    listed = {p["name"]: (p["kind"], p["package"]) for p in cli("plugins", "list", "--json")["plugins"]}
    for kind in scaffold_kinds():
        assert listed[f"my-{kind}"] == (kind, f"lsopt-my-{kind}")
        (report,) = cli("plugins", "check", f"my-{kind}", "--quick", "--json")["reports"]
        assert {finding["status"] for finding in report["findings"]} <= {"passed", "skipped"}
    parts = [f"--{kind}=my-{kind}" for kind in ("problem", "encoder", "network", "head")]
    summary = cli("run", *parts, "--optimizer=my-trainer", *TINY_FLAGS, "--no-baseline", "--json")
    assert summary["name"] == "my-encoder my-network my-head my-trainer"
    assert summary["test"]["mean"] > 300  # a random ring scores about 0
    cli("generate", "--format=my-format", "--count=2", "--out=files")
    from_files = cli("eval", "my-search:noise=0.2", "--test=files", "--json")["test"]["mean"]
    assert (
        from_files
        == cli("eval", "my-search:noise=0.2", "--test-instances=2", "--json")["test"]["mean"]
        > 0.68
    )
    flags = ["--optimizer=heuristic-es:schedule=my-schedule", *TINY_FLAGS, "--no-baseline", "--json"]
    assert "schedule=my-schedule" in cli("run", *flags)["name"]
    assert "nk:n=32,k=4" in cli("bench", "my-suite", "--out=cells", "--dry-run").output

    # In the same test, since parallel workers would each install the packages again.
    for spec in "labs:n=12", "epsilon-greedy":
        assert cli("plugins", "check", spec, "--quick", "--json")["passed"]
    flags = ["--problem=labs:n=13", "--head=epsilon-greedy:epsilon=1", "--steps=50000", "--generations=1"]
    summary = cli("run", *TINY_FLAGS, *flags, "--batch=1", "--no-baseline", "--json")
    assert summary["test"]["mean"] == -6  # a long random walk meets the Barker sequence


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("kept", "head", "kept exists"),
        ("../up", "head", "cannot name a plugin"),
        ("My Idea", "head", "cannot name a plugin"),
        ("tabu", "trainer", "the search name 'tabu' is taken by lsopt"),
        ("plugins", "head", "lsopt_plugins is installed already"),
        ("fine", "encodr", "Did you mean 'encoder'"),
    ],
)
def test_a_refused_scaffold_writes_nothing(tmp_path, name, kind, words):
    (tmp_path / "kept").mkdir()
    with pytest.raises(lsopt.InputError, match=f"(?i){words}"):
        lsopt.scaffold(name, kind, tmp_path)
    assert list(tmp_path.rglob("*")) == [tmp_path / "kept"]


def test_a_wheel_runs_outside_the_checkout_and_writes_nothing_where_it_is_installed(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    pip_install(site, ROOT)
    work.mkdir()
    before = {path: path.stat().st_mtime_ns for path in site.rglob("*")}
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=work, env=environment, check=True, capture_output=True, text=True
        ).stdout

    assert Path(run("-c", "import lsopt; print(lsopt.__file__)")).is_relative_to(site)
    summary = json.loads(run(site / "bin" / "lsopt", "run", *TINY_FLAGS, "--no-baseline", "--json"))
    assert summary["test"]["mean"] > 0.55 and (work / summary["out"]).is_file()
    assert "pip install -e ./idea" in run(site / "bin" / "lsopt", "plugins", "new", "idea", "--kind=head")
    assert (work / "idea" / "tests" / "test_lsopt_idea.py").is_file()
    assert before == {path: path.stat().st_mtime_ns for path in site.rglob("*")}
