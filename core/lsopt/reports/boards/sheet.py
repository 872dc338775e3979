"""A table as people read it: columns of formatted text, still unescaped, with captions and footnotes."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lsopt.reports.boards import formatting, wording
from lsopt.reports.boards.formatting import count, duration, fixed, share
from lsopt.reports.ranking import Row, Table
from lsopt.reports.standings import Standings
from lsopt.reports.statistics import SIGNIFICANT


@dataclass(frozen=True)
class Column:
    title: str
    texts: list[str]
    values: list[Any]
    """What it is sorted by."""
    numeric: bool = True
    essential: bool = True
    """Whether a narrow screen shows it at first."""
    winners: frozenset[int] = frozenset()
    """The places of the entries to set in bold."""


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    names: list[Column]
    blocks: list[list[Column]]
    """Columns that belong together. Where all do not fit, each block is set beside the names."""
    verdict: str = ""
    footnotes: list[str] = field(default_factory=list)
    table: Table | None = None
    """The table, if this is its ranking."""

    @property
    def columns(self) -> list[Column]:
        return self.names + [column for block in self.blocks for column in block]

    def fitted(self, room: float, width: Callable[[Column], float]) -> Iterator[list[Column]]:
        """The columns as one table if that fits the room, or else as several that repeat the names."""
        if sum(map(width, self.columns)) <= room:
            yield self.columns
            return
        left = room - min(sum(map(width, self.names)), room / 3)  # long names can be folded
        for block in self.blocks:
            part: list[Column] = []
            for column in block:
                if part and sum(map(width, [*part, column])) > left:
                    yield self.names + part
                    part = []
                part.append(column)
            yield from [self.names + part] if part else []


def lines(columns: list[Column], text: Callable[[Column, int], str]) -> Iterator[list[str]]:
    return ([text(column, index) for column in columns] for index in range(len(columns[0].texts)))


def sheets(board: Standings) -> list[Sheet]:
    found = [summary(board)] if "summary" in board.parts else []
    for number, table in enumerate(board.tables, 1):
        found += [_ranking(number, table)] if "rankings" in board.parts else []
        found += [_by_instance(number, table)] if "instances" in board.parts else []
    return found


def _column(title: str, values: list[Any], text: Callable[[Any], str], **more: Any) -> list[Column]:
    """A column, or none if it would be empty."""
    texts = ["" if value is None else text(value) for value in values]
    return [Column(title, texts, values, **more)] if any(texts) else []


def _ranking(number: int, table: Table) -> Sheet:
    rows = table.rows
    notes = {note: i for i, note in enumerate(dict.fromkeys(note for row in rows for note in row.notes), 1)}
    names = [
        row.name
        + " (reference)" * (row.name == table.reference)
        + "".join(f" [{notes[n]}]" for n in row.notes)
        for row in rows
    ]
    winners = frozenset(i for i, row in enumerate(rows) if row.rank == 1 and row.feasible and len(rows) > 1)

    def detail(title: str, value: Callable[[Row], Any], text: Callable[[Any], str]) -> list[Column]:
        return _column(title, [value(row) for row in rows], text, essential=False)

    targets = [
        *detail("Gap", lambda row: row.gap, lambda gap: f"{gap:z.3%}"),
        *detail("Success", lambda row: row.success, share),
        *detail("Evals to target", lambda row: row.target_evaluations, count),
        *detail("Time to target", lambda row: row.target_seconds, duration),
    ]
    costs = [
        *detail("Moves", lambda row: row.moves, count),
        *detail("Evals", lambda row: row.evaluations, count),
        *detail("Time", lambda row: row.seconds, duration),
        *detail("Seeds", lambda row: len(row.seeds) if row.train_episodes or row.seeds[1:] else None, str),
        *detail("Train episodes", lambda row: row.train_episodes or None, count),
        *detail("Train time", lambda row: row.train_seconds or None, duration),
    ]
    return Sheet(
        f"Table {number}: {table.title}",
        wording.caption(table),
        [*detail("#", lambda row: row.rank, str), Column("Method", names, names, False, winners=winners)],
        [_scores(table, winners), targets, costs],
        wording.verdict(table),
        [f"[{i}] {note}" for note, i in notes.items()],
        table,
    )


def _scores(table: Table, winners: frozenset[int]) -> list[Column]:
    rows, relative, decimals = table.rows, table.scale.is_relative, formatting.measure_places(table)
    measure = functools.partial(fixed, decimals=decimals)
    score = functools.partial(fixed, decimals=formatting.places(table)) if relative else measure
    published = functools.partial(fixed, decimals=formatting.published_places(table))
    # The mean of a row with infeasible episodes is mostly their penalties.
    means = [row.mean if row.feasible == 1 else None for row in rows]
    feasible = [row.feasible for row in rows]
    prefix = "relative_" * relative
    return [
        *(_column("Feasible", feasible, share) if None in means else []),
        *_column("Mean", means, score, essential=not relative, winners=frozenset() if relative else winners),
        *_column("Relative", [row.relative for row in rows], measure, winners=winners),
        *_column("±", [getattr(row, f"{prefix}interval") for row in rows], measure, essential=False),
        *_column("SD", [getattr(row, f"{prefix}spread") for row in rows], measure, essential=False),
        *_column("Lead", [row.lead for row in rows], lambda lead: formatting.signed(lead, decimals)),
        *_column("p", [row.p_holm for row in rows], formatting.p_value),
        *_column("Published", [row.published for row in rows], published, essential=False),
    ]


def summary(board: Standings) -> Sheet:
    """Methods by problems."""
    overview, columns = board.overview, []
    for place, (problem, table) in enumerate(zip(overview.problems, board.tables, strict=True)):
        rows, decimals = [rows[place] for rows in overview.rows.values()], formatting.measure_places(table)
        texts = [_summarised(row, decimals) if row else "" for row in rows]
        winners = frozenset(i for i, row in enumerate(rows) if row and row.rank == 1 and row.feasible)
        columns.append(Column(problem, texts, [row and row.measure for row in rows], winners=winners))
    names = list(overview.rows)
    ranks = [overview.mean_ranks.get(name) for name in names]
    lowest = min(overview.mean_ranks.values(), default=0)
    first = frozenset(i for i, rank in enumerate(ranks) if rank == lowest)
    columns += _column("Mean rank", ranks, "{:.2f}".format, winners=first) if len(board.tables) > 1 else []
    return Sheet(
        "Summary", wording.summary_caption(board), [Column("Method", names, names, False)], [columns]
    )


def _summarised(row: Row, decimals: int) -> str:
    level = row.rank > 1 and row.p_winner is not None and row.p_winner >= SIGNIFICANT
    if row.feasible == 1:
        return wording.LEVEL * level + fixed(row.measure, decimals)
    feasible = f"{share(row.feasible)} feasible"
    return (
        feasible
        if row.relative is None
        else f"{wording.LEVEL * level}{fixed(row.relative, decimals)} ({feasible})"
    )


def _by_instance(number: int, table: Table) -> Sheet:
    means, names, known = table.by_instance(), table.group.names, table.scale.known
    best = np.fmax.reduce(means, axis=0)
    whole = (np.nan_to_num(means) % 1 == 0).all()
    score = functools.partial(fixed, decimals=0 if whole else max(1, formatting.places(table)))
    columns = [] if known is None else _column("Best known", known.tolist(), score)
    for row, own in zip(table.rows, means, strict=True):
        values = [None if math.isnan(mean) else mean for mean in own.tolist()]
        texts = ["infeasible" if value is None else score(value) for value in values]
        columns.append(
            Column(row.name, texts, values, winners=frozenset(np.flatnonzero(own == best).tolist()))
        )
    caption = "Mean scores over starts and seeds; higher is better. The best of each row is marked."
    title = f"Table {number} by instance: {table.title}"
    return Sheet(title, caption, [Column("Instance", names, names, numeric=False)], [columns])
