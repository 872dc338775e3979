"""The CUDA compiler. No other module knows that it is numba-cuda."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any
from unittest import mock

import numba
import numpy as np
from numba import cuda

from lsopt.compiler import plain
from lsopt.compiler.diagnosis import explained
from lsopt.compiler.linker import Linker
from lsopt.compiler.program import Program, row, window

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
ONE_JOB_PER_THREAD = "    slot = cuda.grid(1)\n    job = first + slot\n    if job < last:"
BLOCK = 32  # small blocks spread a small batch over all multiprocessors


def _jit(function: FunctionType, inline: bool) -> Any:
    return cuda.jit(device=True, forceinline=True)(function)


if SIMULATED:
    _linker = Linker(lambda function, inline: function, plain.OVERRIDES)
else:  # a device function cannot return a view, unless it is inlined before it is typed
    _linker = Linker(_jit, {view: cuda.jit(device=True, inline="always")(view) for view in (row, window)})
_kernels: dict[str, Any] = {}


def _entry(program: Program) -> tuple[FunctionType, str]:
    return _linker.copy(program.entry(ONE_JOB_PER_THREAD, cuda=cuda))


def _view(tensor: Any) -> Any:
    """A torch tensor as a kernel argument, without a copy."""
    return tensor.numpy() if SIMULATED else cuda.as_cuda_array(tensor, sync=False)


def compile_program(program: Program, arrays: Sequence[Any]) -> Callable[..., None]:
    """Return `kernel(first, last, slots, *tensors)`, which runs a job per thread and waits for them."""
    entry, key = _entry(program)
    if key not in _kernels:
        _kernels[key] = cuda.jit(entry)
    index = arrays[0].device.index or 0

    def kernel(first: int, last: int, slots: int, *tensors: Any) -> None:
        # Torch's default stream is the legacy one, on which this launches too: no further order is needed.
        with contextlib.nullcontext() if SIMULATED else cuda.gpus[index], warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Grid size|overflow encountered")
            blocks = max(1, -(-(last - first) // BLOCK))
            _kernels[key][blocks, BLOCK](first, last, slots, *map(_view, tensors))
            cuda.synchronize()

    with explained():
        kernel(0, 0, 1, *arrays)  # no job: this only compiles
    return kernel


@contextlib.contextmanager
def _pretending(capability: tuple[int, int]) -> Iterator[None]:
    """Device functions ask the current GPU what to compile for, and there may be none."""
    from numba.cuda import dispatcher

    device = mock.Mock(compute_capability=capability)
    with mock.patch.object(dispatcher, "get_current_device", return_value=device):
        yield


def to_ptx(program: Program, arrays: Sequence[np.ndarray], capability: tuple[int, int]) -> str:
    """Compile a program for a compute capability such as (9, 0). This needs no GPU."""
    from numba.cuda.typing.typeof import typeof

    kinds = [typeof(array) for array in arrays]
    with explained(), _pretending(capability):
        ptx, _ = cuda.compile_ptx(_entry(program)[0], (typeof(0),) * 3 + tuple(kinds), cc=capability)
    return ptx
