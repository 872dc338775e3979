"""Runs programs as plain Python, where print and pdb work and every index is checked."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt.compiler import program
from lsopt.compiler.diagnosis import located
from lsopt.compiler.kernel import Call, Kernel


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


class WatchedView(View):
    """See `program.watch`."""

    def __init__(self, view: View, wanted: View) -> None:
        super().__init__(view.array)
        self._wanted = wanted

    def __getitem__(self, i: int) -> Any:
        if np.isnan(super().__getitem__(i)):
            self._wanted[0] += 1
            self._wanted[self._wanted[0]], self[i] = i, 0
        return super().__getitem__(i)


def _row(array: Any, index: int, tag: int) -> View:
    return View(array[index])


def _window(array: Any, start: int, stop: int, tag: int) -> View:
    return View(array[start:stop])


def _clear(view: View, wanted: int) -> None:
    if wanted:
        view.array[:] = 0


class PlainKernel(Kernel):
    """Nothing is linked or compiled, so pdb sees the real `self`."""

    def __init__(self, source: program.Program) -> None:
        self._entry = source.entry()
        self._entry.__globals__.update(row=_row, window=_window, clear=_clear, watch=WatchedView)

    def bind(self, arrays: Sequence[Any]) -> Call:
        def call(first: int, last: int, slots: int) -> None:
            with located(), np.errstate(all="ignore"):
                for job in range(first, last):
                    self._entry(job, (job - first) % slots, first, *arrays)

        return call
