"""The built-in networks."""

import lsopt
from lsopt_plugins.networks.deepsets import DeepSets


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [DeepSets]
