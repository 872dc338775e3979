"""The pluggy hook through which every plugin, built-in or not, is registered."""

import pluggy

from lsopt.plugin import Plugin

PROJECT = "lsopt"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def lsopt_plugins() -> list[type[Plugin]]:
    """Return the plugin classes of this module, which an entry point in the group "lsopt" names."""
    raise NotImplementedError
