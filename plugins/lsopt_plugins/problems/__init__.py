"""The built-in problems."""

import lsopt


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return []
