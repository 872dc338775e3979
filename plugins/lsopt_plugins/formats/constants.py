"""What the comments of a quadratic model's file add to its entries: a constant, a scale and the vartype."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import lsopt
from lsopt_plugins.formats.lines import NUMBER, line_at, per_file, quote
from lsopt_plugins.formats.tokens import exact_number
from lsopt_plugins.weights import Exact, Weights, simplest

_COMMENT = re.compile(r"(?:[#%]++|^[ \t]*+[cC])(.*)")
_KEYWORD = re.compile(r"(?:vartype|offset|constant|scale).*", re.IGNORECASE)
_VARTYPE = re.compile(r"""\bvartype[ \t]*+[=:][ \t]*+['"]?(?:Vartype\.)?(\w*+)['"]?""", re.IGNORECASE)
_CONSTANT = re.compile(
    r"[ \t]*+(scale|(?:objective|energy)?[ _]?offset|constant(?: term(?: of objective)?)?)"
    r"[ \t,]*+[=:]?[ \t]*+([-+.\d].*|nan|inf)",
    re.IGNORECASE,
)
_FIELDS = re.compile(r"[,;](?=[ \t]*+[a-z])|[ \t](?=(?:offset|scale)=)", re.IGNORECASE)


@dataclass(frozen=True)
class Constants:
    """The objective is scale · (offset + the sum of the entries), as in QUBOTools and bqpjson."""

    offset: Exact = 0
    scale: Exact = 1
    vartype: str = ""
    """SPIN or BINARY, if it is stated."""

    @property
    def note(self) -> str:
        """The words that tell the user what was applied."""
        offset = f"constant {_spelt(self.offset)} added" if self.offset else ""
        return ", then ".join(filter(None, [offset, f"scaled by {_spelt(self.scale)}" * (self.scale != 1)]))

    @property
    def scaled_offset(self) -> Exact:
        return simplest(Fraction(self.offset * self.scale))


def exact(number: Any) -> Exact:
    """A number as the decimal that it shows, like any weight."""
    weights = Weights.from_array([number])
    return simplest(Fraction(weights.values.item()) / weights.denominator)


@per_file
def constants_of(text: lsopt.Text) -> Constants:
    """Read comments such as `# ObjectiveOffset 5`, `c scale : 2` and `# Ising model, vartype=SPIN`."""
    stated: dict[str, Any] = {}
    for position, comment in _comments_with_keywords(text.content):
        try:
            for key, value in _declarations(comment):
                if stated.setdefault(key, value) != value:
                    raise ValueError(f"an earlier comment gives another {key}.")
        except ValueError as error:
            raise text.error(line_at(text, position), str(error)) from None
    return Constants(**stated)


def unapplied_note(text: lsopt.Text) -> str:
    """For a graph, which has no constant: the words that say so, if a comment gives one."""
    with contextlib.suppress(lsopt.InputError):
        if not constants_of(text).note:
            return ""
    return "the scale or offset in a comment does not apply to a cut"


def _comments_with_keywords(content: str) -> Iterator[tuple[int, str]]:
    # Most comments are at the top, so what follows the last one is not searched.
    last = max(map(content.rfind, "#%cC"))
    end = 0 if last < 0 else content.find("\n", last) + 1 or len(content)
    for found in _KEYWORD.finditer(content, 0, end):
        start = content.rfind("\n", 0, found.start()) + 1
        if comment := _COMMENT.search(content[start : found.end()]):
            yield start, comment[1]


def _declarations(comment: str) -> Iterator[tuple[str, Exact | str]]:
    if vartype := _VARTYPE.search(comment):
        if vartype[1].upper() not in ("SPIN", "BINARY"):
            raise ValueError(f"the vartype must be SPIN or BINARY, not {quote(vartype[1])}.")
        yield "vartype", vartype[1].upper()
    fields = _FIELDS.split(comment.strip(" \t,;"))
    # Prose may mention a scale. A comment declares one only if that, or the vartype, is its subject.
    if not (vartype or _CONSTANT.match(fields[0])):
        return
    for found in filter(None, (_CONSTANT.fullmatch(field.rstrip()) for field in fields)):
        key, number = "scale" if found[1].lower() == "scale" else "offset", found[2]
        if not (re.fullmatch(NUMBER, number) and math.isfinite(float(number))):
            raise ValueError(
                f"this comment gives the {key} as {quote(number)}, which is not a finite number."
            )
        yield key, exact(exact_number(number))


def _spelt(number: Exact) -> str:
    return str(number) if isinstance(number, int) else repr(float(number))
