"""Contexts in which readers call other code: for messages that name the file, and for speed."""

import contextlib
import gc
from collections.abc import Iterator

import lsopt


@contextlib.contextmanager
def reported(name: str, what: str) -> Iterator[None]:
    """Around another library's reader, which may raise anything on a damaged file."""
    try:
        yield
    except lsopt.InputError:
        raise
    except Exception as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error) or type(error).__name__
        raise lsopt.InputError(f"{name}: not a readable {what}: {cause[:200].rstrip('.')}.") from None


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Around the conversion of an object that came from a file."""
    try:
        yield
    except lsopt.InputError as error:
        raise lsopt.InputError(f"{name}: {error}") from None


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Around the making of millions of small objects, in which a search for cycles would take longest."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
