"""Compiles programs for the CPU with Numba, and keeps them on disk under their digest."""

import atexit
import contextlib
import functools
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import codegen, compiler

from lsopt.compiler import program, spans, vectors
from lsopt.compiler.diagnosis import explained
from lsopt.compiler.linker import Linker, digest
from lsopt.files import replacing

_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _InlinedLibrary(codegen.JITCodeLibrary):
    """Holds a function that is only ever inlined, so optimising and assembling it alone would be wasted."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InlinedCompiler(compiler.Compiler):
    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _InlinedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # Callers find a function's code through its entry point, so a unique built-in method stands in.
        result = result._replace(entry_point=[].copy)
        self.state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _jit(function: FunctionType, inline: bool) -> Any:
    inlining = {"inline": "always" if inline else "never", "forceinline": True}
    return numba.njit(pipeline_class=_InlinedCompiler, no_cpython_wrapper=True, **inlining, **_FLAGS)(
        function
    )


_linker = Linker(
    _jit,
    vectors.OVERRIDES
    | {
        program.row: spans.row,
        program.window: spans.window,
        program.clear: spans.clear,
        program.warm: spans.warm,
    },
)
_kernels: dict[str, Callable[..., None]] = {}


@functools.cache
def _toolchain() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return digest(sources, sys.version, numba.__version__, np.__version__, codegen.get_host_cpu_features())


@functools.cache
def _scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="lsopt-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _anchor(key: str) -> Path:
    """An empty source file for one kernel. Numba caches beside it, so no two kernels share an index."""
    try:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        path = Path(os.environ.get("LSOPT_CACHE") or Path(home) / "lsopt") / f"kernel_{key}.py"
        if not path.exists():
            with replacing(path) as temporary:
                os.utime(temporary, (0, 0))  # Numba drops a cache whose source has another time stamp
    except (OSError, RuntimeError):
        path = _scratch_folder() / f"kernel_{key}.py"
        path.touch()
    return path


def compile_program(source: program.Program, arrays: Sequence[np.ndarray]) -> Callable[..., None]:
    """Return `kernel(first, last, slots, *arrays)`, which releases the GIL, for arrays like these."""
    entry, key = _linker.copy(source.entry(program.LOOP))
    kinds = (numba.intp,) * 3 + tuple(
        numba.types.Array(numba.from_dtype(a.dtype), a.ndim, "C") for a in arrays
    )
    key = digest(key, kinds, _toolchain())
    if key not in _kernels:
        entry.__code__ = entry.__code__.replace(co_filename=str(_anchor(key)))
        entry.__qualname__ = f"entry_{key}"
        with explained():
            _kernels[key] = _build(entry, kinds)
    return _kernels[key]


def _build(entry: FunctionType, kinds: tuple) -> Callable[..., None]:
    try:
        return numba.njit(kinds, cache=True, nogil=True, **_FLAGS)(entry)
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
        # A full, read-only or damaged cache costs time, not the run.
        kernel = numba.njit(kinds, nogil=True, **_FLAGS)(entry)
        anchor = Path(entry.__code__.co_filename)
        with contextlib.suppress(OSError):
            for damaged in anchor.parent.glob(f"__pycache__/{anchor.stem}.*"):
                damaged.unlink()
        return kernel
