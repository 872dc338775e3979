"""A compiled program, as the engine sees it on any device."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.compiler import cache, linker
from lsopt.compiler.program import Program

Call = Callable[[int, int, int], None]
"""`call(first, last, slots)` runs the jobs from `first` to `last`, each in a row of the workspace."""


class Kernel(ABC):
    @abstractmethod
    def bind(self, arrays: Sequence[Any]) -> Call:
        """Pack the arguments once, for any number of calls. Their content may change between calls."""

    def __call__(self, first: int, last: int, slots: int, *arrays: Any) -> None:
        self.bind(arrays)(first, last, slots)


@dataclass(frozen=True)
class Unit:
    """A program with the types of its arrays: all that a backend compiles."""

    program: Program
    dtypes: tuple[np.dtype, ...]
    key: str

    @classmethod
    def of(cls, program: Program, dtypes: Sequence[Any]) -> "Unit":
        kinds = tuple(map(np.dtype, dtypes))
        return cls(program, kinds, linker.digest(linker.key_of(program.entry()), kinds, cache.toolchain()))

    def bitcode(self) -> bytes:
        """The LLVM module that all backends start from. See `frontend.translate`."""

        def translate() -> bytes:
            from lsopt.compiler import frontend  # and with it Numba, which only a new kernel needs

            return frontend.translate(self.program, self.dtypes)

        return cache.cached(f"{self.key}.bc", translate)
