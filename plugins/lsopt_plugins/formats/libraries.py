"""Turns the failures of code that knows no file name into messages that give it."""

import contextlib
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
