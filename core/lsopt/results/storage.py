"""Results as HDF5 that plain h5py reads: groups for dicts, datasets for arrays, attributes for the rest."""

import dataclasses
import io
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from lsopt.errors import InputError, PluginError
from lsopt.files import PathLike, write_file
from lsopt.results import checksum
from lsopt.results.result import Cost, Result, Run, Test

FORMAT_VERSION = 1
_NOT_STORED = ("path", "method", "problems")
_DETAILS = ("solutions", "trajectories", "training", "resume")


def save(result: Result, path: PathLike) -> None:
    """Write a result file, whole or not at all.

    Args:
        result: What `run`, `evaluate` or `load` gave. One that was loaded with `brief` lacks some parts.
        path: The file. If it exists, it is replaced.

    Example:
        >>> result = lsopt.evaluate("tabu", test_instances=5)
        >>> result.settings |= {"name": "tuned tabu"}
        >>> lsopt.save(result, "tabu.h5")
    """
    tree = {key: value for key, value in vars(result).items() if key not in _NOT_STORED}
    tree |= {"format_version": FORMAT_VERSION, "runs": {str(i): run for i, run in enumerate(result.runs)}}
    tree["settings"] = dict(result.settings)
    image = io.BytesIO()
    with h5py.File(image, "w", libver="v110", userblock_size=checksum.HEADER_BYTES) as file:
        _write(file, tree)
    checksum.seal(image.getbuffer())
    write_file(Path(path), image.getbuffer())


def _write(group: h5py.Group, tree: dict[str, Any]) -> None:
    for key, value in tree.items():
        if dataclasses.is_dataclass(value) or isinstance(value, dict):
            _write(
                group.create_group(key, track_order=True), value if isinstance(value, dict) else vars(value)
            )
        elif isinstance(value, str | int | float | np.generic):
            group.attrs[key] = value
        elif value is not None:
            array = np.asarray(value)
            if array.dtype == object:
                raise PluginError(
                    f"Cannot store {key!r}: only arrays, numbers, text and dicts go into a result."
                )
            group.create_dataset(key, data=array, fletcher32=bool(array.ndim and array.size))


def _read(group: h5py.Group, skipped: tuple[str, ...]) -> dict[str, Any]:
    tree = {
        key: value.item() if isinstance(value, np.generic) else value for key, value in group.attrs.items()
    }
    for key in group:
        if key not in skipped:
            item = _own_member(group, key)
            tree[key] = _read(item, skipped) if isinstance(item, h5py.Group) else item[()]
    return tree


def _own_member(group: h5py.Group, key: str) -> Any:
    """HDF5 can point into other files, which a result file never does."""
    if isinstance(group.get(key, getlink=True), h5py.HardLink):
        item = group[key]
        if isinstance(item, h5py.Group) or not (item.external or item.is_virtual):
            return item
    raise ValueError(f"{key} points outside the file")


def _made(kind: Any, tree: dict[str, Any]) -> Any:
    """A dataclass from a group, without what a later release may have added to it."""
    return kind(**{item.name: tree[item.name] for item in dataclasses.fields(kind) if item.name in tree})


def _run(tree: dict[str, Any]) -> Run:
    tree.update(cost=_made(Cost, tree["cost"]), test=_made(Test, tree["test"]) if "test" in tree else None)
    return _made(Run, tree)


def _checked_tree(path: Path, skipped: tuple[str, ...]) -> dict[str, Any]:
    # One open file for both passes, since a run may replace its checkpoint at any moment.
    with path.open("rb") as stream:
        if not checksum.is_intact(stream):
            raise ValueError("its checksum is missing or does not match its content.")
        with h5py.File(stream, "r") as file:
            version = file.attrs.get("format_version")
            if version is None:
                raise InputError(f"{path} is HDF5, but not an lsopt result file.")
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has result format {version}, and this lsopt reads up to {FORMAT_VERSION}. "
                    "Upgrade lsopt to open it."
                )
            return _read(file, skipped)


def load(path: PathLike, brief: bool = False) -> Result:
    """Read a result file, after testing its checksum. Nothing in it is imported or run.

    Args:
        path: The file.
        brief: Leave out solutions, trajectories, training curves and the optimizer's state.

    Returns:
        The result as it was saved.

    Raises:
        InputError: If the file is missing, damaged or of a newer format.

    Example:
        >>> _ = lsopt.evaluate("tabu", test_instances=5, out="five.h5")
        >>> lsopt.load("five.h5").scores.shape
        (1, 5, 10)
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: {'is a folder, not a result file' if path.is_dir() else 'no such file'}.")
    try:
        tree = _checked_tree(path, _DETAILS if brief else ())
        tree["runs"] = [_run(tree["runs"][str(i)]) for i in range(len(tree["runs"]))]
        tree["baseline"] = _run(tree["baseline"]) if "baseline" in tree else None
        return _made(Result, tree | {"path": path, "method": None, "problems": []})
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except InputError:
        raise
    except (OSError, KeyError, AttributeError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not an lsopt result file: {error}") from error
