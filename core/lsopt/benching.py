"""`lsopt.bench`: fill a folder with the results of a suite's cells, doing only what is missing."""

import contextlib
import dataclasses
import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lsopt import storage
from lsopt.cell import Cell, Changed
from lsopt.errors import InputError, LsoptError
from lsopt.evaluator.devices import Device, open_device
from lsopt.files import PathLike, claim
from lsopt.results import Result
from lsopt.session import Observer, Progress, ignore
from lsopt.suite import Suite, cells_of

Status = Literal["done", "kept", "held", "missing", "changed", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of a cell: done now, kept from before, held by another process, or else why not."""

    cell: str
    path: Path
    status: Status
    mean: float | None = None
    message: str = ""


@dataclass(frozen=True)
class Report:
    """The outcome of every cell, in the suite's order."""

    outcomes: list[Outcome]

    def having(self, *statuses: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in statuses]

    def summary(self) -> dict[str, Any]:
        """The outcomes, ready for JSON."""
        return {"cells": [vars(outcome) | {"path": str(outcome.path)} for outcome in self.outcomes]}


@dataclass(frozen=True)
class Job:
    """A cell that is to be computed, with the hold on its file."""

    cell: Cell
    path: Path
    resume: bool
    force: bool
    hold: contextlib.ExitStack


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
    """Run a suite's cells into the folder `out`. The arguments are those of `lsopt bench`.

    A cell that fails, or whose file holds other settings, is in the report and raises nothing.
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
        from lsopt import cluster

        cluster.compute(folder, folder.jobs(cells), scheduler, device, threads)
    else:
        for job in folder.jobs(cells):
            with folder.settling(job):
                folder.store(job, _compute(job, opened, progress))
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


class Folder:
    """The folder of a suite's results, which other processes may be filling too."""

    def __init__(self, path: Path, total: int, force: bool, progress: Observer) -> None:
        self._path, self.total, self._force, self.progress = path, total, force, progress
        self.outcomes: dict[str, Outcome] = {}

    def survey(self, cell: Cell) -> None:
        """Note the state of a cell, and write nothing."""
        path = self._path / cell.file_name
        with self.noting_failure(cell, announce=False):
            cell.check()
            stored = storage.load(path, brief=True) if path.exists() else None
            finished = stored if stored and cell.is_finished_in(stored) else None
            self._note(cell, "kept" if finished else "missing", finished, announce=False)

    def jobs(self, cells: list[Cell]) -> Iterator[Job]:
        """Claim each cell in turn. One that is held gets a second try, since its holder may have died."""
        for cell in cells:
            yield from self._claim(cell)
        for cell in cells:
            outcome = self.outcomes.get(cell.file_name)
            if outcome and outcome.status == "held":
                yield from self._claim(cell)

    def _claim(self, cell: Cell) -> Iterator[Job]:
        path = self._path / cell.file_name
        with contextlib.ExitStack() as hold:
            try:
                hold.enter_context(claim(path, overwrite=True))
            except InputError as error:
                if not isinstance(error.__context__, TimeoutError):
                    raise
                self._note(cell, "held", announce=False)
                return
            with self.noting_failure(cell):
                resume = self._start_of(cell, path)
                if resume is not None:
                    job = Job(cell, path, resume, self._force, hold.pop_all())
                    self.outcomes.pop(cell.file_name, None)
                    yield job

    def _start_of(self, cell: Cell, path: Path) -> bool | None:
        """Whether to go on from the cell's file, or None if that is finished."""
        cell.check()
        if not path.exists():
            return False
        try:
            stored = storage.load(path, brief=True)
            if not cell.is_finished_in(stored):
                return True
        except InputError as error:
            if self._force:
                return False
            raise Changed(str(error)) from None
        if cell.stamp(stored):  # a new remark or published value needs no new run
            cell.stamp(whole := storage.load(path))
            storage.save(whole, path)
        self._note(cell, "kept", stored, announce=False)
        return None

    @contextlib.contextmanager
    def settling(self, job: Job) -> Iterator[None]:
        """Release a job's file after the block, and note a failure in it."""
        with job.hold, self.noting_failure(job.cell):
            yield

    def store(self, job: Job, result: Result) -> None:
        job.cell.stamp(result)
        storage.save(result, job.path)
        self._note(job.cell, "done", result)

    @contextlib.contextmanager
    def noting_failure(self, cell: Cell, announce: bool = True) -> Iterator[None]:
        try:
            yield
        except Changed as error:
            self._note(cell, "changed", message=str(error), announce=announce)
        except Exception as error:
            message = str(error) if isinstance(error, LsoptError) else f"{type(error).__name__}: {error}"
            self._note(cell, "failed", message=message, announce=announce)

    def _note(
        self,
        cell: Cell,
        status: Status,
        result: Result | None = None,
        message: str = "",
        announce: bool = True,
    ) -> None:
        mean = result.test.mean if result and result.test else None
        self.outcomes[cell.file_name] = Outcome(
            cell.label, self._path / cell.file_name, status, mean, message
        )
        if announce:
            ending = status if mean is None else f"{mean:.4f}"
            self.progress(Progress(note=f"[{len(self.outcomes)}/{self.total}] {cell.label}: {ending}"))
