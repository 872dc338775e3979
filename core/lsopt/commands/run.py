"""`lsopt.run`: claim the result file, then train, validate and test."""

import contextlib
import dataclasses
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
from lsopt.learning.request import Request
from lsopt.learning.resuming import check_resumable, to_resume
from lsopt.monitoring import Observer, Progress, ignore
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

    A plugin is given as a spec such as "nk:n=64", a class or an object. None chooses the default.

    Args:
        problem: Generates the instances of every split that has no path, and gives its options to files of
            its kind. Several may be joined by + or listed.
        encoder: What the network sees. Several may be joined by + or listed.
        network: Scores the moves.
        head: Turns scores into a move.
        optimizer: A trainer, or a local search that tunes itself on its grid.
        search: A local search whose parameters the trainer tunes, in place of a network's.
        init: A result, result file, shipped policy or search to start from. It brings its encoder and
            network, and unless others are given its head and trainer.
        generations: How long to train: by default the optimizer's plan, cut if episodes are long.
        batch: Training episodes per candidate and generation.
        steps: The steps of an episode: a number, or a multiple of the size such as "4N". If no budget is
            given, 2N or a control task's own limit.
        evaluations: The neighbours that an episode may look at.
        time_limit: The seconds of an episode.
        work: The counted work of an episode, such as 2e7. A unit stands for about a nanosecond.
        restarts: Test starts per instance: by default 10, or on a control task 1.
        runs: Independent training seeds.
        seed: The first of them, by default 0. It does not change the instances or the test's starts.
        train: A file or folder of training instances. With no `problem`, a tenth is held out for each
            other split that has no path.
        validation: A file or folder of validation instances.
        test: A file or folder of test instances.
        train_instances: How many to train on: by default up to 1,000.
        validation_instances: How many to validate on: by default up to 100.
        test_instances: How many to test on: by default up to 1,000.
        format: The format of the files: by default it is detected.
        record: Keep the first episode on so many test instances, step by step.
        name: The method's name on leaderboards.
        baseline: Whether to tune and test the baseline search: by default yes, or as in the resumed run.
        out: The result file, which is also the checkpoint.
        folder: Without `out`, write a file with a new name in this folder. With neither, nothing is written.
        resume: Go on from the result file, with its settings. `generations` may be raised. If there is no
            such file, a run whose settings are given starts from the beginning.
        force: Overwrite `out`.
        device: "auto", "cpu", "cuda", "cuda:INDEX" or "debug".
        threads: CPU threads: by default all cores.
        progress: Called with a `Progress` now and then.

    Returns:
        The trained parameters, their learning curves and their test.

    Raises:
        InputError: For bad input, before any training.
        Interrupted: On Ctrl-C or SIGTERM, once the best policy so far is tested and saved. It holds that
            result.

    Example:
        >>> result = lsopt.run("nk:n=20,k=4", generations=20, test_instances=50)
        >>> result.scores.shape  # [run, instance, start]
        (1, 50, 10)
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
        if resume and path and not path.exists():
            _check_can_start_afresh(request, path)
            progress(Progress(note=f"{path} does not exist yet, so the run starts from the beginning."))
        return experiment.run(path, resume, extend=True)


def _check_can_start_afresh(request: Request, path: Path) -> None:
    """A request that leaves its settings to a missing file would train the default method in its place."""
    if dataclasses.replace(request, generations=None, baseline=None) == Request():
        raise InputError(
            f"Cannot resume {path}: no such file. If the run was killed before its first checkpoint, "
            "give its whole command again."
        )


def _name_in(folder: Path, experiment: Experiment, resume: bool) -> Path:
    """An unused name made from the settings or, to resume, the last file with the same settings."""
    settings = experiment.result.settings
    stem = slug(f"{settings.data.problem_label or 'files'} {settings.name}", length=120)
    if resume:
        for path in sorted(folder.glob(f"{stem}*.h5"), key=lambda path: -path.stat().st_mtime):
            with contextlib.suppress(InputError):
                check_resumable(experiment.result, storage.load(path, brief=True))
                return path
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.h5" for number in itertools.count(1))
    return next(name for name in names if not name.exists() and not is_claimed(name))
