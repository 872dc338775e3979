"""All that a leaderboard shows: its tables, and their summary of methods by problems."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.errors import InputError, unknown
from lsopt.interfaces.options import Option
from lsopt.reports import statistics
from lsopt.reports.best_known import Given, best_known_scores
from lsopt.reports.comparison import baseline_of
from lsopt.reports.groups import Group
from lsopt.reports.ranking import Row, Rules, Table, ranked
from lsopt.reports.scale import Scale

PARTS = ("summary", "rankings", "instances")
MAX_SUMMARISED = 100
_TOLERANCE = Option(0.0, "", minimum=0, maximum=1, type=float)


@dataclass(frozen=True)
class Overview:
    """A leaderboard's summary: methods by problems, in the order of their mean rank.

    Example:
        >>> overview = lsopt.leaderboard("results").overview
        >>> overview.mean_ranks, overview.friedman_p
    """

    problems: list[str]
    rows: dict[str, list[Row | None]]
    """Each method's row in each table."""
    mean_ranks: dict[str, float]
    """Of the methods that are in every table, among themselves."""
    friedman_p: float | None

    @classmethod
    def of(cls, tables: list[Table]) -> "Overview":
        if len(tables) > MAX_SUMMARISED:
            raise InputError(f"A summary holds {MAX_SUMMARISED} problems, and these are {len(tables):,}.")
        by_name = [{row.name: row for row in table.rows} for table in tables]
        names = list(dict.fromkeys(name for rows in by_name for name in rows))
        everywhere = [name for name in names if all(name in rows for rows in by_name)]
        ranks, p = {}, None
        if len(everywhere) > 1:
            places = np.array([[-rows[name].rank for rows in by_name] for name in everywhere])
            means, p = statistics.mean_ranks(places)
            ranks = dict(zip(everywhere, means, strict=True))
        names.sort(key=lambda name: ranks.get(name, np.inf))
        sources = [table.group.source for table in tables]
        problems = sources if len(set(sources)) == len(sources) else [table.title for table in tables]
        return cls(problems, {name: [rows.get(name) for rows in by_name] for name in names}, ranks, p)

    def summary(self) -> dict[str, Any]:
        methods = [
            {"name": name, "mean_rank": self.mean_ranks.get(name), "scores": [r and r.measure for r in rows]}
            for name, rows in self.rows.items()
        ]
        return {"problems": self.problems, "methods": methods, "friedman_p": self.friedman_p}


@dataclass
class Standings:
    """Tables of comparable results, and a sentence on each file that was left out."""

    tables: list[Table]
    left_out: list[str]
    rules: Rules
    shown: tuple[str, ...] = ()
    """The parts that were asked for."""

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts to write: by default the rankings, under a summary if there are several."""
        return self.shown or PARTS[0 if 1 < len(self.tables) <= MAX_SUMMARISED else 1 : 2]

    @functools.cached_property
    def overview(self) -> Overview:
        """The summary of methods by problems, with mean ranks."""
        return Overview.of(self.tables)

    def summary(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        tables = [table.summary() for table in self.tables]
        for table, described in zip(self.tables, tables, strict=True) if "instances" in self.parts else ():
            described["instance_names"] = table.group.names
            for row, means in zip(described["rows"], table.by_instance(), strict=True):
                row["by_instance"] = [None if np.isnan(mean) else float(mean) for mean in means]
        overview = {"summary": self.overview.summary()} if "summary" in self.parts else {}
        return {"tables": tables, "left_out": self.left_out, "test": self.rules.test} | overview


def rules_of(test: str, tolerance: float, best_known: Given | None) -> Rules:
    if test.lower() not in statistics.TESTS:
        raise unknown("test", test, statistics.TESTS)
    if tolerance and best_known is None:
        raise InputError("--tolerance needs --best-known.")
    return Rules(test.lower(), _TOLERANCE.parse("The tolerance, a share of the best known value,", tolerance))


def tables_of(
    groups: list[Group],
    rules: Rules,
    against: str | None = None,
    best_known: Given | None = None,
    relative: bool | None = None,
) -> list[Table]:
    """Rank each group. The reference is the method named `against`, or else the tuned baseline search."""
    tables = []
    for group, known in zip(groups, best_known_scores(best_known, groups), strict=True):
        reference = next((entry for entry in group.entries if entry.name == against), None)
        reference = reference or baseline_of(group)
        tables.append(ranked(group, reference, Scale.of(group, known, relative), rules))
    if against is not None and all(table.reference != against for table in tables):
        raise unknown("method", against, {row.name for table in tables for row in table.rows})
    _explain_splits(tables)
    return tables


def _explain_splits(tables: list[Table]) -> None:
    """Set each table against the first with its instances, or else with its problem, or else the first."""
    first: dict[str, int] = {}
    for index, table in enumerate(tables):
        kinships = (table.group.instances, table.group.source, "")
        nearest = min((first.setdefault(key, index) for key in kinships), key=lambda found: found == index)
        if nearest != index:
            table.apart = f"Apart from table {nearest + 1}: {table.group.apart_from(tables[nearest].group)}."
