"""A leaderboard for programs and spreadsheets, at full precision."""

import csv
import io
import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lsopt.reports.ranking import Leaderboard


def as_json(board: "Leaderboard") -> str:
    return json.dumps(board.summary(), indent=2) + "\n"


def as_csv(board: "Leaderboard") -> str:
    records = [
        {"table": number, "title": table.group.title, **vars(row), "reference": table.reference}
        | {"instances": table.group.count, "fingerprint": table.group.instances, "apart": table.apart}
        for number, table in enumerate(board.tables, 1)
        for row in table.rows
    ]
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(records[0])
    writer.writerows(map(_inert, record.values()) for record in records)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A value that no spreadsheet takes for a formula."""
    if isinstance(value, list):
        value = " ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value
