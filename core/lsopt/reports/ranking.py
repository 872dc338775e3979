"""`lsopt.leaderboard`: rank results, comparing only what may be compared."""

import contextlib
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsopt.errors import unknown
from lsopt.files import PathLike, claim, write_file
from lsopt.reports import boards, statistics
from lsopt.reports.comparison import Entry, Group, Sources, baseline_of, gather
from lsopt.text import printable


@dataclass
class Row:
    """One method in one table. Test costs are means per episode, and training costs means per seed."""

    rank: int
    name: str
    mean: float
    interval: float | None
    """Half the width of the 95% interval over instances."""
    seeds: list[int]
    spread: float | None
    """The standard deviation of the mean over training seeds."""
    lead: float | None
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


@dataclass
class Table:
    """The ranking of one group."""

    group: Group
    """Its entries are in the order of the rows."""
    rows: list[Row]
    reference: str | None
    """The row that the others are tested against."""
    apart: str = ""
    """Why it is no part of an earlier table."""

    @property
    def machines(self) -> list[str]:
        results = (result for entry in self.group.entries for result in entry.results)
        found = {(r.device, r.versions.get("processor"), r.versions.get("platform")) for r in results}
        return sorted(printable(", ".join(filter(None, machine))) for machine in found)

    def summary(self) -> dict[str, Any]:
        group = self.group
        pairs = zip(self.rows, group.entries, strict=True)
        return {
            "title": group.title,
            "instances": group.count,
            "fingerprint": group.instances,
            "conditions": group.conditions,
            "reference": self.reference,
            "apart": self.apart,
            "machines": self.machines,
            "rows": [
                vars(row) | {"method": entry.recipe, "files": [str(r.path) for r in entry.results if r.path]}
                for row, entry in pairs
            ],
        }


@dataclass
class Leaderboard:
    """Tables of comparable results, and a sentence on each file that was left out."""

    tables: list[Table]
    left_out: list[str]

    def summary(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return {"tables": [table.summary() for table in self.tables], "left_out": self.left_out}

    def render(self, format: str = "terminal") -> str:
        """The board as terminal, markdown, csv, json, latex or html text."""
        return boards.renderer(format)(self)


def leaderboard(
    sources: Sources,
    *,
    against: str | None = None,
    out: PathLike | Sequence[PathLike] = (),
    force: bool = False,
) -> Leaderboard:
    """Rank results, result files, or folders of them. Each of `out` is written as its suffix says.

    Methods are tested against the one named `against`, or else against the tuned baseline search.
    """
    paths = dict.fromkeys(map(Path, [out] if isinstance(out, str | os.PathLike) else out))
    formats = {path: boards.format_of(path) for path in paths}
    with contextlib.ExitStack() as stack:
        for path in paths:
            stack.enter_context(claim(path, force))
        groups, left_out = gather(sources)
        board = Leaderboard([_table(group, against) for group in groups], left_out)
        if against is not None and all(table.reference != against for table in board.tables):
            raise unknown("method", against, {row.name for table in board.tables for row in table.rows})
        _explain_splits(board.tables)
        for path, format in formats.items():
            # Without the mark, Excel takes a CSV file for the local code page.
            write_file(path, board.render(format).encode("utf-8-sig" if format == "csv" else "utf-8"))
    return board


def _table(group: Group, against: str | None) -> Table:
    reference = next((entry for entry in group.entries if entry.name == against), None) or baseline_of(group)
    group.entries.sort(key=lambda entry: (-entry.scores.mean(), entry.name))
    rows = [_row(rank, entry, reference) for rank, entry in enumerate(group.entries, 1)]
    for above, row in itertools.pairwise(rows):
        row.rank = above.rank if row.mean == above.mean else row.rank
    tested = [(row, row.p) for row in rows if row.p is not None]
    for (row, _), adjusted in zip(tested, statistics.holm([p for _, p in tested]), strict=True):
        row.p_holm = adjusted
    return Table(group, rows, reference.name if reference else None)


def _row(rank: int, entry: Entry, reference: Entry | None) -> Row:
    scores, runs = entry.scores.mean(axis=0), entry.runs
    tests = [run.test for run in runs if run.test]
    lead = scores - reference.scores.mean(axis=0) if reference and reference is not entry else None
    overlap = entry.results[0].overlap
    reads_structure = bool(entry.setting("reads_structure"))
    notes = list(dict.fromkeys(printable(r.settings.remark) for r in entry.results if r.settings.remark))
    if overlap:
        notes.append(f"Overlap: {overlap:,} of the test instances were also trained or validated on.")
    if reads_structure:
        notes.append("Reads the structure of instances, not only values and gains.")
    return Row(
        rank=rank,
        name=entry.name,
        mean=float(scores.mean()),
        interval=statistics.half_width(scores),
        seeds=[run.seed for run in runs],
        spread=float(entry.scores.mean(axis=(1, 2)).std(ddof=1)) if len(runs) > 1 else None,
        lead=None if lead is None else float(lead.mean()),
        lead_interval=None if lead is None else statistics.half_width(lead),
        p=None if lead is None else statistics.paired_p(lead),
        p_holm=None,
        published=entry.setting("published"),
        **{
            f"train_{key}": sum(getattr(run.cost, key) for run in runs) / len(runs)
            for key in ("episodes", "moves", "evaluations", "seconds")
        },
        **{
            key: sum(getattr(test, key) for test in tests) / entry.scores.size
            for key in ("moves", "evaluations", "seconds")
        },
        overlap=overlap,
        reads_structure=reads_structure,
        notes=notes,
    )


def _explain_splits(tables: list[Table]) -> None:
    """Set each table against the first with its instances, or else with its problem, or else the first."""
    first: dict[str, int] = {}
    for index, table in enumerate(tables):
        kinships = (table.group.instances, table.group.source, "")
        nearest = min((first.setdefault(key, index) for key in kinships), key=lambda found: found == index)
        if nearest != index:
            table.apart = f"Apart from table {nearest + 1}: {table.group.apart_from(tables[nearest].group)}."
