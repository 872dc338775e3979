"""`lsopt.bench`: fill a folder with the results of a suite's cells, doing only what is missing."""

import dataclasses
import fnmatch
from collections.abc import Sequence
from pathlib import Path

from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike
from lsopt.interfaces.suite import Suite
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.results.result import Result
from lsopt.signals import Interrupted
from lsopt.suites.cell import Cell
from lsopt.suites.folder import Folder, Job, Report
from lsopt.suites.grid import cells_of


def bench(
    suite: PathLike | Suite | type[Suite],
    out: PathLike,
    *,
    only: str | Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
    scheduler: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
) -> Report:
    """Run a suite of methods, problems and seeds. Called again, it does only what is missing.

    Args:
        suite: A TOML file, or a suite plugin as a spec such as "neuro-ls:seeds=3", a class or an object.
        out: The folder of result files, one per cell. Several processes may share it.
        only: Patterns, of which a cell's name must contain one. * stands for anything.
        force: Redo cells whose file is damaged or holds other settings.
        dry_run: Report the state of each cell, and run nothing.
        scheduler: The address of a Dask scheduler to send the cells to.
        device: "auto", "cpu", "cuda", "cuda:INDEX" or "debug".
        threads: CPU threads: by default all cores.
        progress: Called with a `Progress` now and then.

    Returns:
        The outcome of each cell. One that fails, or whose file holds other settings, raises nothing.

    Example:
        >>> report = lsopt.bench("quick", "results", dry_run=True)
        >>> {outcome.status for outcome in report.outcomes}
        {'missing'}
    """
    cells = _matching(cells_of(suite), [only] if isinstance(only, str) else only)
    opened = open_device("cpu" if scheduler else device, threads)
    if Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"{out} is a file. --out takes a folder.")
    folder = Folder(Path(out), len(cells), force, progress)
    if dry_run:
        for cell in cells:
            folder.survey(cell)
    elif scheduler:
        from lsopt.suites import cluster

        cluster.compute(folder, folder.jobs(cells), scheduler, device, threads)
    else:
        for job in folder.jobs(cells):
            with folder.settling(job):
                try:
                    folder.store(job, _compute(job, opened, progress))
                except Interrupted as interruption:
                    if interruption.result.status == "complete":  # the signal came during its test
                        folder.store(job, interruption.result)
                    raise
    return Report([folder.outcomes[cell.file_name] for cell in cells])


def _matching(cells: list[Cell], patterns: Sequence[str]) -> list[Cell]:
    def matches(cell: Cell, pattern: str) -> bool:
        return fnmatch.fnmatchcase(cell.label.lower(), f"*{pattern.lower().replace('[', '[[]')}*")

    for pattern in patterns:
        if not any(matches(cell, pattern) for cell in cells):
            raise InputError(f"No cell matches {pattern!r}. Cells have names such as {cells[0].label!r}.")
    return [cell for cell in cells if not patterns or any(matches(cell, pattern) for pattern in patterns)]


def _compute(job: Job, device: Device, progress: Observer) -> Result:
    def relay(report: Progress) -> None:
        if not report.note:
            progress(dataclasses.replace(report, stage=f"{job.cell.label}: {report.stage}"))

    return job.cell.compute(job.path, job.resume, job.force, device, relay)
