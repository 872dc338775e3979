"""Broken packages, and plugins that have no package."""

import sys

import pytest
import torch

import lsopt
from lsopt.catalog.defaults import default
from support import TINY

HEAD = """
import lsopt
class Mine(lsopt.Head):
    name = {name!r}
    {more}
@lsopt.hookimpl
def lsopt_plugins():
    return [Mine]
"""
CHOOSE = "def choose(self, p, s, scores): return 0"
PACKAGES = {
    "crashing": ("import absent_library", "ModuleNotFoundError: No module named 'absent_library'"),
    "exiting": ("raise SystemExit(3)", "SystemExit"),
    "hookless": ("", "has no function lsopt_plugins"),
    "squatting": (HEAD.format(name="argmax", more=CHOOSE), "the head name 'argmax' is taken by lsopt"),
    "futuristic": (HEAD.format(name="later", more=f"api_version = 99\n    {CHOOSE}"), "API version 99"),
    "unfinished": (HEAD.format(name="stub", more=""), "Mine does not define choose"),
    "unspeakable": (HEAD.format(name="a:b", more=CHOOSE), "cannot stand in a spec"),
    "working": (HEAD.format(name="first", more=CHOOSE), None),
}


@pytest.fixture(autouse=True)
def fresh_registry():
    lsopt.installed.cache_clear()
    yield
    lsopt.installed.cache_clear()
    for name in PACKAGES:
        sys.modules.pop(name, None)


def test_broken_packages_are_listed_with_their_cause_and_harm_no_other(cli, tmp_path, monkeypatch):
    for name, (source, _) in PACKAGES.items():
        install(tmp_path, name, source)
    monkeypatch.syspath_prepend(tmp_path)
    lines = cli("plugins", "list").output.splitlines()
    for name, (_, cause) in PACKAGES.items():
        reported = [line for line in lines if line.startswith("Not loaded") and f"{name}-package" in line]
        assert [cause in line for line in reported] == ([True] if cause else [])
    heads = {p["name"]: p["package"] for p in cli("plugins", "list", "--kind=head", "--json")["plugins"]}
    assert (heads["argmax"], heads["first"]) == ("lsopt", "working-package")
    assert "API version 99" in cli("run", "--head=later", code=1).output
    assert cli("eval", "tabu:tenure=3", "--test-instances=2", "--json")["test"]["mean"] > 0.6


def install(folder, name, source):
    (folder / f"{name}.py").write_text(source)
    (record := folder / f"{name}_package-1.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-package\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[lsopt]\n{name} = {name}\n")


def test_installing_a_package_changes_no_default(tmp_path, monkeypatch):
    claim = "@lsopt.hookimpl\ndef lsopt_defaults():\n    return {'head': ('first',)}\n"
    install(tmp_path, "working", HEAD.format(name="first", more=CHOOSE) + claim)
    monkeypatch.syspath_prepend(tmp_path)
    assert lsopt.create(lsopt.Head, "first").name == "first"
    assert default(lsopt.Head).name == "argmax"
    assert default(lsopt.Encoder, provides=frozenset({"observation"})).name == "observation"
    assert default(lsopt.LocalSearch, "baseline", frozenset({"observation"})) is None


def test_a_missing_built_in_names_the_cause(monkeypatch):
    def broken(package):
        raise RuntimeError("dictionary changed size")

    monkeypatch.setattr(lsopt, "plugins_in", broken)
    for action in (lambda: default(lsopt.Problem), lambda: lsopt.create(lsopt.Head, "argmax")):
        with pytest.raises(lsopt.PluginError, match="did not load: RuntimeError: dictionary changed size"):
            action()


def cell(move):
    @lsopt.register
    class Fixed(lsopt.LocalSearch):
        name = "fixed"

        def choose(self, p, s):
            return move

    return Fixed


def test_running_a_cell_again_replaces_its_class():
    for move in (1, 2):
        defined = cell(move)
        assert lsopt.installed().select("fixed") == [defined]
        result = lsopt.evaluate("fixed", "nk:n=4,k=1", test_instances=1, steps=1, record=1, device="debug")
        assert result.runs[0].test.trajectories["moves"].item() == move


def test_an_installed_name_cannot_be_taken():
    with pytest.raises(lsopt.PluginError, match="the trainer name 'cma-es' is taken by lsopt"):
        lsopt.register(type("Thief", (cell(0),), {"name": "cma-es"}))
    with pytest.raises(lsopt.PluginError, match="not a subclass"):
        lsopt.register(dict)


def test_a_result_file_loads_once_its_objects_are_registered(tmp_path):
    problem = lsopt.FunctionProblem(lambda bits: bits.sum(1), n=5, name="onemax")
    network = lsopt.ModuleNetwork(torch.nn.Linear, name="linear")
    settings = TINY | {"steps": 2, "batch": 1, "device": "debug"}
    result = lsopt.run(problem, network=network, **settings, out=tmp_path / "result.h5")
    with pytest.raises(lsopt.InputError, match="Unknown problem 'onemax'"):
        lsopt.evaluate(result.path)
    lsopt.register(problem)
    lsopt.register(network)
    assert (lsopt.evaluate(result.path, device="debug").scores == result.scores).all()
    assert lsopt.evaluate(result.path, "onemax:n=9", test_instances=2, device="debug").scores.max() > 5
