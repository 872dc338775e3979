"""Loads PTX onto a card and launches it, through NVIDIA's bindings of the driver."""

import contextlib
import ctypes
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lsopt.compiler.cuda import ptx
from lsopt.compiler.cuda.warp import BLOCK, THREADS
from lsopt.compiler.kernel import Call, Kernel, Unit
from lsopt.errors import InputError, LsoptError

_SPIN_SECONDS = 0.02  # a wait that lasts longer gives the core away between looks
_HINTS = {
    "CUDA_ERROR_OUT_OF_MEMORY": "Free some of its memory, or use --device cpu.",
    "CUDA_ERROR_ILLEGAL_ADDRESS": "A plugin may index past an array: --device debug checks every index.",
    "CUDA_ERROR_LAUNCH_FAILED": "A plugin may have raised an exception: --device debug shows it.",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "The driver is too old.",
}


class DriverError(LsoptError):
    """A failure that the GPU's driver reports."""


class Card:
    """One GPU, in the context that torch uses too. `stream()` is where torch queues its work on it."""

    def __init__(self, index: int, stream: Callable[[], int]) -> None:
        from cuda.bindings import driver

        self._driver, self._index, self._stream = driver, index, stream
        self._functions: dict[str, Any] = {}
        self._call("cuInit", 0)
        device = self._call("cuDeviceGet", index)
        self._context = self._call("cuDevicePrimaryCtxRetain", device)
        self.name = self._call("cuDeviceGetName", 256, device).partition(b"\0")[0].decode()
        attributes = driver.CUdevice_attribute
        major = self._call(
            "cuDeviceGetAttribute", attributes.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device
        )
        if 10 * major < ptx.ARCHITECTURES[0]:
            raise InputError(f"{self.name} is too old: lsopt needs compute capability 7.0 or later.")
        self._architecture = max(known for known in ptx.ARCHITECTURES if known <= 10 * major)

    def _call(self, name: str, *arguments: Any) -> Any:
        """The first result of a driver function."""
        status, *results = getattr(self._driver, name)(*arguments)
        self._check(name, status)
        return results[0] if results else None

    def _check(self, name: str, status: Any) -> None:
        if status:
            hint = _HINTS.get(status.name, "")
            raise DriverError(
                f"The driver of GPU {self._index} reports {status.name} in {name}. {hint}".strip()
            )

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        """Address this card, and leave the thread as it was: torch may have it set to another."""
        self._call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            self._driver.cuCtxPopCurrent()

    def free_bytes(self) -> int:
        with self._current():
            return self._call("cuMemGetInfo")

    def load(self, unit: Unit) -> Kernel:
        if unit.key not in self._functions:
            source = ptx.compile_to_ptx(unit, self._architecture).encode() + b"\0"
            with self._current():
                module = self._call("cuModuleLoadData", source)
                self._functions[unit.key] = self._call("cuModuleGetFunction", module, b"kernel")
        return _GpuKernel(self, self._functions[unit.key])

    def launch(self, function: Any, episodes: int, arguments: int) -> None:
        """Run a kernel to its end. The wait is in Python, so that Ctrl-C is seen at once."""
        stream, began = self._stream(), time.perf_counter()
        with self._current():
            self._call(
                "cuLaunchKernel", function, blocks(episodes), 1, 1, BLOCK, 1, 1, 0, stream, arguments, 0
            )
            while (status := self._driver.cuStreamQuery(stream)[0]).name == "CUDA_ERROR_NOT_READY":
                if time.perf_counter() - began > _SPIN_SECONDS:
                    time.sleep(0.001)
            self._check("a kernel", status)


def blocks(episodes: int) -> int:
    return -(-episodes * THREADS // BLOCK)


class _GpuKernel(Kernel):
    """Takes torch tensors, and runs all the jobs of a call at once."""

    def __init__(self, card: Card, function: Any) -> None:
        self._card, self._function = card, function

    def bind(self, arrays: Sequence[Any]) -> Call:
        if not all(tensor.is_contiguous() for tensor in arrays):
            raise TypeError("A kernel needs contiguous tensors.")
        numbers = [
            number for tensor in arrays for number in (tensor.data_ptr(), len(tensor), tensor.shape[-1])
        ]
        values = (ctypes.c_uint64 * (2 + len(numbers)))(0, 0, *numbers)
        # The driver takes the address of each argument.
        addresses = ctypes.addressof(values) + 8 * np.arange(len(values), dtype=np.uint64)

        def call(first: int, last: int, slots: int, kept_alive: tuple = tuple(arrays)) -> None:
            if last - first > slots:
                raise ValueError("On a GPU, each job of a call needs a slot of its own.")
            if last > first:
                values[0], values[1] = first, last
                self._card.launch(self._function, last - first, addresses.ctypes.data)

        return call
