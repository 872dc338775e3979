"""The forms in which a leaderboard is written."""

import importlib
from collections.abc import Callable
from pathlib import Path

from lsopt.errors import unknown
from lsopt.reports.standings import Standings

_FORMATS = {
    "terminal": ("terminal", "render"),
    "markdown": ("markdown", "render"),
    "latex": ("latex", "render"),
    "csv": ("data", "as_csv"),
    "json": ("data", "as_json"),
    "html": ("page", "render"),
}
_SUFFIXES = {
    ".txt": "terminal",
    ".md": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
}


def renderer(format: str) -> Callable[[Standings], str]:
    """The function that turns a board into text. Its libraries load only now."""
    if format.lower() not in _FORMATS:
        raise unknown("leaderboard format", format, _FORMATS)
    module, function = _FORMATS[format.lower()]
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown(f"ending of {path.name},", path.suffix, _SUFFIXES)
    return _SUFFIXES[path.suffix.lower()]
