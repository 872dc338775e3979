"""Reads what the user gives beside the instance: a target, and a solution to start from or to score."""

import contextlib
import json
import os
import re
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lsopt.data.reading import read_text
from lsopt.data.sources import Source
from lsopt.errors import InputError
from lsopt.solving.literals import bits_of_literals
from lsopt.solving.solution import Exact, Solution, label_texts


def target_of(target: Exact | str | None) -> Exact | None:
    """A whole number stays exact. Any other is compared as a float, as objectives are printed."""
    if target is None or isinstance(target, Fraction):
        return target
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if np.isfinite(float(target)):
            with contextlib.suppress(ValueError):
                return int(str(target))
            return float(target)
    raise InputError(f"The target must be a finite number, not {target!r}.")


def bits_of(solution: Any, source: Source, name: str = "The solution") -> np.ndarray:
    """The bits in a Solution, a sequence, a mapping from labels, a string of 0 and 1, or a file."""
    size = source.instance.size
    labels = range(size) if source.labels is None else source.labels
    if isinstance(solution, str) and re.fullmatch("[01]+", solution) and not os.path.isfile(solution):  # noqa: PTH113
        solution = _digits(name, solution, size)
    elif isinstance(solution, str | os.PathLike):
        name = os.fspath(solution)
        solution = _parsed(name, read_text(solution).content, source.labels is not None, size)
        labels = label_texts(labels) if isinstance(solution, Mapping) else labels
    elif isinstance(solution, Solution):
        by_label = solution.labels is not None and source.labels is not None
        solution = dict(zip(solution.labels or (), solution.bits, strict=True)) if by_label else solution.bits
    if isinstance(solution, Mapping):
        solution = _in_order(name, solution, labels)
    values = np.asarray(solution, dtype=None if isinstance(solution, np.ndarray) else object)
    ones, lows = values == 1, (0, -1) if source.spin else (0,)
    if values.ndim != 1 or not any((ones | (values == low)).all() for low in lows):
        raise InputError(f"{name} must be a sequence of 0 and 1{', or of -1 and 1' * source.spin}.")
    if len(values) != size:
        raise InputError(f"{name} has {len(values):,} bits, but the instance has {size:,} variables.")
    return ones.astype(np.int8)


def _in_order(name: str, values: Mapping[Any, Any], labels: Sequence[Hashable]) -> list[Any]:
    for label in labels:
        if label not in values:
            raise InputError(f"{name} has no value for the variable {label!r}.")
    if len(values) > len(labels):
        known = set(labels)
        stranger = next(label for label in values if label not in known)
        raise InputError(f"{name} has a value for {stranger!r}, which is no variable of the instance.")
    return [values[label] for label in labels]


def _parsed(name: str, content: str, labelled: bool, size: int) -> np.ndarray | Mapping[str, Any]:
    if not content.lstrip().startswith("{"):
        if not (lines := re.findall(r"^v(?!\S)(.*)", content, re.MULTILINE)):
            return _digits(name, content, size)
        values = " ".join(lines)
        bits = bits_of_literals(name, values, size)
        return _digits(name, values, size) if bits is None else bits
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        fields = {}
    if labelled and isinstance(fields.get("assignment"), dict):
        return fields["assignment"]
    if labelled and fields and not isinstance(fields.get("solution"), str):
        return fields
    return _digits(name, fields.get("solution"), size)


def _digits(name: str, text: Any, size: int) -> np.ndarray:
    digits = "".join(text.split()) if isinstance(text, str) else None
    if digits is None or not re.fullmatch("[01]+" if size else "[01]*", digits):
        raise InputError(
            f"{name} holds no solution. Expected a string of 0 and 1, alone or on a `v` line, "
            "literals such as `v -1 2 -3`, or the JSON that `lsopt solve` wrote."
        )
    return np.frombuffer(digits.encode(), np.int8) - ord("0")
