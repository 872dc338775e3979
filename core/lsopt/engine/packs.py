"""Instances of one family, laid end to end on a device."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.program import Program
from lsopt.data.instances import RESIDENT_BYTES, Instances
from lsopt.engine.devices import Device
from lsopt.errors import PluginError
from lsopt.interfaces.problem import Instance
from lsopt.interfaces.structure import Structure


class Pack:
    """The data of some instances as device arrays, and the state that the largest of them needs."""

    def __init__(self, instances: Sequence[Instance], device: Device) -> None:
        self.problem = problem = instances[0].problem
        self.gain_type = instances[0].gain_type
        self.constants = instances[0].constants
        self.instances = instances
        sizes = {instance.size for instance in instances}
        self.common_size = sizes.pop() if len(sizes) == 1 else None
        self.state: dict[str, tuple[Any, int]] = {}
        for instance in instances:
            for name, (dtype, length) in problem.episode_state(instance).items():
                self.state[name] = dtype, max(length, self.state.get(name, (dtype, 0))[1])
        limits: Any = np.iinfo if np.issubdtype(self.gain_type, np.integer) else np.finfo
        arrays = {
            "data.n": np.array([instance.size for instance in instances], np.int64),
            "data.moves": np.array([problem.moves(instance) for instance in instances], np.int64),
            "data.gain_scale": np.array([instance.gain_scale for instance in instances], np.float64),
            "data.lowest_gain": np.full(len(instances), limits(self.gain_type).min, self.gain_type),
        }
        for name, sample in instances[0].data.items():
            if np.ndim(sample) > 1 or np.asarray(sample).dtype.kind not in "iuf" or f"data.{name}" in arrays:
                raise PluginError(
                    f"Problem {problem.name}: data[{name!r}] must be a number or a 1-D array of numbers, "
                    "under a name that `p` does not have already."
                )
            arrays |= _end_to_end(name, [instance.data[name] for instance in instances])
            if np.ndim(sample):
                starts, joined = arrays[f"starts.{name}"], arrays[f"data.{name}"]
                for i, instance in enumerate(instances):  # so that the data is held once
                    instance.data[name] = joined[starts[i] : starts[i + 1]]
        self.arrays = {name: device.put(array) for name, array in arrays.items()}
        self.most_links: int | None = None
        """The most links of an instance, in a pack `with_structure` where all are known."""
        self._structured: Pack | None = None

    def with_structure(self, device: Device) -> "Pack":
        """A pack that shares this one's arrays, and has the fields of `BitProblem.structure` too."""
        if self._structured is None:
            each = [_structure_fields(instance) for instance in self.instances]
            if clash := each[0].keys() & self.instances[0].data.keys():
                raise PluginError(f"Problem {self.problem.name}: the name {clash.pop()!r} is taken in `p`.")
            structured = copy.copy(self)
            for name in each[0]:
                added = _end_to_end(name, [fields[name] for fields in each])
                structured.arrays = structured.arrays | {
                    key: device.put(array) for key, array in added.items()
                }
            if all(fields["has_structure"] for fields in each):
                structured.most_links = max(len(fields["linked"]) for fields in each)
            self._structured = structured
        return self._structured

    def constant_fields(self) -> dict[str, str]:
        return {name: str(int(value)) for name, value in self.constants.items()}

    def fields(self, program: Program, instance: str, unseen: str) -> dict[str, str]:
        """The expressions for the data of the instance with this index.

        If it is `unseen`, it is read through once: far faster than meeting each cache miss at random.
        """
        fields = self.constant_fields()
        for key in self.arrays:
            prefix, _, name = key.partition(".")
            if f"starts.{name}" not in self.arrays:
                fields[name] = program.item(key, instance)
            elif prefix == "data":
                bounds = (program.item(f"starts.{name}", at) for at in (instance, f"{instance} + 1"))
                fields[name] = program.window(key, *bounds)
                program.do(f"warm({fields[name]}, {unseen})")
        return fields


def _end_to_end(name: str, values: list[Any]) -> dict[str, np.ndarray]:
    """One field of all instances: their numbers, or their arrays joined with where each starts."""
    if np.ndim(values[0]) == 0:
        return {f"data.{name}": np.array(values)}
    joined = np.concatenate(values) if len(values) > 1 else values[0]
    return {f"starts.{name}": np.cumsum([0, *map(len, values)]), f"data.{name}": joined}


def _structure_fields(instance: Instance) -> dict[str, Any]:
    structure, size = instance.problem.structure(instance) or Structure(), instance.size
    known = structure.starts is not None and structure.linked is not None
    spreads = np.zeros(size + lanes.PADDING, np.float32)
    spreads[:size] = 1 / instance.gain_scale if structure.spreads is None else structure.spreads
    return {
        "has_structure": np.int64(known),
        "linked_start": np.asarray(structure.starts if known else np.zeros(size + 1), np.int64),
        "linked": np.asarray(structure.linked if known else (), np.int32),
        "gain_spread": spreads,
    }


def packed(
    instances: Instances, which: np.ndarray, device: Device, structure: bool = False
) -> Iterator[tuple[Pack, Any, np.ndarray]]:
    """Cover the instance indices `which` by (pack, positions in `which`, indices in the pack)."""
    for pack, positions, indices in _packs(instances, which, device):
        yield pack.with_structure(device) if structure else pack, positions, indices


def _packs(instances: Instances, which: np.ndarray, device: Device) -> Iterator[tuple[Pack, Any, np.ndarray]]:
    for family in range(len(instances.families)):
        positions = np.flatnonzero(instances.family[which] == family)
        if not len(positions):
            continue
        if instances.resident:
            key = (device.torch_name, type(device), family)
            if key not in instances.packs:
                members = np.flatnonzero(instances.family == family)
                instances.packs[key] = Pack([instances[i] for i in members], device), members
            pack, members = instances.packs[key]
            yield pack, positions, np.searchsorted(members, which[positions])
            continue
        needed = np.unique(which[positions])
        part = np.cumsum(instances.nbytes[needed]) // (RESIDENT_BYTES // 4)
        for members in np.split(needed, np.flatnonzero(np.diff(part)) + 1):
            inside = positions[np.isin(which[positions], members)]
            yield (
                Pack([instances[i] for i in members], device),
                inside,
                np.searchsorted(members, which[inside]),
            )
