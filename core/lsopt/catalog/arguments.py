"""Checks of the whole-number arguments that the commands and the Python API share."""

from typing import Any

from lsopt.interfaces.options import Option

MAX_INSTANCES = 1_000_000


_RANGES = {
    "generations": (1, 10**8),
    "batch": (1, 10**6),
    "restarts": (1, 10**7),
    "runs": (1, 10**4),
    "seed": (0, 2**62),
    "record": (0, MAX_INSTANCES),
    "count": (1, MAX_INSTANCES),
    "solutions": (1, 10**4),
    "reads": (1, 10**8),
    "sweeps": (1, 10**12),
    "index": (1, MAX_INSTANCES),
    **{f"{split}_instances": (1, MAX_INSTANCES) for split in ("train", "validation", "test")},
}


def checked(**arguments: Any) -> dict[str, Any]:
    """The arguments that were given, with the whole numbers among them checked."""
    given = {key: value for key, value in arguments.items() if value is not None}
    for key in given.keys() & _RANGES.keys():
        given[key] = Option(None, "", *_RANGES[key], type=int).parse(f"--{key.replace('_', '-')}", given[key])
    return given
