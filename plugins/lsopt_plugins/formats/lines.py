"""The line structure that text formats share: comments, separators, header lines and their limits."""

import functools
import itertools
import re
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import lsopt

MAX_VARIABLES = 50_000_000
MAX_ENTRIES = 500_000_000
MAX_K = 24

NUMBER = r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
_CONTENT = re.compile(r"\S.*")
_RUN_OF_LINES = re.compile(r"\S(?s:.{0,16000}).*")
_DATA_LINE = re.compile(r"^[^\S\n]*+[^\s#%cC].*", re.MULTILINE)
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!)")
"""A cell that starts like a comment, and must not vanish like one."""
_HASH_COMMENT = re.compile(rf"#(?!{SPREADSHEET_ERROR.pattern[1:]}).*")
# A pattern that starts with a newline is searched many times faster than one that starts with ^.
_COMMENT_LINES = {
    "cC": re.compile(r"\n[ \t]*+[cC].*"),
    "%": re.compile(r"\n[ \t]*+%.*"),
    "#": re.compile(rf"\n[ \t]*+{_HASH_COMMENT.pattern}"),
}
_DECIMAL_COMMA = re.compile(r'[^\s,"]++\s++[^\s,]++\s++[-+.\d]++,\d')
_LONGEST_OPENING_LINE = 2**20

T = TypeVar("T")


def per_file(function: Callable[[lsopt.Text], T]) -> Callable[[lsopt.Text], T]:
    """Remember a result for as long as its file is held, since every format asks the same questions."""
    results: weakref.WeakKeyDictionary[lsopt.Text, T] = weakref.WeakKeyDictionary()

    @functools.wraps(function)
    def remembered(text: lsopt.Text) -> T:
        if text not in results:
            results[text] = function(text)
        return results[text]

    return remembered


def without_comment_lines(text: lsopt.Text, *kinds: str) -> lsopt.Text:
    """Empty the lines that start with "cC", "%" or "#", as asked. Lines keep their numbers."""
    content = text.content
    for marks in kinds:
        if (last := max(map(content.rfind, marks))) >= 0:
            # Most comments are at the top, so what follows the last one is not searched.
            end = content.find("\n", last) + 1 or len(content)
            content = _COMMENT_LINES[marks].sub("\n", "\n" + content[:end])[1:] + content[end:]
    return lsopt.Text(text.name, content)


def separator_of(line: str) -> str:
    """The semicolon or comma between a line's fields, or "" if only spaces part them."""
    if ";" in line:
        return ";"
    return "," if "," in line and not _DECIMAL_COMMA.match(line) else ""


@per_file
def numbers_of(text: lsopt.Text) -> lsopt.Text:
    """A file of numbers with no comments, and with spaces for the separators and quotes of a spreadsheet."""
    content = without_comment_lines(text, "cC", "%").content
    plain = lsopt.Text(text.name, _HASH_COMMENT.sub("", content) if "#" in content else content)
    for mark in filter(None, [separator_of(first_lines(plain, 1)[0]), '"']):
        plain = lsopt.Text(text.name, plain.content.replace(mark, " "))
    return plain


def runs_of_lines(text: lsopt.Text) -> Iterator[tuple[int, str]]:
    """A file in pieces of whole lines that fit the processor's cache, each with its first line's number."""
    number, position = 1, 0
    for run in _RUN_OF_LINES.finditer(text.content):
        number += text.content.count("\n", position, run.start())
        position = run.start()
        yield number, run[0]


def first_lines(text: lsopt.Text, count: int) -> list[str]:
    """The first lines that are not blank, and then empty strings up to `count`."""
    lines = [
        line[0][:_LONGEST_OPENING_LINE] for line in itertools.islice(_CONTENT.finditer(text.content), count)
    ]
    return lines + [""] * (count - len(lines))


@per_file
def opening(text: lsopt.Text) -> list[str]:
    """Up to twenty first lines of `numbers_of` that are not blank, in lower case and with single spaces."""
    found = itertools.islice(_DATA_LINE.finditer(text.content), 20)
    start = lsopt.Text(text.name, "\n".join(line[0][:_LONGEST_OPENING_LINE] for line in found))
    lines = (" ".join(line.lower().split()) for line in numbers_of(start).content.split("\n"))
    return list(filter(None, lines)) or [""]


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
