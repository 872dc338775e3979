"""Where kernels run: CPU threads, or plain Python for debugging. `gpu.py` adds GPUs."""

import itertools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from lsopt.compiler.kernel import Kernel
from lsopt.compiler.program import Program

_LINE = 64  # bytes


class Device:
    """The CPU: each thread runs one episode at a time, in a workspace of its own."""

    name = "cpu"
    torch_name = "cpu"
    call_work = 20_000_000
    """Steps × size of a kernel call that takes some tens of milliseconds, so that Ctrl-C stays prompt."""
    shares_launches = False
    """Whether the runs of an experiment should train side by side. See `sharing.py`."""

    def __init__(self, workers: int = 1) -> None:
        self.workers = workers
        self._pool = ThreadPoolExecutor(max(1, workers - 1), "lsopt")
        self._compile_seconds = 0.0
        self._compiling = threading.Lock()

    def gains_from_lockstep(self) -> bool:
        """Whether an episode in each lane is faster here. It is if one register holds a whole vector."""
        from lsopt.compiler import passes

        return self.name == "cpu" and passes.has_avx512()

    def clock(self) -> float:
        """Seconds on a clock that stands still during compilation."""
        return time.perf_counter() - self._compile_seconds

    def compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        """The kernel of a program, for arrays like these."""
        with self._compiling:
            began = time.perf_counter()
            kernel = self._compile(program, arrays)
            self._compile_seconds += time.perf_counter() - began
        return kernel

    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        from lsopt.compiler import cpu

        return cpu.compile_program(program, arrays)

    def slots(self, jobs: int, slot_bytes: int) -> int:
        """How many episodes a worker has under way at once."""
        return 1

    def put(self, array: np.ndarray) -> Any:
        """An array that kernels can read."""
        return np.require(array, requirements=["C", "W"])

    def write(self, target: Any, values: np.ndarray) -> None:
        """Change the content of an array from `put`."""
        target[:] = values

    def zeros(self, shape: tuple[int, int], dtype: Any) -> Any:
        """An array that kernels can write."""
        return self.many_zeros([(shape, np.dtype(dtype))])[0]

    def many_zeros(self, wanted: Sequence[tuple[tuple[int, int], np.dtype]]) -> list[Any]:
        """Arrays of these shapes and types, in one block. Each starts a cache line."""
        sizes = [-(-shape[0] * shape[1] * dtype.itemsize // _LINE) * _LINE for shape, dtype in wanted]
        block = np.zeros(sum(sizes) + _LINE, np.uint8)
        starts = itertools.accumulate(sizes, initial=-block.ctypes.data % _LINE)
        return [np.ndarray(*kind, block, start) for kind, start in zip(wanted, starts, strict=False)]

    def get(self, array: Any) -> np.ndarray:
        """The content of a device array, which on the CPU is no copy."""
        return array

    def tensor(self, array: Any) -> Any:
        """A device array as a torch tensor, without a copy."""
        import torch

        return torch.as_tensor(array)

    def together(self, work: Callable[[int], None], workers: int, abort: Callable[[], None]) -> None:
        """Call `work(0)` here and the others on the pool. After a failure or Ctrl-C, `abort` ends them."""
        others = [self._pool.submit(work, worker) for worker in range(1, workers)]
        try:
            work(0)
            for other in others:
                other.result()
        except BaseException:
            abort()
            wait(others)
            raise


class DebugDevice(Device):
    """Plain Python on one thread, for print and pdb."""

    name = "debug"

    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        from lsopt.compiler import plain

        return plain.PlainKernel(program)
