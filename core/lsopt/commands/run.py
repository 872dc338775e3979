"""`lsopt.run`: claim the result file, then train, validate and test."""

import contextlib
import itertools
import re
from pathlib import Path

from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec, Specs
from lsopt.data.splits import SPLITS
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.files import PathLike, claim, is_claimed
from lsopt.learning.experiment import PARTS, Experiment, check_same
from lsopt.monitoring import Observer, ignore
from lsopt.results import storage
from lsopt.results.result import Result

_SETTINGS = (
    *(
        "problem",
        *PARTS,
        "generations",
        "batch",
        "steps",
        "restarts",
        "runs",
        "seed",
        "format",
        "record",
        "name",
    ),
    *SPLITS,
    *(f"{split}_instances" for split in SPLITS),
)


def run(
    problem: Specs | None = None,
    *,
    encoder: Specs | None = None,
    network: Spec | None = None,
    head: Spec | None = None,
    optimizer: Spec | None = None,
    generations: int | None = None,
    batch: int | None = None,
    steps: int | str | None = None,
    restarts: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    train: PathLike | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    train_instances: int | None = None,
    validation_instances: int | None = None,
    test_instances: int | None = None,
    format: Spec | None = None,
    record: int | None = None,
    name: str | None = None,
    baseline: bool = True,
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
    arguments = locals()
    given = checked(**{key: arguments[key] for key in _SETTINGS})
    opened = open_device(device, threads)
    with contextlib.ExitStack() as stack:
        path = None if out is None else Path(out)
        if path:
            stack.enter_context(claim(path, overwrite=force or resume))
            if resume and path.exists():
                given = storage.load(path, brief=True).settings | given
        elif resume and folder is None:
            raise InputError("Resuming needs the result file: pass `out`.")
        experiment = Experiment(given, baseline, opened, progress)
        if path is None and folder is not None:
            path = _claim_new_name(stack, Path(folder), experiment.result, resume)
        experiment.result.path = path
        if path and resume and path.exists():
            experiment.take_up(storage.load(path))
        return experiment.finish()


def _claim_new_name(stack: contextlib.ExitStack, folder: Path, result: Result, resume: bool) -> Path:
    """Claim an unused name made from the settings or, to resume, the last file with the same settings."""
    words = f"{result.settings.get('problem_label', 'files')} {result.name}"
    stem = re.sub(r"[^a-z0-9]+", "-", words.replace("=", "").lower()).strip("-")[:120]
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.h5" for number in itertools.count(1))
    if resume and folder.is_dir():
        for path in sorted(folder.glob(f"{stem}*.h5"), key=lambda path: -path.stat().st_mtime):
            with contextlib.suppress(InputError):
                check_same(result, storage.load(path, brief=True))
                break
        else:
            return _claim_new_name(stack, folder, result, False)
    else:
        path = next(name for name in names if not name.exists() and not is_claimed(name))
    stack.enter_context(claim(path, overwrite=resume))
    return path
