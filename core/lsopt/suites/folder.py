"""The folder of a suite's results, and the jobs that fill it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lsopt.errors import InputError, LsoptError
from lsopt.files import Busy, claim
from lsopt.monitoring import Observer, Progress
from lsopt.results import storage
from lsopt.results.result import Result
from lsopt.suites.cell import Cell, Changed

Status = Literal["done", "kept", "held", "missing", "changed", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of a cell: done now, kept from before, held by another process, or else why not.

    Example:
        `[outcome.cell for outcome in lsopt.bench("quick", "results").outcomes if outcome.status == "failed"]`
    """

    cell: str
    path: Path
    status: Status
    mean: float | None = None
    message: str = ""


@dataclass(frozen=True)
class Report:
    """What `bench` did: the outcome of every cell, in the suite's order.

    Example:
        >>> report = lsopt.bench("quick", "results", dry_run=True)
        >>> report.having("changed", "failed")
        []
    """

    outcomes: list[Outcome]

    def having(self, *statuses: Status) -> list[Outcome]:
        """The outcomes with one of these statuses."""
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
            except Busy:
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
