"""Opens instance files, and hands each file or Python object to its format."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, AnyStr

from lsopt.catalog.registry import create
from lsopt.data import recognition
from lsopt.errors import InputError
from lsopt.interfaces.format import Format, Reading, Text

MAX_CHARACTERS = 2**31
MAX_EXPANSION = 300
"""How many times its own size a compressed file may hold. Instances compress far less well."""
ANY_EXPANSION = 2**26
"""A compressed file may hold this many characters, however small it is."""
_BLOCK = 2**22
_SIGNATURE_BYTES = 16
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_text(path: str | os.PathLike[str]) -> Text:
    """Read a text file.

    Args:
        path: The file. One whose name ends in .gz, .bz2 or .xz is decompressed.

    Returns:
        Its name and its content.

    Example:
        >>> read_text("G14.txt.gz").content[:8]  # doctest: +SKIP
        '800 4694'
    """
    name = os.fspath(path)
    with _opened(name) as file:
        return _decoded(name, file)


def read_file(
    path: str | os.PathLike[str], format: str | Format | None = None
) -> tuple[Format, list[Reading]]:
    """Read every instance in a file.

    Args:
        path: The file, perhaps compressed.
        format: A format or its spec. Without one, the file's content and ending must leave no doubt.

    Returns:
        The format, and a reading for each instance.

    Example:
        >>> format, [reading] = read_file("G14.txt.gz")  # doctest: +SKIP
        >>> format.name, reading.model.n  # doctest: +SKIP
        ('maxcut', 800)
    """
    chosen = None if format is None else create(Format, format)
    name = os.fspath(path)
    with _opened(name) as file:
        if binary := recognition.binary_format(name, file.peek(_SIGNATURE_BYTES), chosen):
            return binary, binary.load(name, b"".join(_blocks(name, file)))
        text = _decoded(name, file)
    if not text.content or text.content.isspace():
        chosen = recognition.format_of_empty(text, chosen)
    chosen = chosen or recognition.text_format(text)
    return chosen, chosen.read(text)


def read_object(given: Any, format: str | Format | None = None) -> Reading:
    """The instance that a Python object stands for, in the given format or the only one that accepts it."""
    if isinstance(given, Iterator):  # several formats will look at it
        given = list(given)
    return (recognition.object_format(given) if format is None else create(Format, format)).convert(given)


@contextlib.contextmanager
def _opened(name: str) -> Iterator[io.BufferedReader]:
    try:
        with _OPENERS.get(Path(name).suffix.lower(), open)(name, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged archive ({error})"
        raise InputError(f"{name}: {cause}.") from None


def _decoded(name: str, file: io.BufferedReader) -> Text:
    # Undecodable bytes are harmless in comments, and no format accepts their stand-in elsewhere.
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as decoder:
        return Text(name, "".join(_blocks(name, decoder)))


def _blocks(name: str, file: IO[AnyStr]) -> Iterator[AnyStr]:
    """A file's content in pieces, refused as soon as it is too long."""
    path, size = Path(name), 0
    expansion = max(ANY_EXPANSION, MAX_EXPANSION * path.stat().st_size) if path.is_file() else MAX_CHARACTERS
    while block := file.read(_BLOCK):
        size += len(block)
        if size > MAX_CHARACTERS:
            cause = f"the content is longer than the limit of {MAX_CHARACTERS:,} characters."
            raise InputError(f"{name}: {cause}")
        if size > expansion:
            cause = f"it expands to over {MAX_EXPANSION} times its size, which is the limit."
            raise InputError(f"{name}: {cause} If it is an instance, decompress it first.")
        yield block
