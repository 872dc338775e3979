"""The built-in heads."""

import lsopt


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return lsopt.plugins_in(__name__)
