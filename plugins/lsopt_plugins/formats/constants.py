"""What the comments of a quadratic model's file add to its entries: a constant, a scale and the vartype."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import lsopt
from lsopt_plugins.formats.lines import NUMBER, line_at, per_file, quote
from lsopt_plugins.formats.tokens import exact_number
from lsopt_plugins.weights import Exact, Weights, simplest

_COMMENT = re.compile(r"[#%].*|^[ \t]*+[cC].*", re.MULTILINE)
_KEYWORDS = ("vartype", "offset", "constant", "scale")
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
    stated: dict[str, Exact | str] = {}

    def state(key: str, value: Exact | str, position: int) -> None:
        if stated.setdefault(key, value) != value:
            raise text.error(line_at(text, position), f"an earlier comment gives another {key}.")

    for comment in _COMMENT.finditer(text.content, 0, _end_of_keywords(text)):
        words = comment[0].strip().lstrip("#%") if comment[0][0] in "#%" else comment[0].strip()[1:]
        vartype = _VARTYPE.search(words)
        if vartype and vartype[1].upper() not in ("SPIN", "BINARY"):
            cause = f"the vartype must be SPIN or BINARY, not {quote(vartype[1])}."
            raise text.error(line_at(text, comment.start()), cause)
        if vartype:
            state("vartype", vartype[1].upper(), comment.start())
        fields = _FIELDS.split(words.strip(" \t,;"))
        # Prose may mention a scale. A comment declares one only if that, or the vartype, is its subject.
        for field in fields if vartype or _CONSTANT.match(fields[0]) else ():
            if found := _CONSTANT.fullmatch(field.rstrip()):
                key = "scale" if found[1].lower() == "scale" else "offset"
                if not (re.fullmatch(NUMBER, found[2]) and math.isfinite(float(found[2]))):
                    cause = (
                        f"this comment gives the {key} as {quote(found[2])}, which is not a finite number."
                    )
                    raise text.error(line_at(text, comment.start()), cause)
                state(key, exact(exact_number(found[2])), comment.start())
    return Constants(**stated)  # type: ignore[arg-type]


def _end_of_keywords(text: lsopt.Text) -> int:
    """The end of the last line that may hold a constant, so that the lines of entries are not searched."""
    last = max(map(text.content.rfind, "#%cC"))
    if last < 0:
        return 0
    lowered = text.content[: text.content.find("\n", last) + 1 or None].lower()
    return len(lowered) if any(word in lowered for word in _KEYWORDS) else 0


def _spelt(number: Exact) -> str:
    return str(number) if isinstance(number, int) else repr(float(number))
