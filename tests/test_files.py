"""Holding an output path, on file systems with and without flock."""

import errno
import fcntl
import os

import pytest

from lsopt import files


@pytest.fixture(params=[None, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def failure(request, monkeypatch):
    def flock(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    if request.param:
        monkeypatch.setattr(fcntl, "flock", flock)
    return request.param


def test_a_path_has_one_holder_and_no_lock_is_left(failure, tmp_path):
    path = tmp_path / "new" / "r.h5"
    for _ in range(2):
        with files.claim(path, overwrite=True):
            with (
                pytest.raises(files.Busy, match="Another lsopt") as refusal,
                files.claim(path, overwrite=True),
            ):
                pass
            assert (".r.h5.lock" in str(refusal.value)) == bool(failure)
            assert files.is_claimed(path)
            files.write_file(path, b"content")
        assert list(path.parent.iterdir()) == [path]


def test_what_a_kill_left_is_removed_by_the_next_holder(tmp_path):
    for name in (".r.h5.lock", ".r.h5.0123abcd.tmp", ".other.h5.0123abcd.tmp"):
        (tmp_path / name).touch()
    with files.claim(tmp_path / "r.h5", overwrite=False):
        pass
    assert [file.name for file in tmp_path.iterdir()] == [".other.h5.0123abcd.tmp"]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "r.h5").touch(0o600)
    files.write_file(path, b"content")
    assert (path.stat().st_mode & 0o777, path.read_bytes()) == (0o600, b"content")


def test_hidden_files_are_those_below_the_given_folder(tmp_path):
    for name in ("b", "a/c", "a/.d", ".e/f"):
        (tmp_path / ".top" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / ".top" / name).touch()
    assert [file.name for file in files.visible_files(tmp_path / ".top")] == ["c", "b"]
