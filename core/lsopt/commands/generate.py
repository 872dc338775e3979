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
    """Write a problem's instances as files: the very ones that runs meet in a split.

    Args:
        problem: A spec such as "maxcut:n=60", a class or an object.
        out: The folder to write to.
        count: How many instances.
        split: "train", "validation" or "test".
        seed: If given, write instances that belong to no split.
        format: The files' format: by default the problem's own.
        force: Overwrite files that exist.

    Returns:
        The paths, in the order of the instances.

    Example:
        >>> [path.name for path in lsopt.generate("maxcut:n=60", out="graphs", count=2)]
        ['maxcut-test-0000.txt', 'maxcut-test-0001.txt']
    """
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
