"""Cells on a Dask cluster. Inputs and results travel through Dask, so workers need no shared disk."""

import contextlib
import dataclasses
import getpass
import logging
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lsopt
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError, LsoptError
from lsopt.files import Busy, locked
from lsopt.monitoring import Progress, ignore
from lsopt.results.result import Result
from lsopt.suites.cell import Cell, Changed, contents
from lsopt.suites.folder import Folder, Job

CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
# Thread counts of BLAS and torch belong to the process, and decide the rounding.
_ONE_CELL_PER_PROCESS = threading.Lock()


@dataclasses.dataclass(frozen=True)
class Parcel:
    """All that a worker needs for a cell."""

    cell: Cell
    files: dict[str, dict[str, bytes]]
    checkpoint: bytes | None
    force: bool
    version: str

    @classmethod
    def of(cls, job: Job) -> "Parcel":
        files = {key: contents(path) for key, path in job.cell.inputs.items()}
        return cls(
            job.cell, files, job.path.read_bytes() if job.resume else None, job.force, lsopt.__version__
        )


def compute(folder: Folder, jobs: Iterator[Job], address: str, device: str, threads: int | None) -> None:
    """Keep one job on each worker, and store results as they come. Dask reruns the job of a lost worker."""
    running: dict[Any, Job] = {}
    with _quiet_client(), _connect(address) as client, contextlib.ExitStack() as holds:
        while True:
            workers = _count_workers(client, address)
            while len(running) < max(1, workers) and (job := next(jobs, None)):
                holds.push(job.hold)
                with folder.noting_failure(job.cell):
                    running[client.submit(work, Parcel.of(job), device, threads, pure=False)] = job
            if not running:
                return
            stage = f"Workers: {workers}. Cells" if workers else "Waiting for a worker. Cells"
            folder.progress(Progress(stage, len(folder.outcomes), folder.total))
            time.sleep(_POLL_SECONDS)
            for future in [future for future in running if future.done() and not future.cancelled()]:
                job = running.pop(future)
                with folder.settling(job):
                    folder.store(job, future.result())
            if any(future.cancelled() for future in running):
                raise _lost(address)


@contextlib.contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs pages of tracebacks about a lost scheduler, of which we say one line."""

    def plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(plain)
    try:
        yield
    finally:
        logger.removeFilter(plain)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs the cluster extra (in lsopt's folder: pip install '.[cluster]')."
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _count_workers(client: Any, address: str) -> int:
    try:
        return len(client.nthreads())
    except Exception as error:  # Dask raises several kinds, by the moment at which the link broke
        raise _lost(address) from error


def _lost(address: str) -> LsoptError:
    return LsoptError(f"Lost the scheduler at {address}. Finished cells are kept: run the command again.")


def work(parcel: Parcel, device: str, threads: int | None) -> Result:
    """On a worker: unpack a cell's inputs into a temporary folder, and compute it."""
    if parcel.version != lsopt.__version__:
        raise LsoptError(f"A worker has lsopt {lsopt.__version__}, not {parcel.version}.")
    cell = parcel.cell
    with _ONE_CELL_PER_PROCESS, tempfile.TemporaryDirectory() as scratch, _device(device, threads) as opened:
        paths = {key: str(_unpack(Path(scratch, key), files)) for key, files in parcel.files.items()}
        checkpoint = Path(scratch, cell.file_name)
        if parcel.checkpoint is not None:
            checkpoint.write_bytes(parcel.checkpoint)
        here = dataclasses.replace(cell, settings=cell.settings | paths)
        try:
            result = here.compute(checkpoint, checkpoint.exists(), parcel.force, opened, ignore)
        except Changed as error:
            raise Changed(str(error).replace(str(checkpoint), cell.file_name)) from None
    result.settings |= {key: cell.settings[key] for key in paths if key in result.settings}
    return dataclasses.replace(result, path=None, method=None, problems=[])


def _unpack(folder: Path, files: dict[str, bytes]) -> Path:
    """Write files, and return the one file or folder at their top."""
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return next(folder.iterdir(), folder)


@contextlib.contextmanager
def _device(name: str, threads: int | None) -> Iterator[Device]:
    """With cuda, a GPU that no other worker on this machine has, or else the first."""
    if name.lower() == "cuda":
        with free_gpu(_usable_gpus()) as index:
            yield open_device(name if index is None else f"cuda:{index}", threads)
    else:
        yield open_device(name, threads)


def _usable_gpus() -> list[str]:
    import torch

    return [str(torch.cuda.get_device_properties(i).uuid) for i in range(torch.cuda.device_count())]


@contextlib.contextmanager
def free_gpu(identities: list[str]) -> Iterator[int | None]:
    """Hold the first GPU that nobody holds. By identity, since each Slurm job calls its own one 0."""
    for index, identity in enumerate(identities):
        path = Path(tempfile.gettempdir(), f"lsopt-{getpass.getuser()}-gpu-{identity}.lock")
        with contextlib.ExitStack() as hold:
            try:
                hold.enter_context(locked(path, f"GPU {identity} is in use."))
            except Busy:
                continue
            yield index
            return
    yield None
