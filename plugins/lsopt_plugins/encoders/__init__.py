"""The built-in encoders."""

import lsopt
from lsopt_plugins.encoders.ranked import Ranked
from lsopt_plugins.encoders.raw import Raw
from lsopt_plugins.encoders.tabu import Tabu


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [Raw, Tabu, Ranked]
