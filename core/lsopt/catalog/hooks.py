"""The pluggy hook through which every plugin, built-in or not, is registered."""

import importlib
import pkgutil

import pluggy

from lsopt.interfaces.plugin import Plugin

PROJECT = "lsopt"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def lsopt_plugins() -> list[type[Plugin]]:
    """Return the plugin classes of this module, which an entry point in the group "lsopt" names."""
    raise NotImplementedError


@hookspec
def lsopt_defaults() -> dict[str, tuple[str, ...]]:
    """Return the names of the default plugins for each purpose. Only lsopt's own package is asked."""
    raise NotImplementedError


def plugins_in(package: str) -> list[type[Plugin]]:
    """Collect the plugins of a package, for its function `lsopt_plugins`.

    Args:
        package: Its name. Its modules are imported, except those whose names start with `_`.

    Returns:
        The plugin classes that they define and give a `name`.

    Example:
        >>> "argmax" in [plugin.name for plugin in plugins_in("lsopt_plugins.heads")]
        True
    """
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    modules = [importlib.import_module(f"{package}.{item.name}") for item in found if item.name[0] != "_"]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Plugin)
        if value.__module__ == module.__name__ and "name" in vars(value)
    ]
