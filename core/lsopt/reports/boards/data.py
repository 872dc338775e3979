"""A leaderboard for programs and spreadsheets, at full precision."""

import csv
import io
import json
import math
from collections.abc import Iterator
from typing import Any

from lsopt.errors import InputError
from lsopt.reports.standings import Standings


def as_json(board: Standings) -> str:
    return json.dumps(board.summary(), indent=2) + "\n"


def as_csv(board: Standings) -> str:
    if len(board.shown) > 1:
        raise InputError("A CSV file holds one kind of table. Pass --show once.")
    makers = {"summary": _summary, "rankings": _rankings, "instances": _instances}
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        map(_inert, line) for line in makers[board.shown[0] if board.shown else "rankings"](board)
    )
    return text.getvalue()


def _rankings(board: Standings) -> Iterator[list[Any]]:
    records = [
        {"table": number, "title": table.title, **vars(row), "reference": table.reference}
        | {"instances": table.group.count, "fingerprint": table.group.instances, "apart": table.apart}
        for number, table in enumerate(board.tables, 1)
        for row in table.rows
    ]
    yield list(records[0])
    yield from (list(record.values()) for record in records)


def _summary(board: Standings) -> Iterator[list[Any]]:
    summary = board.overview.summary()
    yield ["name", *summary["problems"], "mean_rank"]
    yield from ([method["name"], *method["scores"], method["mean_rank"]] for method in summary["methods"])


def _instances(board: Standings) -> Iterator[list[Any]]:
    yield ["table", "title", "name", "instance", "mean", "best_known"]
    for number, table in enumerate(board.tables, 1):
        known = [None] * table.group.count if table.scale.known is None else table.scale.known.tolist()
        for row, means in zip(table.rows, table.by_instance().tolist(), strict=True):
            for instance, mean, best in zip(table.group.names, means, known, strict=True):
                yield [number, table.title, row.name, instance, None if math.isnan(mean) else mean, best]


def _inert(value: Any) -> Any:
    """A value that no spreadsheet takes for a formula."""
    if isinstance(value, list):
        value = " ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value
