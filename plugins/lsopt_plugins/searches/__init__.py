"""The built-in searches."""

import lsopt
from lsopt_plugins.searches.hill_climbers import BestImprovement, FirstImprovement, OneCommaLambda
from lsopt_plugins.searches.tabu import TabuSearch


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [BestImprovement, FirstImprovement, OneCommaLambda, TabuSearch]
