"""The built-in formats."""

import lsopt
from lsopt_plugins.formats.landscapes import NK, RMNK


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [NK, RMNK]
