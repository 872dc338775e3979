"""The figures beside one table of the HTML page, each with a note on the methods that it lacks."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from matplotlib.figure import Figure

from lsopt.errors import LsoptError
from lsopt.reports.boards.wording import listed
from lsopt.reports.groups import Entry, whole
from lsopt.reports.plots import canvas, curves, progress, scores, strategy
from lsopt.reports.plots.learning import learning_panel
from lsopt.reports.plots.palette import Palette
from lsopt.reports.ranking import Table
from lsopt.results.result import Result

_CURVES = 8
_NAMED = 30


@dataclass(frozen=True)
class Illustration:
    title: str
    svg: bytes
    note: str


def illustrations(table: Table, palette: Palette) -> Iterator[Illustration]:
    entries = table.group.entries
    beyond = _note([entry.name for entry in entries[scores.MAX_ROWS :]], "for lack of room")
    yield from _drawn("Test scores", lambda: scores.figure([table], palette), beyond)
    learned = [entry for entry in entries if entry.has_learning_curve]
    recorded = [entry for entry in entries if entry.recorded_results]
    makers: list[tuple[str, list[Entry], str, Callable[[list[Entry]], curves.Panel | None]]] = [
        ("Learning curves", learned, "with none on this problem", lambda some: learning_panel("", some)),
        ("Best so far", recorded, "not recorded", lambda some: progress.anytime_panel("", some, table.scale)),
        (
            "Targets reached",
            recorded,
            "not recorded",
            lambda some: progress.ecdf_panel("", some, table.scale),
        ),
    ]
    for title, able, reason, make in makers:
        reference = [entry for entry in able if entry.name == table.reference]
        shown = [entry for entry in able if entry.name != table.reference][
            : _CURVES - len(reference)
        ] + reference
        notes = [_note(_without(entries, able), reason), _note(_without(able, shown), "for lack of room")]
        with contextlib.suppress(LsoptError):  # a file may have gone, or be damaged past its first part
            if panel := make(shown):
                drawing = functools.partial(curves.figure, [panel], palette)
                yield from _drawn(title, drawing, " ".join(filter(None, notes)))
    yield from _strategy(table)


def _strategy(table: Table) -> Iterator[Illustration]:
    """Of the best policy that was recorded: ranking other people's files plays no episode."""
    policies = [pair for pair in zip(table.rows, table.group.entries, strict=True) if pair[1].is_policy]
    for place, (row, entry) in enumerate(policies):
        for result in entry.recorded_results:
            note = _note([better.name for better, _ in policies[:place]], "better but not recorded")

            def draw(result: Result = result) -> Figure:
                return strategy.figure([dataclasses.replace(strategy.recorded(whole(result)), title="")])

            yield from _drawn(f"Strategy of {row.name} (rank {row.rank})", draw, note)
            return


def _without(entries: list[Entry], others: list[Entry]) -> list[str]:
    names = {entry.name for entry in others}
    return [entry.name for entry in entries if entry.name not in names]


def _note(names: list[str], reason: str) -> str:
    return f"Not shown, {reason}: {listed(names, _NAMED)}." if names else ""


def _drawn(title: str, draw: Callable[[], Figure], note: str) -> list[Illustration]:
    # A method's package may not be installed.
    with contextlib.suppress(LsoptError), canvas.styled():
        return [Illustration(title, canvas.encoded(draw(), "svg"), note)]
    return []
