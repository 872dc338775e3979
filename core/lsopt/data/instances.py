"""Sets of instances: generated from a problem's spec or read from files, and held within a memory limit."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from lsopt.data.file_problems import problem_for
from lsopt.data.fingerprints import FINGERPRINT_DTYPE
from lsopt.data.reading import read_file
from lsopt.errors import InputError
from lsopt.files import PathLike, visible_files
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.format import Format
from lsopt.interfaces.problem import Instance, Problem

Split = Literal["train", "validation", "test"]
RESIDENT_BYTES = 256 << 20
_USUAL_COUNTS: dict[Split, int] = {"train": 1000, "validation": 100, "test": 1000}
_FEWEST = 4
_USUAL_EFFORT = 256 * 512  # size × steps of the largest instances of which a split gets its usual count


class _Family(NamedTuple):
    """What instances must share to run in one kernel."""

    problem_id: int
    gain_type: type
    constants: tuple[tuple[str, int], ...]
    field_types: tuple[tuple[str, np.dtype, int], ...]
    """The name, dtype and number of dimensions of each field."""

    @classmethod
    def of(cls, instance: Instance) -> "_Family":
        types = [(name, np.asarray(value).dtype, np.ndim(value)) for name, value in instance.data.items()]
        return cls(id(instance.problem), instance.gain_type, tuple(instance.constants.items()), tuple(types))


class _Facts(NamedTuple):
    """What is remembered of every instance, also of one that is not kept."""

    family: int
    name: str
    fingerprint: str
    sense: str
    size: int
    moves: int
    steps: int
    nbytes: int
    unit: float
    offset: float
    return_scale: float

    @classmethod
    def of(cls, instance: Instance, family: int) -> "_Facts":
        problem = instance.problem
        if instance.size == 0:
            raise InputError(f"{instance.name or 'An instance'} has no variables to search.")
        return cls(
            family=family,
            name=instance.name,
            fingerprint=instance.fingerprint(),
            sense=instance.sense,
            size=instance.size,
            moves=problem.moves(instance),
            steps=problem.steps(instance),
            nbytes=instance.nbytes,
            unit=instance.unit,
            offset=instance.offset,
            return_scale=problem.return_scale(instance),
        )


class Instances:
    """`count` instances. If they exceed `keep_bytes`, none is kept and each is made again when needed."""

    def __init__(self, make: Callable[[int], Instance], count: int, keep_bytes: float = np.inf) -> None:
        self._make = make
        self._kept: list[Instance] | None = []
        self.packs: dict[tuple, Any] = {}
        """Copies on devices, which evaluators share."""
        self.families: list[Instance] = []
        """One instance for each set of problem and types, and so for each kernel. Its data is dropped."""
        self.lengths: dict[str, int] = {}
        """The longest array of each name in `data`."""
        family_numbers: dict[_Family, int] = {}
        facts: list[_Facts] = []
        held = 0
        for instance in map(make, range(count)):
            family = family_numbers.setdefault(_Family.of(instance), len(family_numbers))
            if family == len(self.families):
                self.families.append(Instance(0, {}, instance.gain_type, problem=instance.problem))
            facts.append(_Facts.of(instance, family))
            for name, value in instance.data.items():
                self.lengths[name] = max(np.size(value), self.lengths.get(name, 0))
            held += facts[-1].nbytes
            if held > keep_bytes and count > 1:
                self._kept = None
            if self._kept is not None:
                self._kept.append(instance)

        def column(name: str, dtype: Any) -> np.ndarray:
            return np.array([getattr(row, name) for row in facts], dtype)

        senses = {row.sense for row in facts}
        self.sense = senses.pop() if len(senses) == 1 else "mixed"
        self.names = [row.name for row in facts]
        self.fingerprints = column("fingerprint", FINGERPRINT_DTYPE)
        self.family = column("family", np.int64)
        self.sizes = column("size", np.int64)
        self.moves = column("moves", np.int64)
        self.steps = column("steps", np.int64)
        self.nbytes = column("nbytes", np.int64)
        self.unit = column("unit", np.float64)
        self.offset = column("offset", np.float64)
        self.return_scale = column("return_scale", np.float64)

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> "Instances":
        return cls(instances.__getitem__, len(instances))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int | np.integer) -> Instance:
        return self._kept[index] if self._kept else self._make(int(index))

    @property
    def resident(self) -> bool:
        return self._kept is not None

    @property
    def problems(self) -> list[Problem]:
        return [family.problem for family in self.families]

    @functools.cached_property
    def shape(self) -> Shape:
        return Shape(int(self.sizes.max()), int(self.moves.max()), self.families[0].gain_type, self.lengths)


def stream(problem: Problem, split: str, index: int) -> np.random.Generator:
    """The randomness of one generated instance. It depends on the problem's spec, never on a run's seed."""
    key = hashlib.sha256(f"{problem.label} {split} {index}".encode()).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(key[:16], "little")))


def generated(problems: Sequence[Problem], split: Split, count: int | None = None) -> Instances:
    """The first `count` instances of a split: by default 1,000 (100 to validate), fewer if they are large.

    Several problems take turns.
    """

    def make(index: int) -> Instance:
        turn, member = divmod(index, len(problems))
        problem = problems[member]
        return problem.instance(problem.generate(stream(problem, split, turn)))

    large = 8 * RESIDENT_BYTES
    # A test meets each instance once, so it may be larger than what is kept. Training must keep them all.
    most_bytes, keep_bytes = (large, RESIDENT_BYTES) if split == "test" else (RESIDENT_BYTES, large)
    if count is None:
        count = _usual_count([make(i) for i in range(len(problems))], _USUAL_COUNTS[split], most_bytes)
    return Instances(make, count, keep_bytes)


def _usual_count(samples: list[Instance], usual: int, most_bytes: int) -> int:
    effort = np.mean([each.size * each.problem.steps(each) * each.problem.slowdown for each in samples])
    room = most_bytes / np.mean([1 + each.nbytes for each in samples])
    return max(int(min(usual, usual * _USUAL_EFFORT / effort, room)), _FEWEST, len(samples))


def from_files(
    path: PathLike, format: str | Format | None = None, problems: Sequence[Problem] = ()
) -> Instances:
    """Every instance in a file, or in the files under a folder, in the order of their names.

    Those of a kind that is among `problems` are built by that problem, with its options.
    """
    path = Path(path)
    files = visible_files(path)
    problem_named = functools.cache(lambda kind: problem_for(kind, problems))
    instances = []
    for file in files:
        readings = read_file(file, format)[1]
        name = file.name if file == path else file.relative_to(path).as_posix()
        for number, reading in enumerate(readings, 1):
            instances.append(problem_named(reading.problem).instance(reading.model, reading.sense))
            instances[-1].name = f"{name} #{number}" if len(readings) > 1 else name
    if not instances:
        raise InputError(f"{path} holds no instance.")
    return Instances.of(instances)
