"""Sets of instances: generated from a problem's spec or read from files, and held within a memory limit."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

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
        self.names: list[str] = []
        families: dict[tuple, int] = {}
        rows, fingerprints, senses, held = [], [], set(), 0
        for instance in map(make, range(count)):
            problem = instance.problem
            types = [(name, np.asarray(value).dtype, np.ndim(value)) for name, value in instance.data.items()]
            kind = (id(problem), instance.gain_type, *instance.constants.items(), *types)
            family = families.setdefault(kind, len(families))
            if family == len(self.families):
                self.families.append(Instance(0, {}, instance.gain_type, problem=problem))
            sizes = instance.size, problem.moves(instance), problem.steps(instance), instance.nbytes
            rows.append((family, *sizes, instance.unit, instance.offset, problem.return_scale(instance)))
            self.names.append(instance.name)
            fingerprints.append(instance.fingerprint())
            for name, value in instance.data.items():
                self.lengths[name] = max(np.size(value), self.lengths.get(name, 0))
            senses.add(instance.sense)
            held += instance.nbytes
            if held > keep_bytes and count > 1:
                self._kept = None
            if self._kept is not None:
                self._kept.append(instance)
        self.sense = senses.pop() if len(senses) == 1 else "mixed"
        table = np.array(rows).T
        self.family, self.sizes, self.moves, self.steps, self.nbytes = table[:5].astype(np.int64)
        self.unit, self.offset, self.return_scale = table[5:]
        self.fingerprints = np.array(fingerprints, dtype=FINGERPRINT_DTYPE)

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

    if count is None:
        samples = [make(i) for i in range(len(problems))]
        work = np.mean([s.size * s.problem.steps(s) * s.problem.slowdown for s in samples])
        room = (8 if split == "test" else 1) * RESIDENT_BYTES / np.mean([1 + s.nbytes for s in samples])
        usual = 100 if split == "validation" else 1000
        count = max(int(min(usual, usual * 2 * 256**2 / work, room)), 4, len(samples))
    return Instances(make, count, RESIDENT_BYTES if split == "test" else 8 * RESIDENT_BYTES)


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
