"""`lsopt.scaffold`: write the package of a new plugin."""

import importlib.util
import os
import re
import shutil
from pathlib import Path
from string import Template

from lsopt.catalog import registry
from lsopt.errors import InputError, unknown
from lsopt.files import PathLike
from lsopt.interfaces.plugin import API_VERSION

_TEMPLATES = Path(__file__).parent.parent / "templates"
_USES = {
    "problem": "lsopt run --problem $name",
    "encoder": "lsopt run --encoder $name",
    "network": "lsopt run --network $name",
    "head": "lsopt run --head $name",
    "search": "lsopt run --optimizer $name",
    "trainer": "lsopt run --optimizer $name",
    "format": "lsopt generate --format $name --out instances\nlsopt run --train instances",
    "schedule": "lsopt run --optimizer heuristic-es:schedule=$name",
    "suite": "lsopt bench $name --out results",
}


def scaffold_kinds() -> list[str]:
    return list(_USES)


def scaffold(name: str, kind: str, folder: PathLike = ".") -> Path:
    """Write an installable package with one working plugin, as `lsopt plugins new` does.

    Args:
        name: The plugin's name, which is also that of the package's folder. Nothing is ever
            overwritten.
        kind: problem, encoder, network, head, search, trainer, format, schedule or suite.
        folder: Where the package's folder is made.

    Returns:
        That folder.

    Example:
        >>> scaffold("fading", "encoder").name
        'fading'
    """
    kind, target = kind.lower(), Path(folder) / name
    if kind not in _USES:
        raise unknown("kind of plugin", kind, _USES)
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 64:
        raise InputError(
            f"{name!r} cannot name a plugin. Use up to 64 lower-case letters, digits and single hyphens or "
            "underscores, starting with a letter: my-idea."
        )
    if os.path.lexists(target):
        raise InputError(f"{target} exists. Choose another name, or move it away.")
    installed, module = registry.installed(), f"lsopt_{name.replace('-', '_')}"
    if holder := installed.holder(kind, name):
        raise InputError(f"The {holder.kind} name {name!r} is taken by {installed.packages[holder]}.")
    if importlib.util.find_spec(module):
        raise InputError(f"A module called {module} is installed already. Choose another name.")
    words = {"name": name, "kind": kind, "module": module, "api_version": str(API_VERSION)}
    words["package"] = module.replace("_", "-")
    words["Class"] = re.sub(r"[-_]", "", name.title()) + kind.title()
    words["use"] = Template(_USES[kind]).substitute(words)
    sources = {
        f"{module}.py": (kind, "hook"),
        f"tests/test_{module}.py": ("test",),
        "pyproject.toml": ("pyproject",),
        "README.md": ("readme",),
    }
    files = {
        file: Template("\n\n".join(_template(part) for part in parts)).substitute(words)
        for file, parts in sources.items()
    }
    _write(target, files)
    return target


def _template(part: str) -> str:
    return (_TEMPLATES / f"{part}.txt").read_text(encoding="utf-8")


def _write(target: Path, files: dict[str, str]) -> None:
    """Write a new folder, whole or not at all."""
    ours = False
    try:
        target.mkdir(parents=True)
        ours = True
        for file, content in files.items():
            (target / file).parent.mkdir(exist_ok=True)
            (target / file).write_text(content, encoding="utf-8")
    except OSError as error:
        if ours:
            shutil.rmtree(target, ignore_errors=True)
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
