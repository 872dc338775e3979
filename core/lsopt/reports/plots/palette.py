"""The colour and the line of each method."""

import itertools
import zlib
from collections.abc import Iterable
from typing import Any

# The colours of Okabe and Ito, which colour-blind readers can tell apart, with a violet for their yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7B3294", "#000000")
_DASHES = ("-", "--", "-.", (0, (4, 1, 1, 1, 1, 1)))


class Palette:
    """Styles that follow from the names alone, so that figures of the same results agree, however ranked.

    Each name prefers one colour, and takes the next free one if an earlier name in the alphabet has it.
    When all colours are taken, they are used again with another kind of line.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._styles: dict[str, dict[str, Any]] = {}
        ordered, count = sorted(set(names)), len(COLOURS)
        for first, dashes in zip(range(0, len(ordered), count), itertools.cycle(_DASHES)):
            preferred = {name: zlib.crc32(name.encode()) % count for name in ordered[first : first + count]}
            holders: dict[int, str] = {}
            for name, place in preferred.items():
                holders.setdefault(place, name)
            for name, place in preferred.items():
                if holders[place] != name:
                    free = next(p % count for p in range(place, place + count) if p % count not in holders)
                    holders[free] = name
            self._styles |= {name: {"color": COLOURS[p], "linestyle": dashes} for p, name in holders.items()}

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self._styles[name]
