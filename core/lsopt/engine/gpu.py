"""NVIDIA GPUs: sixteen threads for each episode, in buffers that torch owns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from lsopt.compiler.cuda import libraries
from lsopt.compiler.cuda.driver import Card
from lsopt.compiler.kernel import Kernel, Unit
from lsopt.compiler.program import Program
from lsopt.engine import sharing
from lsopt.engine.devices import Device
from lsopt.errors import InputError

MAX_SLOTS = 1 << 15  # several times the episodes that the largest cards keep resident


class Gpu(Device):
    """A device whose one worker has many episodes under way. `memory` is what their workspace may take."""

    # An episode is far slower here than on a core, and may wait its turn behind others.
    call_work = 100_000
    shares_launches = True

    def __init__(self, card: Card, torch_name: str, memory: int) -> None:
        super().__init__()
        self.name, self.torch_name = f"{torch_name} ({card.name})", torch_name
        self._card, self._memory = card, memory

    def clock(self) -> float:
        return super().clock() - sharing.others_seconds()

    def _compile(self, program: Program, arrays: Sequence[Any]) -> Kernel:
        dtypes = [str(tensor.dtype).removeprefix("torch.") for tensor in arrays]
        return self._card.load(Unit.of(program, dtypes))

    def slots(self, jobs: int, slot_bytes: int) -> int:
        if slot_bytes > self._memory:
            raise InputError(
                f"One episode needs {slot_bytes >> 20:,} MiB, more than {self.name} has to spare."
            )
        return min(jobs, MAX_SLOTS, self._memory // slot_bytes)

    def put(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(super().put(array), device=self.torch_name)

    def write(self, target: torch.Tensor, values: np.ndarray) -> None:
        target.copy_(torch.from_numpy(values))

    def many_zeros(self, wanted: Sequence[tuple[tuple[int, int], np.dtype]]) -> list[torch.Tensor]:
        return [
            torch.zeros(shape, dtype=getattr(torch, dtype.name), device=self.torch_name)
            for shape, dtype in wanted
        ]

    def get(self, array: torch.Tensor) -> np.ndarray:
        return array.cpu().numpy()


def open_gpu(index: int) -> Gpu:
    """The GPU with this index, or one message that says all that is missing."""
    missing = []
    if not libraries.installed():
        missing.append(libraries.EXTRA)
    if torch.version.cuda is None:
        missing.append(f"a CUDA build of torch (this is {torch.__version__})")
    if not torch.cuda.is_available():
        missing.append("an NVIDIA GPU that torch can see")
    elif index >= torch.cuda.device_count():
        missing.append(f"a GPU with index {index} (there are {torch.cuda.device_count()})")
    if missing:
        raise InputError(f"--device cuda needs {', and '.join(missing)}. Use --device cpu to run without.")
    card = Card(index, lambda: torch.cuda.current_stream(index).cuda_stream)
    return Gpu(card, f"cuda:{index}", card.free_bytes() // 4)
