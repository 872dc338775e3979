"""The built-in problems."""

import lsopt
from lsopt_plugins.defaults import DEFAULTS


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return lsopt.plugins_in(__name__)


@lsopt.hookimpl
def lsopt_defaults() -> dict[str, tuple[str, ...]]:
    return DEFAULTS
