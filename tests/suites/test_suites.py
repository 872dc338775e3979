"""Suite files and the built-in suites."""

import pytest

import lsopt
from lsopt.catalog.specs import problems_of
from lsopt.data import instances
from lsopt.data.fingerprints import digest
from lsopt.suites.grid import cells_of

GRID = """
seeds = 2
generations = 7
problems = ["nk:n=20,k=2", { name = "mine", test = "data", steps = "4N" }]

[[methods]]
name = "learned"
encoder = "raw"
published = { mine = 0.5 }

[[methods]]
method = "tabu"
"""


@pytest.fixture
def read(tmp_path):
    def cells(text, encoding="utf-8"):
        (tmp_path / "my suite é.toml").write_bytes(text.encode(encoding))
        return cells_of(str(tmp_path / "my suite é.toml"))

    return cells


def test_a_file_expands_to_methods_by_problems_by_seeds(read, tmp_path):
    cells = read(GRID)
    assert [(cell.file_name, cell.published) for cell in cells] == [
        ("nk-n20-k2_learned_seed0.h5", None),
        ("nk-n20-k2_learned_seed1.h5", None),
        ("mine_learned_seed0.h5", 0.5),
        ("mine_learned_seed1.h5", 0.5),
        ("nk-n20-k2_tabu_seed0.h5", None),
        ("mine_tabu_seed0.h5", None),
    ]
    assert cells[1].settings == {"generations": 7, "problem": "nk:n=20,k=2", "encoder": "raw", "seed": 1}
    assert cells[5].settings == {"test": str(tmp_path / "data"), "steps": "4N", "method": "tabu", "seed": 0}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GRID.replace("\n", "\r\n"), "utf-8-sig"),
        (GRID.replace("\n", "\r"), "utf-8"),
        (GRID.replace("seeds", "Seeds").replace("[[methods]]", "[[METHODS]]"), "utf-8"),
    ],
)
def test_other_ways_to_save_a_file_read_the_same(read, text, encoding):
    assert read(text, encoding) == read(GRID)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no method"),
        ("seeds = \n", "not valid TOML.*line 1"),
        ("[[methods]]\nencodr = 'raw'", "method 1 'encodr'. Did you mean 'encoder'"),
        ("[[methods]]\ngenerations = '5'", "generations must be a whole number"),
        ("[[methods]]\ngenerations = true", "generations must be a whole number"),
        ("[methods]\nname = 'a'", r"a list of \[\[methods\]\]"),
        ("seeds = 0\n[[methods]]", "seeds must be"),
        ("seeds = 1000000000\n[[methods]]", "more than 100,000 cells"),
        ("methods = [{name = 'a+'}, {name = 'A'}]", "would share the file default_a_seed0.h5"),
        ("methods = ['tabu', 'tabu']", "two cells are called"),
        ("methods = [{method = 'tabu', generations = 5}]", "takes no generations"),
        ("work = [1]\n[[methods]]", "work must be a number"),
        ("[[methods]]\npublished = {other = 1}", "Unknown problem among the published"),
        ("[[methods]]\npublished = nan", "must be a number"),
        ("[[methods]]\nname = 'M\ufffdller'", "line 2.*UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, text, message):
    with pytest.raises(lsopt.InputError, match=f"my suite é.toml.*{message}"):
        read(text)


def test_a_name_cannot_lead_out_of_the_folder(read):
    (cell,) = read(f"[[methods]]\nname = '../../{'é' * 300}'")
    assert "/" not in cell.file_name and len(cell.file_name.encode()) < 230


@pytest.mark.parametrize(
    ("suite", "cells", "published"),
    [("quick", 7, 0), ("neuro-ls", 52, 44), ("ppo-ablation", 46, 46), ("cartpole:seeds=1", 13, 7)],
)
def test_built_in_suites_are_valid_and_complete(suite, cells, published, tmp_path):
    report = lsopt.bench(suite, tmp_path / "out", dry_run=True)
    assert [outcome.status for outcome in report.outcomes] == ["missing"] * cells
    assert sum(cell.published is not None for cell in cells_of(suite)) == published
    assert not (tmp_path / "out").exists()


def test_this_numpy_draws_the_instances_that_the_suites_pin():
    pins = {
        (cell.settings["problem"], cell.settings["test_instances"], cell.fingerprint)
        for suite in ("quick", "neuro-ls", "ppo-ablation", "cartpole")
        for cell in cells_of(suite)
    }
    for problem, count, pin in pins:
        assert digest(instances.generated(problems_of(problem), "test", count).fingerprints) == pin


def test_only_a_budget_other_than_the_published_one_is_remarked_on():
    assert {cell.remark for cell in cells_of("ppo-ablation")} == {""}
    for cell in cells_of("ppo-ablation:generations=1000"):
        assert cell.settings["generations"] == 1000
        assert cell.remark.startswith("Reduced budget: 1,000") and "19,000" in cell.remark
