"""The built-in formats."""

import lsopt


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return []
