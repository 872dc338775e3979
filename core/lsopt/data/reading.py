"""Opens instance files, and hands each to its format."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsopt.catalog.registry import create, installed
from lsopt.errors import InputError
from lsopt.interfaces.format import Format, Reading, Text

MAX_CHARACTERS = 2**31
_BLOCK = 2**22
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_text(path: str | os.PathLike[str]) -> Text:
    """Read a text file. One whose name ends in .gz, .bz2 or .xz is decompressed."""
    name = os.fspath(path)
    opener = _OPENERS.get(Path(name).suffix.lower(), open)
    blocks: list[str] = []
    try:
        # Undecodable bytes are harmless in comments, and no format accepts their stand-in elsewhere.
        with opener(name, "rt", encoding="utf-8-sig", errors="replace") as file:
            size = 0
            while size <= MAX_CHARACTERS and (block := file.read(_BLOCK)):
                blocks.append(block)
                size += len(block)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged archive ({error})"
        raise InputError(f"{name}: {cause}.") from None
    if size > MAX_CHARACTERS:
        raise InputError(f"{name}: the content is longer than the limit of {MAX_CHARACTERS:,} characters.")
    return Text(name, "".join(blocks))


def read_file(
    path: str | os.PathLike[str], format: str | Format | None = None
) -> tuple[Format, list[Reading]]:
    """Read every instance in a file, with the given format or the only installed one that matches."""
    chosen = None if format is None else create(Format, format)
    text = read_text(path)
    if not text.content or text.content.isspace():
        raise text.error(None, "the file is empty.")
    chosen = chosen or _detect(text)
    return chosen, chosen.read(text)


def _detect(text: Text) -> Format:
    formats = [plugin() for _, plugin in sorted(installed().of(Format).items())]
    matching = [candidate for candidate in formats if candidate.matches(text)]
    matching = [candidate for candidate in matching if text.ending in candidate.endings] or matching
    if len(matching) == 1:
        return matching[0]
    if matching:
        choices = "".join(f"\n  --format {candidate.name}: {candidate.summary()}" for candidate in matching)
        raise text.error(None, f"several formats fit, and they give different answers. Choose one:{choices}")
    names = ", ".join(candidate.name for candidate in formats)
    raise text.error(None, f"the format was not recognised. Name it with --format, one of: {names}.")
