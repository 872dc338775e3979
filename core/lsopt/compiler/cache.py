"""Keeps what the compilers make on disk, each file under the digest of all that went into it.

A file starts with its checksum, since damaged machine code would crash the process that ran it.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path

from lsopt.compiler.linker import digest
from lsopt.files import replacing

_CHECKSUM_BYTES = 32


class NotPortable(bytes):
    """A result that holds addresses of this process, and so must not be kept."""


def cached(name: str, build: Callable[[], bytes]) -> bytes:
    """The content kept under `name`, or else that of `build()`. A bad cache costs time, never the run."""
    with contextlib.suppress(OSError, RuntimeError):  # the latter if there is no home folder
        stored = (_folder() / name).read_bytes()
        if stored[:_CHECKSUM_BYTES] == _checksum(name, content := stored[_CHECKSUM_BYTES:]):
            return content
    content = build()
    if not isinstance(content, NotPortable):
        with contextlib.suppress(OSError, RuntimeError), replacing(_folder() / name) as temporary:
            temporary.write_bytes(_checksum(name, content) + content)
    return content


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _folder() -> Path:
    if chosen := os.environ.get("LSOPT_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lsopt"


def sources_digest(paths: Iterable[Path]) -> str:
    return digest([hashlib.sha256(path.read_bytes()).digest() for path in sorted(paths)])


@functools.cache
def toolchain() -> str:
    """A digest of this compiler and of the libraries under it. It imports none of them."""
    here = Path(__file__).parent
    versions = [metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    return digest(sources_digest([*here.glob("*.py"), here.parent / "lanes.py"]), sys.version, versions)
