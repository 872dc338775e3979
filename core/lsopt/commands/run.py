"""`lsopt.run`: claim the result file, then train, validate and test."""

import contextlib
import itertools
from pathlib import Path

from lsopt.catalog.specs import Spec, Specs
from lsopt.data.splits import SPLITS
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim, is_claimed
from lsopt.interfaces.format import Format
from lsopt.learning.experiment import Experiment
from lsopt.learning.origin import to_resume
from lsopt.learning.request import Request
from lsopt.monitoring import Observer, ignore
from lsopt.results import storage
from lsopt.results.result import Result
from lsopt.text import slug


def run(
    problem: Specs | None = None,
    *,
    encoder: Specs | None = None,
    network: Spec | None = None,
    head: Spec | None = None,
    optimizer: Spec | None = None,
    search: Spec | None = None,
    init: Spec | PathLike | Result | None = None,
    generations: int | None = None,
    batch: int | None = None,
    steps: int | str | None = None,
    evaluations: int | None = None,
    time_limit: float | None = None,
    work: float | None = None,
    restarts: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    train: PathLike | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    train_instances: int | None = None,
    validation_instances: int | None = None,
    test_instances: int | None = None,
    format: str | Format | None = None,
    record: int | None = None,
    name: str | None = None,
    baseline: bool | None = None,
    out: PathLike | None = None,
    folder: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    device: str | Device = "auto",
    threads: int | None = None,
    progress: Observer = ignore,
) -> Result:
    """Train a method, keep the policy that validates best, and test it beside the tuned baseline search.

    The arguments are those of `lsopt run`. The result is written to `out`, or under a new name in `folder`,
    or with neither nowhere. On Ctrl-C or SIGTERM it is saved and `Interrupted` is raised, which holds it.
    """
    request = Request(
        problem=problem,
        train=train,
        validation=validation,
        test=test,
        format=format,
        train_instances=train_instances,
        validation_instances=validation_instances,
        test_instances=test_instances,
        encoder=encoder,
        network=network,
        head=head,
        optimizer=optimizer,
        search=search,
        init=init,
        generations=generations,
        batch=batch,
        runs=runs,
        seed=seed,
        steps=steps,
        evaluations=evaluations,
        time_limit=time_limit,
        work=work,
        restarts=restarts,
        record=record,
        name=name,
        baseline=baseline,
    )
    opened = open_device(device, threads)
    with contextlib.ExitStack() as stack:
        path = None if out is None else Path(out)
        if path:
            stack.enter_context(claim(path, overwrite=force or resume))
            if resume and path.exists():
                request = to_resume(request, storage.load(path))
        elif resume and folder is None:
            raise InputError("Resuming needs the result file: pass `out`.")
        experiment = Experiment(request, opened, progress)
        if problem is not None:
            experiment.splits.check_problem_applies(*SPLITS)
        if path is None and folder is not None:
            path = _name_in(Path(folder), experiment, resume)
            stack.enter_context(claim(path, overwrite=resume))
        return experiment.run(path, resume, extend=True)


def _name_in(folder: Path, experiment: Experiment, resume: bool) -> Path:
    """An unused name made from the settings or, to resume, the last file with the same settings."""
    settings = experiment.result.settings
    stem = slug(f"{settings.data.problem_label or 'files'} {settings.name}", length=120)
    if resume:
        for path in sorted(folder.glob(f"{stem}*.h5"), key=lambda path: -path.stat().st_mtime):
            with contextlib.suppress(InputError):
                experiment.check_resumable(storage.load(path, brief=True))
                return path
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.h5" for number in itertools.count(1))
    return next(name for name in names if not name.exists() and not is_claimed(name))
