"""Result files: their layout, their checksum, and what a stranger's file can and cannot do."""

import dataclasses
import json
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import lsopt
from support import TINY

DATA = Path(__file__).parent.parent / "data"


def test_plain_h5py_reads_a_result_and_finds_no_pickle(tmp_path):
    result = lsopt.run(out=tmp_path / "r.h5", name="naïve <b>", **TINY)
    with h5py.File(tmp_path / "r.h5") as file:
        assert file.attrs["format_version"] == 1
        assert file["settings"].attrs["name"] == "naïve <b>"
        assert file["settings"].attrs["network"] == "deepsets:hidden=10x5,remix=true,activation=tanh"
        assert file["versions"].attrs["numpy"] == np.__version__
        np.testing.assert_array_equal(file["runs/0/test/scores"], result.scores[0])
        kinds = set()
        file.visititems(lambda _, item: kinds.add(getattr(item, "dtype", np.dtype(int)).kind))
    assert kinds <= set("iufS")
    assert lsopt.load(tmp_path / "r.h5").summary() == result.summary()


def test_a_format_1_file_opens_whole():
    result = lsopt.load(DATA / "format-1.h5")
    first, second = result.runs
    assert (result.status, result.settings["problem"]) == ("interrupted", "nk:n=12,k=8,neighbours=random")
    assert first.weights.shape == second.resume["memory"]["policy"].shape == (166,)
    assert len(first.training["kl"]) == len(first.validation["score"]) == first.generation == 4
    assert first.test.solutions.shape == (3, 12)
    assert first.test.trajectories["moves"].shape == (1, 24)
    assert result.baseline.test.scores.shape == (3, 2)
    assert result.test.mean == pytest.approx(lsopt.evaluate(result).test.mean, abs=0.02)


def test_newer_damaged_and_foreign_files_are_named(tmp_path):
    path = Path(shutil.copy(DATA / "format-1.h5", tmp_path / "r.h5"))
    whole = path.read_bytes()
    weights = lsopt.load(path).runs[0].weights.tobytes()
    for content in (whole[: len(whole) // 2], b"", whole.replace(weights, weights[::-1])):
        path.write_bytes(content)
        with pytest.raises(lsopt.InputError, match=r"r\.h5 is damaged"):
            lsopt.load(path)
    with h5py.File(path, "w"):
        pass
    with pytest.raises(lsopt.InputError, match="not an lsopt result"):
        lsopt.load(path)
    with h5py.File(path, "w") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(lsopt.InputError, match=r"format 2.*Upgrade"):
        lsopt.load(path)


@pytest.fixture
def sealed(tmp_path):
    lsopt.save(lsopt.load(DATA / "format-1.h5"), tmp_path / "r.h5")
    return tmp_path / "r.h5"


def test_no_flipped_bit_reaches_the_parser(sealed, monkeypatch):
    whole = sealed.read_bytes()
    monkeypatch.setattr(h5py, "File", lambda *_, **__: pytest.fail("HDF5 was given a damaged file"))
    in_the_header = [0, 8 * 80, 8 * 511, 8 * 512]
    for bit in [*in_the_header, *np.random.default_rng(0).integers(8 * len(whole), size=250)]:
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        sealed.write_bytes(damaged)
        with pytest.raises(lsopt.InputError, match="is damaged"):
            lsopt.load(sealed, brief=True)


@pytest.mark.parametrize("path", sorted(DATA.glob("*.h5")), ids=lambda path: path.stem)
def test_a_released_file_is_saved_again_with_all_that_it_held(path, tmp_path):
    def everything(path):
        with h5py.File(path) as file:
            found = {"": dict(file.attrs)}
            file.visititems(
                lambda name, item: found.update({name: dict(item.attrs) or getattr(item, "shape", 0)})
            )
            return found | {
                name: file[name][()] for name in found if name and isinstance(file[name], h5py.Dataset)
            }

    lsopt.save(lsopt.load(path), tmp_path / "again.h5")
    np.testing.assert_equal(everything(tmp_path / "again.h5"), everything(path))


def test_settings_are_typed_and_read_as_the_flat_table():
    flat = {
        "name": "x",
        "steps": "4N",
        "time_limit": 0.5,
        "test": "a",
        "restarts": 3,
        "of_a_later_release": 1,
    }
    settings = lsopt.Settings.from_flat(flat)
    assert settings.budget == lsopt.Budget("4N", seconds=0.5)
    assert (settings.data.test, settings.testing.restarts, settings.method.encoder) == ("a", 3, None)
    assert settings == flat and json.loads(json.dumps(dict(settings))) == flat
    assert (settings | {"restarts": 4, "test": None}).data.test is None
    with pytest.raises(TypeError, match="restarts cannot be 'many'"):
        settings | {"restarts": "many"}


def test_a_file_that_points_into_another_is_refused(tmp_path):
    path = shutil.copy(DATA / "format-1.h5", tmp_path)
    with h5py.File(path, "r+") as file:
        del file["runs/0/weights"]
        file["runs/0/weights"] = h5py.ExternalLink(str(DATA / "format-1.h5"), "runs/0/weights")
    with pytest.raises(lsopt.InputError, match="weights points outside the file"):
        lsopt.load(path)


def test_a_file_does_not_steer_the_terminal(cli):
    result = lsopt.load(DATA / "format-1.h5")
    result.settings |= {"name": "a\x1b[2Jb", "problem_label": "c\x9b2Jd"}
    lsopt.save(result, "r.h5")
    shown = cli("show", "r.h5").stdout
    assert r"a\x1b[2Jb" in shown and r"c\x9b2Jd: 3 test instances" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_file_does_not_choose_what_is_imported(cli, tmp_path, monkeypatch):
    (tmp_path / "its_own_module.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    result = lsopt.load(DATA / "format-1.h5")
    runs = [
        dataclasses.replace(run, test=dataclasses.replace(run.test, trajectories={}))
        for run in result.runs[:1]
    ]
    settings = result.settings | {"problem": "gym:id=its_own_module:CartPole-v1", "runs": 1}
    lsopt.save(dataclasses.replace(result, settings=settings, runs=runs, status="complete"), "r.h5")
    for command in (
        ["eval", "r.h5"],
        ["plot", "strategy", "r.h5", "--out=p.png"],
        ["run", "--resume", "--out=r.h5"],
    ):
        assert "would import the module its_own_module" in cli(*command, code=2).stderr
    assert "<table" in lsopt.leaderboard("r.h5").render("html")
    assert "its_own_module" not in sys.modules
    lsopt.create(lsopt.Problem, settings.data.problem).generate(np.random.default_rng(0))  # the user's choice
    assert sys.modules.pop("its_own_module")
