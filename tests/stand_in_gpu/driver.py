"""Takes the place of the driver's functions in `cuda.bindings`, for a card of compute capability 9.0."""

import contextlib
import ctypes
import functools
import threading
from dataclasses import dataclass
from unittest import mock

from cuda.bindings import driver

from lsopt.compiler.cuda.driver import Card, DriverError
from lsopt.engine.gpu import Gpu
from stand_in_gpu import scheduler
from stand_in_gpu.thread import Thread

Result = driver.CUresult
OK = Result.CUDA_SUCCESS
_thread_of = functools.cache(Thread)


@dataclass
class Launched:
    warps: int
    executed: list[int]
    """The instructions of each sixteen threads: those of the busiest one."""


class StandIn:
    """Memory is the host's. `edit` may change the PTX as it is loaded, and `order` is that of the threads."""

    def __init__(self, order="shuffled", edit=lambda ptx: ptx):
        self.order, self._edit = order, edit
        self.loaded, self.launches, self.fault = [], [], None
        self._local, self._polls = threading.local(), 0

    @contextlib.contextmanager
    def gpu(self, memory=1 << 30):
        """The device that lsopt makes for this card."""
        with mock.patch.multiple(
            driver, **{name: getattr(self, name) for name in dir(self) if name[:2] == "cu"}
        ):
            try:
                yield Gpu(Card(0, lambda: 0), "cpu", memory)
            except DriverError as error:
                error.add_note(str(self.fault))
                raise

    @property
    def _contexts(self):
        return vars(self._local).setdefault("contexts", [])

    def cuInit(self, flags):
        return (OK,)

    def cuDeviceGet(self, index):
        return OK, index

    def cuDeviceGetName(self, length, device):
        return OK, b"Stand-in".ljust(length, b"\0")

    def cuDeviceGetAttribute(self, attribute, device):
        return OK, {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": 9}[attribute.name]

    def cuDevicePrimaryCtxRetain(self, device):
        return OK, "primary"

    def cuCtxPushCurrent(self, context):
        self._contexts.append(context)
        return (OK,)

    def cuCtxPopCurrent(self):
        return OK, self._contexts.pop()

    def cuModuleLoadData(self, image):
        assert self._contexts == ["primary"]
        assert image.endswith(b"\0")
        self.loaded.append(self._edit(image[:-1].decode()))
        return OK, self.loaded[-1]

    def cuModuleGetFunction(self, module, name):
        return (OK, module) if f".entry {name.decode()}(" in module else (Result.CUDA_ERROR_NOT_FOUND, None)

    def cuLaunchKernel(
        self, ptx, blocks, blocks_y, blocks_z, size, size_y, size_z, shared, stream, pointers, extra
    ):
        assert self._contexts == ["primary"]
        if min(blocks, size) < 1 or size > 1024 or {blocks_y, blocks_z, size_y, size_z} != {1}:
            return (Result.CUDA_ERROR_INVALID_VALUE,)
        count = ptx.count("\t.param .u64 ")
        values = (
            ctypes.c_uint64.from_address(at).value for at in (ctypes.c_uint64 * count).from_address(pointers)
        )
        arguments = (ctypes.c_uint64 * count)(*values)
        try:
            executed = scheduler.launch(
                _thread_of(ptx), blocks, size, ctypes.addressof(arguments), self.order
            )
        except RuntimeError as error:
            self.fault = str(error)
        else:
            self.launches.append(Launched(blocks * size // 32, executed))
        return (OK,)

    def cuStreamQuery(self, stream):
        """As on a card, a launch has not ended at the first look, and its faults come late."""
        self._polls += 1
        if self._polls % 2:
            return (Result.CUDA_ERROR_NOT_READY,)
        return (Result.CUDA_ERROR_LAUNCH_FAILED if self.fault else OK,)
