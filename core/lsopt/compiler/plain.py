"""Runs programs as plain Python, where print and pdb work and every index is checked."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.compiler import program
from lsopt.compiler.diagnosis import located


class View:
    """A kernel's view of an array. As in compiled code, small integers widen when they are read."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self._widens = array.dtype.kind in "iu" and array.dtype != np.uint64

    def _checked(self, i: int) -> int:
        if not 0 <= i < len(self):
            raise IndexError(f"index {i} is outside an array of {len(self)}")
        return i

    def __getitem__(self, i: int) -> Any:
        value = self.array[self._checked(i)]
        return np.int64(value) if self._widens else value

    def __setitem__(self, i: int, value: Any) -> None:
        self.array[self._checked(i)] = np.asarray(value).astype(self.array.dtype)

    def __len__(self) -> int:
        return len(self.array)

    def __repr__(self) -> str:
        return repr(self.array)


# Partial objects, because the linker would copy plain functions.
OVERRIDES: dict[Any, Any] = {
    program.row: functools.partial(lambda array, index, tag: View(array[index])),
    program.window: functools.partial(lambda array, start, stop, tag: View(array[start:stop])),
}


def _clear(view: View, wanted: int) -> None:
    if wanted:
        view.array[:] = 0


def compile_program(source: program.Program) -> Callable[..., None]:
    """Return `kernel(first, last, slots, *arrays)`. Nothing is linked: pdb sees the real `self`."""
    entry = source.entry(program.LOOP)
    entry.__globals__.update({old.__name__: new for old, new in OVERRIDES.items()}, clear=_clear)
    return located()(np.errstate(all="ignore")(entry))
