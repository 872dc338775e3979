"""`lsopt.generate`: write a problem's instances as files."""

from pathlib import Path

from lsopt.catalog import registry
from lsopt.catalog.arguments import checked
from lsopt.catalog.specs import Spec, problems_of
from lsopt.data.instances import stream
from lsopt.data.splits import SPLITS
from lsopt.errors import InputError, unknown
from lsopt.files import PathLike, write_file
from lsopt.interfaces.format import Format


def generate(
    problem: Spec | None = None,
    *,
    out: PathLike,
    count: int = 10,
    split: str = "test",
    seed: int | None = None,
    format: Spec | None = None,
    force: bool = False,
) -> list[Path]:
    """Write into the folder `out` the very instances that runs meet in a split or, with `seed`, others."""
    given = checked(count=count, seed=seed)
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    generator, *others = problems_of(problem)
    if others or not (format or generator.format):
        raise InputError(
            "Generate one problem at a time." if others else f"{generator.name} has no file format."
        )
    writer = registry.create(Format, format or generator.format)
    source = split if seed is None else f"seed{given['seed']}"
    digits = max(4, len(str(given["count"] - 1)))
    paths = [
        Path(out) / f"{generator.name}-{source}-{i:0{digits}}{writer.suffix}" for i in range(given["count"])
    ]
    if not force and (taken := next(filter(Path.exists, paths), None)):
        raise InputError(f"{taken} exists. Choose another --out, or pass --force to overwrite it.")
    for index, path in enumerate(paths):
        write_file(path, writer.write(generator.generate(stream(generator, source, index))).encode())
    return paths
