"""Ranks the methods of one group: a table, with a row for each."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.reports import statistics
from lsopt.reports.anytime import Recordings, recordings_of
from lsopt.reports.groups import Entry, Group
from lsopt.reports.scale import Scale
from lsopt.reports.targets import Attainment, attainment


@dataclass
class Row:
    """One method in one table of a leaderboard. Costs are means per test episode, or per training seed.

    Example:
        >>> row = lsopt.leaderboard("results").tables[0].rows[0]
        >>> row.name, row.mean, row.lead, row.p_holm
    """

    rank: int
    name: str
    mean: float
    """The mean test score. If some episodes are infeasible, it holds their penalties."""
    interval: float | None
    """Half the width of the mean's 95% interval over instances and training seeds."""
    seeds: list[int]
    spread: float | None
    """The standard deviation of the mean over training seeds."""
    lead: float | None
    """The paired difference from the reference: in relative scores, if the table has them."""
    lead_interval: float | None
    p: float | None
    p_holm: float | None
    published: float | None
    train_episodes: float
    train_moves: float
    train_evaluations: float
    train_seconds: float
    moves: float
    evaluations: float
    seconds: float
    overlap: int
    reads_structure: bool
    notes: list[str]
    feasible: float
    """The share of the test episodes that ended with a feasible solution."""
    relative: float | None
    """The mean relative score, if the table is ranked by it."""
    relative_interval: float | None
    relative_spread: float | None
    gap: float | None
    """The mean shortfall from the best known values, as a share of them."""
    success: float | None
    """The share of the test episodes that reached the best known value."""
    target_evaluations: float | None
    """The evaluations spent for each success."""
    target_seconds: float | None
    p_winner: float | None = None
    """The p-value of the difference from the first row, with Holm's correction."""

    @property
    def measure(self) -> float:
        """What it is ranked by."""
        return self.mean if self.relative is None else self.relative


@dataclass(frozen=True)
class Rules:
    """How methods are compared."""

    test: str = "t"
    tolerance: float = 0.0
    """The gap within which an episode has reached the best known value."""


@dataclass
class Table:
    """The ranking of methods that met the same instances, from the same starts, with the same budget.

    Example:
        >>> table = lsopt.leaderboard("results").tables[0]
        >>> table.title, table.reference, [row.name for row in table.rows]
    """

    group: Group
    """Its entries are in the order of the rows."""
    rows: list[Row]
    reference: str | None
    """The row that the others are tested against."""
    scale: Scale
    first_hits: bool = False
    """Whether the cost of a target comes from recorded episodes, which stop counting when they reach it."""
    apart: str = ""
    """Why it is no part of an earlier table."""

    @property
    def title(self) -> str:
        return self.group.title

    def by_instance(self) -> np.ndarray:
        """The mean scores [row, instance], with NaN where an episode was infeasible."""
        scores = [np.where(entry.feasible, entry.scores, np.nan) for entry in self.group.entries]
        return np.array([each.mean(axis=(0, 2)) for each in scores])

    def summary(self) -> dict[str, Any]:
        """Everything but the scores by instance, ready for JSON."""
        group = self.group
        pairs = zip(self.rows, group.entries, strict=True)
        return {
            "title": group.title,
            "instances": group.count,
            "fingerprint": group.instances,
            "conditions": group.conditions,
            "reference": self.reference,
            "relative": self.scale.is_relative,
            "apart": self.apart,
            "machines": group.machines,
            "rows": [
                vars(row) | {"method": entry.recipe, "files": [str(r.path) for r in entry.results if r.path]}
                for row, entry in pairs
            ],
        }


def ranked(group: Group, reference: Entry | None, scale: Scale, rules: Rules) -> Table:
    """Sort a group's entries, and test each against the reference and against the winner."""
    entries = group.entries
    measured = {id(entry): scale.measured(entry) for entry in entries}

    def standing(entry: Entry) -> tuple[float, float]:
        score, feasible = -measured[id(entry)].mean(), -entry.feasible.mean()
        return (score, feasible) if scale.is_relative else (feasible, score)

    def p_values(other: Entry | None) -> list[float | None]:
        return [
            statistics.paired_p(measured[id(entry)], measured[id(other)], rules.test)
            if other and other is not entry
            else None
            for entry in entries
        ]

    entries.sort(key=lambda entry: (standing(entry), entry.name))
    recordings = _recordings_of_all(entries) if scale.known is not None else None
    rows = []
    for rank, entry in enumerate(entries, 1):
        own = measured[id(entry)]
        lead = statistics.mean(own, measured[id(reference)]) if reference and reference is not entry else None
        reached = (
            Attainment() if scale.known is None else attainment(entry, scale, rules.tolerance, recordings)
        )
        rows.append(_row(rank, entry, own if scale.is_relative else None, lead, reached))
    for (above, its_entry), (row, entry) in itertools.pairwise(zip(rows, entries, strict=True)):
        row.rank = above.rank if standing(entry) == standing(its_entry) else row.rank
    plain, to_winner = p_values(reference), statistics.holm(p_values(entries[0]))
    for row, *values in zip(rows, plain, statistics.holm(plain), to_winner, strict=True):
        row.p, row.p_holm, row.p_winner = values
    return Table(group, rows, reference.name if reference else None, scale, recordings is not None)


def _recordings_of_all(entries: list[Entry]) -> Recordings | None:
    found = recordings_of(entries)
    return found if len(found) == len(entries) else None


def _row(
    rank: int, entry: Entry, relative: np.ndarray | None, lead: statistics.Mean | None, reached: Attainment
) -> Row:
    runs, mean = entry.runs, statistics.mean(entry.scores)
    tests = entry.tests
    overlap, notes = entry.results[0].overlap, entry.remarks
    if overlap:
        notes.append(f"Overlap: {overlap:,} of the test instances were also trained or validated on.")
    if entry.reads_structure:
        notes.append("Reads the structure of instances, not only values and gains.")
    return Row(
        rank=rank,
        name=entry.name,
        mean=mean.value,
        interval=mean.half_width,
        seeds=[run.seed for run in runs],
        spread=_spread(entry.scores),
        lead=lead.value if lead else None,
        lead_interval=lead.half_width if lead else None,
        p=None,
        p_holm=None,
        published=entry.published,
        **{
            f"train_{key}": sum(getattr(run.cost, key) for run in runs) / len(runs)
            for key in ("episodes", "moves", "evaluations", "seconds")
        },
        **{
            key: sum(getattr(test, key) for test in tests) / entry.scores.size
            for key in ("moves", "evaluations", "seconds")
        },
        overlap=overlap,
        reads_structure=entry.reads_structure,
        notes=notes,
        feasible=float(entry.feasible.mean()),
        relative=None if relative is None else float(relative.mean()),
        relative_interval=None if relative is None else statistics.mean(relative).half_width,
        relative_spread=None if relative is None else _spread(relative),
        **vars(reached),
    )


def _spread(scores: np.ndarray) -> float | None:
    return float(scores.mean(axis=(1, 2)).std(ddof=1)) if len(scores) > 1 else None
