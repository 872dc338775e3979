"""The built-in problems."""

import lsopt
from lsopt_plugins.problems.nk import NK


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [NK]
