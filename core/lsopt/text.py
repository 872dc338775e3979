"""Users' text in file names and on terminals."""

import re
from typing import Any


def slug(text: str, length: int = 100) -> str:
    """Text as part of a file name, of at most `length` bytes."""
    words = re.sub(r"[\W_]+", "-", text.replace("=", "").lower()).strip("-")
    return words.encode()[:length].decode(errors="ignore") or "unnamed"


def printable(text: Any) -> str:
    """Text on one line, with control characters spelt out so that they steer no terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
