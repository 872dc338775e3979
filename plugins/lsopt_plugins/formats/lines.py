"""The line structure that text formats share: comments, header lines and their limits."""

import itertools
import re
from dataclasses import dataclass

import lsopt

MAX_VARIABLES = 50_000_000
MAX_ENTRIES = 500_000_000
MAX_K = 24

NUMBER = r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
_CONTENT = re.compile(r"\S.*")
_SPACES = re.compile(r"\s\s++|[^\S ]")
_HASH_COMMENT = re.compile(r"#.*")
# A pattern that starts with a newline is searched many times faster than one that starts with ^.
_C_COMMENT = re.compile(r"\n[ \t]*+[cC].*")


def without_hash_comments(text: lsopt.Text) -> lsopt.Text:
    """Drop everything from a `#` to the end of its line. Lines keep their numbers."""
    return lsopt.Text(text.name, _HASH_COMMENT.sub("", text.content))


def without_c_comments(text: lsopt.Text) -> lsopt.Text:
    """Empty the lines that start with `c`. Lines keep their numbers."""
    return lsopt.Text(text.name, _C_COMMENT.sub("\n", "\n" + text.content)[1:])


def opening(text: lsopt.Text, count: int) -> list[str]:
    """The first lines that are neither blank nor comments, in lower case and with single spaces."""
    lines = (found[0].partition("#")[0].lower() for found in _CONTENT.finditer(text.content))
    kept = (_SPACES.sub(" ", line).rstrip() for line in lines if line and not line.startswith("c"))
    return list(itertools.islice(itertools.chain(kept, itertools.repeat("")), count))


def quote(words: str) -> str:
    """Part of a file, short enough for a message."""
    return repr(words if len(words) <= 40 else words[:40] + "...")


def line_at(text: lsopt.Text, position: int) -> int:
    """The number, from 1, of the line that holds a character."""
    return text.content.count("\n", 0, position) + 1


@dataclass(frozen=True)
class Header:
    """A line that announces what follows it."""

    text: lsopt.Text
    fields: tuple[str, ...]
    end: int

    @classmethod
    def read(cls, text: lsopt.Text, pattern: str, form: str, start: int = 0) -> "Header":
        """Match the first non-blank line from `start` to `pattern`, whose groups become the fields."""
        line = _CONTENT.search(text.content, start)
        if not line:
            raise text.error(None, f"the file ends before its line `{form}`.")
        found = re.fullmatch(pattern, " ".join(line[0][:1000].split()), re.IGNORECASE | re.ASCII)
        if not found:
            raise text.error(line_at(text, line.start()), f"expected `{form}`, found {quote(line[0])}.")
        return cls(text, found.groups(""), line.end())

    def error(self, cause: str) -> lsopt.InputError:
        """Build the error for this line."""
        return self.text.error(line_at(self.text, self.end), cause)

    def size(self, field: int, what: str, low: int = 0, high: int = MAX_ENTRIES) -> int:
        """A field of digits, within limits."""
        value = int(self.fields[field])
        if not low <= value <= high:
            raise self.error(f"{what} must be from {low} to {high:,}, not {value:,}.")
        return value

    def variables(self, field: int) -> int:
        """A field that gives the number of variables."""
        return self.size(field, "the number of variables", 1, MAX_VARIABLES)
