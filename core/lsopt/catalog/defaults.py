"""The plugins that lsopt chooses for the user.

They are listed in one table of the built-in plugins, so installing a package changes none of them.
"""

from typing import TypeVar

from lsopt.catalog import registry
from lsopt.interfaces.plugin import Plugin

P = TypeVar("P", bound=Plugin)


def default(base: type[P], purpose: str | None = None, provides: frozenset[str] | None = None) -> P | None:
    """The first plugin that the table lists for a purpose and that suits a problem, if there is one.

    The purpose is the name of the kind, unless it is given: "baseline" or "sampler".
    """
    installed = registry.installed()
    if not installed.defaults:
        installed.explain_own_failures()
    for name in installed.defaults.get(purpose or base.kind, ()):
        plugin = installed.find(base, name)
        if provides is None or plugin.requires <= provides:
            return plugin()
    return None


def is_default(plugin: Plugin | type[Plugin], purpose: str | None = None) -> bool:
    """Whether the table lists this plugin for a purpose, which is its kind unless it is given."""
    return plugin.name in registry.installed().defaults.get(purpose or plugin.kind, ())
