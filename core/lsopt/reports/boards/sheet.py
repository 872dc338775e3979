"""A table as people read it: columns of formatted text, still unescaped, with captions and footnotes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lsopt.reports.ranking import Leaderboard, Row, Table

LEGEND = (
    "Higher is better. ± is the 95% interval over test instances, and SD the standard deviation over "
    "training seeds. Lead is the paired difference from the reference, and p its t-test with Holm's "
    "correction. Moves, Evals (neighbour evaluations) and Time are per test episode; Train is the "
    "training or tuning of one seed."
)


@dataclass(frozen=True)
class Column:
    title: str
    texts: list[str]
    values: list[Any]
    """What it is sorted by."""
    numeric: bool = True


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    names: list[Column]
    scores: list[Column]
    costs: list[Column]
    footnotes: list[str]
    table: "Table"

    @property
    def columns(self) -> list[Column]:
        return self.names + self.scores + self.costs


def lines(columns: list[Column]) -> Iterator[tuple[str, ...]]:
    return zip(*(column.texts for column in columns), strict=True)


def sheets(board: "Leaderboard") -> list[Sheet]:
    return [_sheet(number, table) for number, table in enumerate(board.tables, 1)]


def _sheet(number: int, table: "Table") -> Sheet:
    rows = table.rows
    published_places = max(len(f"{row.published or 0:.6f}".rstrip("0").split(".")[1]) for row in rows)
    places = max(_decimals(rows), published_places)
    notes = {note: i for i, note in enumerate(dict.fromkeys(note for row in rows for note in row.notes), 1)}

    def column(title: str, value: Callable[["Row"], Any], text: Callable[[Any], str]) -> list[Column]:
        """A column, or none if it would be empty."""
        values = [value(row) for row in rows]
        texts = ["" if item is None else text(item) for item in values]
        return [Column(title, texts, values)] if any(texts) else []

    fixed = f"{{:,.{places}f}}".format
    marks = ["".join(f" [{notes[note]}]" for note in row.notes) for row in rows]
    names = [row.name + mark for row, mark in zip(rows, marks, strict=True)]
    scores = [
        *column("Mean", lambda row: row.mean, fixed),
        *column("±", lambda row: row.interval, fixed),
        *column("SD", lambda row: row.spread, fixed),
        *column("Lead", lambda row: row.lead, f"{{:+,.{places}f}}".format),
        *column("p", lambda row: row.p_holm, lambda p: "<.001" if p < 0.001 else f"{p:.3f}".lstrip("0")),
        *column("Published", lambda row: row.published, f"{{:,.{published_places}f}}".format),
    ]
    costs = [
        *column("Moves", lambda row: row.moves, count),
        *column("Evals", lambda row: row.evaluations, count),
        *column("Time", lambda row: row.seconds, duration),
        *column("Seeds", lambda row: len(row.seeds), str),
        *column("Train episodes", lambda row: row.train_episodes or None, count),
        *column("Train time", lambda row: row.train_seconds or None, duration),
    ]
    return Sheet(
        f"Table {number}: {table.group.title}",
        _caption(table),
        [*column("#", lambda row: row.rank, str), Column("Method", names, names, numeric=False)],
        scores,
        costs,
        [f"[{i}] {note}" for note, i in notes.items()],
        table,
    )


def _caption(table: "Table") -> str:
    group = table.group
    seeds = sorted({seed for row in table.rows for seed in row.seeds})
    unbroken = len(seeds) > 2 and seeds[-1] - seeds[0] == len(seeds) - 1
    sentences = [
        f"Test instances: {group.count:,} (fingerprint {group.instances}).",
        f"Starts on each: {group.conditions['starts per instance']:,}.",
        f"Training seeds: {f'{seeds[0]} to {seeds[-1]}' if unbroken else ', '.join(map(str, seeds))}.",
        f"Reference: {table.reference or 'none'}.",
        f"Run on: {'; '.join(table.machines)}.",
        table.apart,
    ]
    return " ".join(filter(None, sentences))


def _decimals(rows: list["Row"]) -> int:
    """Four significant digits of the largest mean, or more where intervals are finer than that."""
    largest = max(abs(row.mean) for row in rows) or 1.0
    places = 3 - math.floor(math.log10(largest))
    widest = max(row.interval or 0 for row in rows)
    return min(12, max(0, places, min(-math.floor(math.log10(widest)), places + 3) if widest else 0))


def count(value: float) -> str:
    for limit, unit in ((1e12, "T"), (1e9, "G"), (1e6, "M")):
        if value >= limit:
            return f"{value / limit:.3g}{unit}"
    return f"{value:,.0f}"


def duration(seconds: float) -> str:
    units = ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"))
    size, unit = next(((size, unit) for size, unit in units if seconds >= size), (1e-6, "µs"))
    return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"
