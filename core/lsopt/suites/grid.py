"""Benchmark suites: a grid of methods, problems and seeds, from a plugin or a TOML file."""

import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lsopt.catalog import registry
from lsopt.data.reading import read_text
from lsopt.errors import InputError, unknown
from lsopt.files import PathLike
from lsopt.interfaces.suite import Suite
from lsopt.suites.cell import Cell, path_settings

MAX_CELLS = 100_000
_TEXT, _COUNT = ((str,), "text in quotes"), ((int,), "a whole number")
_TRAINING = {
    **dict.fromkeys(("encoder", "network", "head", "optimizer", "search", "init", "validation"), _TEXT),
    **dict.fromkeys(("generations", "batch", "runs", "train_instances", "validation_instances"), _COUNT),
    "baseline": ((bool,), "true or false"),
}
_KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    **_TRAINING,
    "evaluations": _COUNT,
    "time_limit": ((int, float), "a number of seconds"),
    "work": ((int, float), "a number such as 2e7"),
    **dict.fromkeys(("method", "problem", "train", "test", "format", "name", "remark", "fingerprint"), _TEXT),
    **dict.fromkeys(("test_instances", "restarts", "record", "seed"), _COUNT),
    "steps": ((int, str), 'a whole number, or a multiple in quotes such as "4N"'),
    "seeds": ((int, list), "a count, or a list of whole numbers"),
    "published": ((int, float, dict), "a number, or a table with a number for each problem"),
}
_LISTS = {"problems": ((list,), "a list"), "methods": ((list,), "a list of [[methods]] tables")}


def cells_of(suite: PathLike | Suite | type[Suite]) -> list[Cell]:
    """The cells of a suite, given as a plugin, its spec, or a TOML file."""
    if isinstance(suite, os.PathLike) or (isinstance(suite, str) and _names_a_file(suite)):
        text = read_text(suite)
        source, folder = text.name, Path(suite).parent
        for number, line in enumerate(text.content.split("\n"), 1):
            if "\ufffd" in line and not line.lstrip().startswith("#"):
                raise text.error(number, "this is not UTF-8, which TOML requires. Save the file as UTF-8.")
        try:
            grid = tomllib.loads(text.content)
        except tomllib.TOMLDecodeError as error:
            raise text.error(None, f"not valid TOML: {error}.") from None
    else:
        plugin = registry.create(Suite, suite)
        source, folder, grid = f"Suite {plugin.label}", Path(), plugin.grid()
    try:
        return _distinct(_expand(grid, folder))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _names_a_file(suite: str) -> bool:
    return suite.lower().endswith(".toml") or os.sep in suite or os.path.isfile(suite)  # noqa: PTH113


def _checked(table: Any, keys: Mapping[str, tuple[tuple[type, ...], str]], where: str) -> dict[str, Any]:
    """A table with its keys in their usual spelling, and its values of the right types."""
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of settings, not {table!r}.")
    checked: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in keys:
            raise unknown(f"setting of {where}", written, keys)
        if key in checked:
            raise InputError(f"In {where}, {key} is given twice.")
        if type(value) not in keys[key][0] or (isinstance(value, str) and not value.strip()):
            raise InputError(f"In {where}, {key} must be {keys[key][1]}, not {value!r}.")
        checked[key] = value
    return checked


def _entries(grid: dict[str, Any], key: str, shorthand: str) -> list[dict[str, Any]]:
    return [
        _checked({shorthand: entry} if isinstance(entry, str) else entry, _KEYS, f"{key[:-1]} {number}")
        for number, entry in enumerate(grid.pop(key, []), 1)
    ]


def _expand(grid: dict[str, Any], folder: Path) -> Iterator[Cell]:
    common = _checked(grid, _KEYS | _LISTS, "the suite")
    common.pop("name", None)
    methods, problems = _entries(common, "methods", "method"), _entries(common, "problems", "problem") or [{}]
    if not methods:
        raise InputError("there is no method. Add a [[methods]] table.")
    titles = [problem.pop("name", None) or _title(common, problem) for problem in problems]
    for method, (title, problem) in itertools.product(methods, zip(titles, problems, strict=True)):
        settings = _applicable(common | problem, method)
        parts = (
            settings.get(key)
            for key in ("method", "init", "encoder", "network", "head", "search", "optimizer")
        )
        name = settings.pop("name", None) or " ".join(filter(None, parts)) or "default"
        published = _published(settings.pop("published", None), title, titles, name)
        remark, fingerprint = settings.pop("remark", ""), settings.pop("fingerprint", "")
        seeds = _seeds(settings.pop("seeds", 1), settings.get("seed", 0))
        for key in path_settings(settings):
            settings[key] = str(folder / Path(settings[key]).expanduser())
        for seed in seeds:
            yield Cell(title, name, settings | {"seed": seed}, published, remark, fingerprint)


def _title(common: dict[str, Any], problem: dict[str, Any]) -> str:
    given = common | problem
    source = given.get("test") or given.get("problem") or given.get("train") or "default"
    return f"{source} {problem['steps']} steps" if "steps" in problem else source


def _applicable(inherited: dict[str, Any], method: dict[str, Any]) -> dict[str, Any]:
    """A method's settings. One that is only tested does not inherit those of training, seeds among them."""
    if "method" in inherited | method:
        training = {*_TRAINING, "seeds"}
        settings = {key: value for key, value in inherited.items() if key not in {*training, "seed"}} | method
        if misplaced := sorted(settings.keys() & training):
            raise InputError(f"method {settings['method']} is only tested, so it takes no {misplaced[0]}.")
        return settings
    return inherited | method


def _published(given: Any, title: str, titles: list[str], name: str) -> float | None:
    if isinstance(given, dict):
        for stranger in given.keys() - titles:
            raise unknown(f"problem among the published values of {name}", stranger, titles)
        given = given.get(title)
    if given is not None and not (type(given) in (int, float) and math.isfinite(given)):
        raise InputError(f"the published value of {name} must be a number, not {given!r}.")
    return None if given is None else float(given)


def _seeds(given: int | list[Any], first: int) -> list[int]:
    seeds = list(range(first, first + min(given, MAX_CELLS + 1))) if isinstance(given, int) else given
    if not seeds or not all(type(seed) is int and seed >= 0 for seed in seeds):
        raise InputError(f"seeds must be a count from 1, or a list of whole numbers from 0, not {given!r}.")
    return seeds


def _distinct(cells: Iterator[Cell]) -> list[Cell]:
    by_file: dict[str, Cell] = {}
    for cell in cells:
        other = by_file.setdefault(cell.file_name, cell)
        if other is not cell and other.label == cell.label:
            raise InputError(f"two cells are called {cell.label!r}. Give methods and problems a `name` each.")
        if other is not cell:
            raise InputError(
                f"cells {other.label!r} and {cell.label!r} would share the file {cell.file_name}. "
                "Give each method and problem a name with its own letters or digits."
            )
        if len(by_file) > MAX_CELLS:
            raise InputError(f"there are more than {MAX_CELLS:,} cells.")
    return list(by_file.values())
