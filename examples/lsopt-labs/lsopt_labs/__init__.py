"""The LABS problem and an ε-greedy head."""

import lsopt


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return lsopt.plugins_in(__name__)
