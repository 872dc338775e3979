"""The built-in formats."""

import lsopt
from lsopt_plugins.formats.dimacs import CNF, WCNF
from lsopt_plugins.formats.dwave import Coo, Qbsolv
from lsopt_plugins.formats.edge_lists import BiqMac, MaxCut, MQLib, ORLibrary
from lsopt_plugins.formats.landscapes import NK, RMNK
from lsopt_plugins.formats.puboi import PUBOi


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [NK, RMNK, MaxCut, ORLibrary, BiqMac, MQLib, Qbsolv, Coo, PUBOi, CNF, WCNF]
