"""The built-in formats."""

import lsopt
from lsopt_plugins.formats.counted import BiqMac, MaxCut, MQLib, ORLibrary
from lsopt_plugins.formats.dimacs import CNF, WCNF
from lsopt_plugins.formats.dwave import Bqm, Bqpjson, Qbsolv
from lsopt_plugins.formats.graphs import DimacsGraph, EdgeList
from lsopt_plugins.formats.landscapes import NK, RMNK
from lsopt_plugins.formats.matrices import Matrix
from lsopt_plugins.formats.puboi import PUBOi
from lsopt_plugins.formats.saved_matrices import MatrixMarket, Npy, Npz
from lsopt_plugins.formats.triples import Coo, Ising


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    graphs = [MaxCut, EdgeList, DimacsGraph]
    quadratic = [ORLibrary, BiqMac, MQLib, Qbsolv, Coo, Ising, Bqm, Bqpjson, Matrix, MatrixMarket, Npy, Npz]
    return [NK, RMNK, *graphs, *quadratic, PUBOi, CNF, WCNF]
