"""Finds the format of a file or a Python object. In doubt it asks, for a wrong guess would go unseen."""

import re
from typing import Any

from lsopt.catalog.registry import installed
from lsopt.errors import InputError
from lsopt.interfaces.format import Format, Text

_OPENING = 2**16
_USE_PENALTIES = "which lsopt does not read. Write its constraints as penalties, and save it as a QUBO."
_UNREAD_MODELS = {
    "an MPS file": (".mps", r"^ROWS[ \t]*+$"),
    "an OPB file of pseudo-Boolean constraints": (".opb", r"^\* #variable=|^min:|^[+-]?\d++ ~?x\d.*+(?<=;)$"),
    "an LP file": (".lp", r"(?i)^[ \t]*+(?:minimi[sz]e|maximi[sz]e|subject to)[ \t]*+$"),
    "a QPLIB file": (".qplib", r"\AQPLIB_"),
}
"""Files of constrained models, by their ending or a line near their start."""
_UNREAD_BINARIES = {
    rb"\x80[\x02-\x05]": "a pickle, which lsopt never loads, since that can run any code. Load it "
    "yourself, and pass the object to lsopt.solve.",
    rb"DIMOD(?!BQM)": "a dimod model other than a BQM. Convert it first, as dimod.cqm_to_bqm does.",
    rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ": "compressed. Give it the ending of its compression: .gz, .bz2 or .xz.",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8.",
}


def binary_format(name: str, start: bytes, chosen: Format | None) -> Format | None:
    """The format whose signature a file starts with. None stands for a text file."""
    for candidate in [chosen, *_formats()] if chosen else _formats():
        if start.startswith(candidate.signatures):
            if chosen and candidate is not chosen:
                raise InputError(
                    f"{name}: this is a binary file of format {candidate.name}, not {chosen.name}."
                )
            return candidate
    for pattern, what in _UNREAD_BINARIES.items():
        if re.match(pattern, start):
            raise InputError(f"{name}: this file is {what}")
    return None


def text_format(text: Text) -> Format:
    """The only format that matches a file. If several do, or none, its ending may decide."""
    formats = _formats()
    matching = [candidate for candidate in formats if candidate.matches(text)]
    matching = [each for each in matching or formats if text.ending in each.endings] or matching
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise _question(text, matching)
    for what, (ending, line) in _UNREAD_MODELS.items():
        if text.ending == ending or re.search(line, text.content[:_OPENING], re.MULTILINE):
            raise text.error(None, f"this is {what}, {_USE_PENALTIES}")
    names = ", ".join(candidate.name for candidate in formats)
    start = text.content[:_OPENING].lstrip().partition("\n")[0][:40]
    cause = f"the format was not recognised in a file that starts with {start!r}."
    raise text.error(None, f"{cause} Remove any heading, or name it with --format, one of: {names}.")


def format_of_empty(text: Text, chosen: Format | None) -> Format:
    """The format in which an empty file is an instance, if the user or the ending names one."""
    for candidate in [chosen] if chosen else [each for each in _formats() if text.ending in each.endings]:
        if candidate.may_be_empty:
            return candidate
    raise text.error(None, "the file is empty.")


def object_format(given: Any) -> Format:
    """The only format that accepts a Python object."""
    accepting = [candidate for candidate in _formats() if candidate.accepts(given)]
    if len(accepting) == 1:
        return accepting[0]
    if accepting:
        choices = "".join(f'\n  format="{candidate.name}": {candidate.summary()}' for candidate in accepting)
        raise InputError(
            f"The input can be read in several ways, with different answers. Choose one:{choices}"
        )
    raise InputError(
        "Expected a path, a square matrix, a dict of terms, a dimod BQM, a networkx graph, or a list of "
        f"edges (u, v) or (u, v, weight). This {type(given).__name__} is none of them."
    )


def _formats() -> list[Format]:
    return [plugin() for _, plugin in sorted(installed().of(Format).items())]


def _question(text: Text, matching: list[Format]) -> InputError:
    """The error that offers the formats which can read a file. One that cannot may still be the right one."""
    choices, faults = "", {}
    for candidate in matching:
        try:
            candidate.read(text)
            choices += f"\n  --format {candidate.name}: {candidate.summary()}"
        except InputError as error:
            faults[candidate.name] = error
    if not choices and len({str(error) for error in faults.values()}) == 1:
        return faults[matching[0].name]
    reasons = "".join(
        f"\n  It fails as {name}{str(error).removeprefix(text.name)}" for name, error in faults.items()
    )
    if not choices:
        return text.error(None, f"it looks like several formats, and none of them can read it.{reasons}")
    return text.error(
        None, f"several formats fit, and they give different answers. Choose one:{choices}{reasons}"
    )
