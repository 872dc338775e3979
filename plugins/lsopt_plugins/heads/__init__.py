"""The built-in heads."""

import lsopt
from lsopt_plugins.heads.argmax import Argmax
from lsopt_plugins.heads.softmax import Softmax


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [Argmax, Softmax]
