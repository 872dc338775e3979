"""The best known objectives that a user gives, matched to the instances of a table."""

import csv
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from lsopt.data.reading import read_text
from lsopt.errors import InputError
from lsopt.files import PathLike
from lsopt.reports.groups import Group

Given = PathLike | float | Mapping[str, float]
"""A CSV file, one objective for all instances, or objectives by the name of an instance or a problem."""
_VALUE_HEADINGS = ("best_known", "best", "optimum", "objective", "value")
_INDEX_HEADINGS = ("index", "index_in_file")


def best_known_scores(given: Given | None, groups: list[Group]) -> list[np.ndarray | None]:
    """For each group the score [instance] to reach, or None if none of its instances is named."""
    if given is None:
        return [None] * len(groups)
    if isinstance(given, str) and re.fullmatch(r"\s*[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?\s*", given):
        given = float(given)
    if isinstance(given, str | os.PathLike):
        pairs = list(_read(given))
    else:
        named = given if isinstance(given, Mapping) else {group.source: given for group in groups}
        pairs = [(str(name), _number(value, "A best known value")) for name, value in named.items()]
    values = _Values(pairs)
    found = [_scores(values, group) for group in groups]
    if all(scores is None for scores in found):
        raise InputError(
            "No best known value is for a test instance. Name instances, such as "
            f"{groups[0].names[0]!r}, or problems, such as {groups[0].source!r}."
        )
    return found


class _Values:
    """Values by name. A file is found with or without its folder and its ending, in any letter case."""

    def __init__(self, pairs: list[tuple[str, float]]) -> None:
        self._by_spelling: dict[tuple[int, str], set[float]] = defaultdict(set)
        for name, value in pairs:
            for spelling in enumerate(_spellings(name)):
                self._by_spelling[spelling].add(value)

    def of(self, name: str, loosely: bool = True) -> float | None:
        for spelling in enumerate(_spellings(name)[: None if loosely else 1]):
            values = self._by_spelling.get(spelling, set())
            if len(values) > 1:
                raise InputError(f"{name} has several best known values: {sorted(values)}.")
            if values:
                return min(values)
        return None


def _spellings(name: str) -> list[str]:
    """From the closest to the loosest. The first instance of a file needs no number."""
    whole = name.strip().lower().replace("\\", "/").removesuffix(" #1")
    path, mark, number = whole.partition(" #")
    file = PurePosixPath(path).name
    # Names such as g05_60.1 and be100.1 end in a number that is part of the name.
    bare = re.sub(r"(\.[a-z][a-z0-9]*)+$", "", file)
    return [whole, file + mark + number, bare + mark + number]


def _scores(values: _Values, group: Group) -> np.ndarray | None:
    for_all = values.of(group.source, loosely=False)
    own = list(map(values.of, group.names)) if group.from_files else [None] * group.count
    found = [for_all if value is None else value for value in own]
    if all(value is None for value in found):
        return None
    if None in found:
        raise InputError(f"No best known value is given for {group.names[found.index(None)]}.")
    if group.sense not in ("max", "min"):
        raise InputError(f"{group.source} mixes maximised and minimised instances. Test them apart.")
    return np.array(found, float) * (1 if group.sense == "max" else -1)


def _read(path: PathLike) -> Iterator[tuple[str, float]]:
    """Names are in the first column. Values are in the second, or under one of the usual headings."""
    text = read_text(path)
    lines = [(number, line.strip()) for number, line in enumerate(text.content.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line.strip(",;") and not line.startswith("#")]
    if not lines:
        raise text.error(None, "the file is empty.")
    delimiter = next((char for char in "\t;," if char in lines[0][1]), " ")
    value_at, index_at = 1, None
    for number, line in lines:
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if number == lines[0][0] and not any(re.match(r"[-+.]?[0-9]", cell) for cell in cells[1:]):
                value_at, index_at = _columns(cells)
            elif len(cells) <= max(value_at, index_at or 0):
                raise InputError("expected a name and a value.")
            elif number == lines[0][0] and len(cells) > 2:
                raise InputError("with more than two columns, the first line must name them.")
            elif any(cells[2:]) and lines[0][1].count(delimiter) == 1:
                raise InputError("expected a name and one value, with no comma in it.")
            elif cells[value_at].strip():
                name = cells[0] if index_at is None else f"{cells[0]} #{cells[index_at].strip() or 1}"
                yield name, _number(cells[value_at], "the value")
        except (InputError, csv.Error) as error:
            raise text.error(number, str(error)) from None


def _columns(headings: list[str]) -> tuple[int, int | None]:
    """The places of the value, and of the instance's number within its file."""
    places = {re.sub(r"[ -]", "_", heading.strip().lower()): at for at, heading in enumerate(headings)}
    value_at = next((places[name] for name in _VALUE_HEADINGS if name in places), None)
    if value_at is None and len(headings) != 2:
        raise InputError("expected two columns, or one with the heading best_known.")
    return value_at or 1, next((places[name] for name in _INDEX_HEADINGS if name in places), None)


def _number(value: Any, what: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"{what} must be a finite number, not {value!r}.")
