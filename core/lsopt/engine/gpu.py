"""NVIDIA GPUs: one episode per thread, in buffers that torch owns."""

import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from lsopt.compiler.program import Program
from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device, Kernel
from lsopt.engine.evaluator import Evaluator
from lsopt.errors import InputError
from lsopt.interfaces.agent import Agent

MAX_SLOTS = 1 << 18  # about as many threads as the largest cards keep resident


class Gpu(Device):
    """A device whose one worker has many episodes under way. `memory` is what their workspace may take."""

    def __init__(self, name: str, torch_name: str, memory: int) -> None:
        super().__init__()
        self.name, self.torch_name, self._memory = name, torch_name, memory

    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        from lsopt.compiler import cuda

        return cuda.compile_program(program, arrays)

    def slots(self, jobs: int, slot_bytes: int) -> int:
        if slot_bytes > self._memory:
            raise InputError(
                f"One episode needs {slot_bytes >> 20:,} MiB, more than {self.name} has to spare."
            )
        return min(jobs, MAX_SLOTS, self._memory // slot_bytes)

    def put(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(super().put(array), device=self.torch_name)

    def zeros(self, shape: tuple[int, int], dtype: Any, workspace: bool = False) -> torch.Tensor:
        torch_type = getattr(torch, np.dtype(dtype).name)
        if workspace:  # slots vary fastest, so that neighbouring threads touch neighbouring addresses
            return torch.zeros(shape[::-1], dtype=torch_type, device=self.torch_name).T
        return torch.zeros(shape, dtype=torch_type, device=self.torch_name)

    def get(self, array: torch.Tensor) -> np.ndarray:
        return array.cpu().numpy()


def open_gpu(index: int) -> Gpu:
    """The GPU with this index, or one message that says all that is missing."""
    missing = []
    if importlib.util.find_spec("numba_cuda") is None:
        missing.append("the cuda extra (in lsopt's folder: pip install '.[cuda]')")
    if torch.version.cuda is None:
        missing.append(f"a CUDA build of torch (this is {torch.__version__})")
    if not torch.cuda.is_available():
        missing.append("an NVIDIA GPU that torch can see")
    elif index >= torch.cuda.device_count():
        missing.append(f"a GPU with index {index} (there are {torch.cuda.device_count()})")
    if missing:
        raise InputError(f"--device cuda needs {', and '.join(missing)}. Use --device cpu to run without.")
    name = f"cuda:{index}"
    return Gpu(f"{name} ({torch.cuda.get_device_name(index)})", name, torch.cuda.mem_get_info(index)[0] // 4)


class _PtxOnly(Device):
    """Lays arrays out as a GPU does and compiles for it, but runs nothing."""

    def __init__(self, capability: tuple[int, int]) -> None:
        super().__init__()
        self._capability, self.ptx = capability, ""

    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        from lsopt.compiler import cuda

        self.ptx += cuda.to_ptx(program, arrays, self._capability)
        return lambda *arguments: None

    def slots(self, jobs: int, slot_bytes: int) -> int:
        return jobs

    def zeros(self, shape: tuple[int, int], dtype: Any, workspace: bool = False) -> np.ndarray:
        return np.zeros(shape, dtype, "F" if workspace else "C")


def episode_ptx(agent: Agent, instances: Instances, capability: tuple[int, int]) -> str:
    """The PTX of an agent's episodes on some instances, for a compute capability such as (9, 0)."""
    device = _PtxOnly(capability)
    episodes = Episodes.of(np.arange(len(instances)), 2)
    Evaluator(agent, instances, device).run(np.zeros((1, 0)), episodes, Budget(1))
    return device.ptx
