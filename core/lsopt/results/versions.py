"""The versions that a result was made with."""

import functools
import platform
import sys
from importlib import metadata

from lsopt.catalog import registry
from lsopt.interfaces.plugin import Plugin


def versions(plugins: list[Plugin]) -> dict[str, str]:
    """The versions of Python, of the libraries that affect results, and of the plugins' packages."""
    packages = registry.installed().packages
    names = {"lsopt", "numpy", "numba", "torch"} | {packages.get(type(p), "lsopt") for p in plugins}
    found = {name: _version(name) for name in sorted(names)}
    return {"python": sys.version.split()[0], "platform": platform.platform()} | {
        k: v for k, v in found.items() if v
    }


@functools.cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""
