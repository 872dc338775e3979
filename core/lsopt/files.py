"""Writing files so that a kill, a full disk or a second process loses nothing."""

import contextlib
import glob
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lsopt.errors import InputError, LsoptError

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty temporary file that takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        temporary.touch()
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _remove_temporaries(path: Path) -> None:
    for temporary in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}.tmp"):
        temporary.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | memoryview) -> None:
    """Replace `path` with `content`, whole or not at all. It keeps its permissions."""
    try:
        with replacing(path.resolve()) as temporary, temporary.open("wb") as file:
            with contextlib.suppress(OSError):  # the file may be new, or its file system have no permissions
                shutil.copymode(path, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        kept = " Its earlier content is intact." if path.is_file() else ""
        raise LsoptError(f"Cannot write {path}: {error.strerror}.{kept}") from error


def visible_files(path: Path) -> list[Path]:
    """A file itself, or the files under a folder in the order of their names, without hidden ones."""
    if not path.is_dir():
        return [path]
    found = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in found if not any(part[0] == "." for part in file.relative_to(path).parts)]


class Busy(InputError):
    """Another process holds a lock."""


def _has_flock(folder: Path) -> bool:
    """Many cluster file systems have none."""
    if sys.platform == "win32":
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as probe:
        try:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


@contextlib.contextmanager
def locked(lock_file: Path, refusal: str) -> Iterator[None]:
    """Hold a lock, or raise Busy with `refusal`. Without flock, the file's existence is the lock."""
    import filelock

    by_kernel = _has_flock(lock_file.parent)
    lock = (filelock.FileLock if by_kernel else filelock.SoftFileLock)(lock_file, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Busy(refusal if by_kernel else f"{refusal} If it was killed, delete {lock_file}.") from None
    try:
        yield
    finally:
        if by_kernel:  # the other kind removes its file itself
            with contextlib.suppress(OSError):
                lock_file.unlink()
        lock.release()


def _lock_file(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.lock")


def is_claimed(path: Path) -> bool:
    """Whether a job holds this path, or held it until it was killed."""
    return _lock_file(path).exists()


@contextlib.contextmanager
def claim(path: Path, overwrite: bool) -> Iterator[None]:
    """Hold an output path for the length of a job, after checking that it can and may be written.

    Raises Busy if another process holds it.
    """
    with contextlib.ExitStack() as hold:
        try:
            if path.exists() and not path.is_file():
                raise InputError(
                    f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}."
                )
            was_killed = is_claimed(path)
            _lock_file(path).parent.mkdir(parents=True, exist_ok=True)
            refusal = f"Another lsopt process is writing {path}. Choose another --out."
            hold.enter_context(locked(_lock_file(path), refusal))
        except OSError as error:
            cause = "a part of its path is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"Cannot write {path}: {cause}.") from None
        if was_killed:  # only then, for a suite would otherwise list its folder once for each cell
            _remove_temporaries(path.resolve())
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another --out, or pass --force to overwrite it.")
        yield
