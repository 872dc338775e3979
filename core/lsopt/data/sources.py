"""Turns what `solve` and `score` are given into one instance: a path, a Python object or a reading."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from lsopt.catalog import registry
from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec
from lsopt.data.file_problems import problem_for, require_effect
from lsopt.data.reading import read_file, read_object
from lsopt.errors import InputError
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.format import Format, Reading, Sense
from lsopt.interfaces.problem import Instance


@dataclass(frozen=True)
class Source:
    """An instance, and how it was read."""

    instance: Instance
    format: str
    description: str
    labels: Sequence[Hashable] | None = None
    """The name of each variable, in the order of the bits. None if the input only numbers them."""
    spin: bool = False
    """Whether the input's variables are spins: -1 where the bit is 0, and 1 where it is 1."""

    @classmethod
    def open(
        cls,
        given: Any,
        format: str | Format | None = None,
        index: int | None = None,
        sense: Sense | None = None,
        problem: Spec | None = None,
    ) -> "Source":
        if sense not in (None, "max", "min"):
            raise InputError(f"The sense must be 'max' or 'min', not {sense!r}.")
        number = checked(index=index).get("index", 1)
        if isinstance(given, str | os.PathLike):
            reader, readings = read_file(given, format)
            name, kind = os.fspath(given), reader.name
        elif isinstance(given, Reading) and format is not None:
            raise InputError("A Reading has been read already, so it takes no format.")
        else:
            readings = [given if isinstance(given, Reading) else read_object(given, format)]
            name, kind = "The input", readings[0].problem
        if number > len(readings):
            raise InputError(f"{name} has no instance {number}: it holds {len(readings)}, counted from 1.")
        reading = readings[number - 1]
        sense = sense or reading.sense
        named = [] if problem is None else [registry.create(BitProblem, problem)]
        builder = registry.create(BitProblem, problem_for(reading.problem, named))
        require_effect(named, [builder], name)
        instance = builder.instance_to_solve(reading.model, sense)
        parts = [f"Read as {kind}: {reading.description}", f"{sense}imised"]
        if len(readings) > 1:
            parts.append(f"--index {number} of {len(readings)}")
        return cls(instance, kind, "; ".join(parts) + ".", reading.labels, reading.spin)
