"""Writing files so that a kill, a full disk or a second process loses nothing."""

import contextlib
import glob
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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


def write_file(path: Path, content: bytes | memoryview) -> None:
    """Replace `path` with `content`, whole or not at all."""
    try:
        with replacing(path.resolve()) as temporary, temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        kept = " Its earlier content is intact." if path.is_file() else ""
        raise LsoptError(f"Cannot write {path}: {error.strerror}.{kept}") from error


def _lock(path: Path) -> Any:
    import filelock

    real = path.resolve()
    return filelock.FileLock(real.with_name(f".{real.name}.lock"), blocking=False)


def is_claimed(path: Path) -> bool:
    """Whether a job holds this path, or held it until it was killed."""
    return Path(_lock(path).lock_file).exists()


@contextlib.contextmanager
def claim(path: Path, overwrite: bool) -> Iterator[None]:
    """Hold an output path for the length of a job, after checking that it can and may be written."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}.")
        lock = _lock(path)
        Path(lock.lock_file).parent.mkdir(parents=True, exist_ok=True)
        Path(lock.lock_file).touch()  # filelock would report some failures to create it as contention
        lock.acquire()
    except TimeoutError:
        raise InputError(f"Another lsopt process is writing {path}. Choose another --out.") from None
    except OSError as error:
        cause = "a part of its path is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write {path}: {cause}.") from None
    try:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another --out, or pass --force to overwrite it.")
        for left_by_a_kill in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}.tmp"):
            left_by_a_kill.unlink(missing_ok=True)
        yield
    finally:
        with contextlib.suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
