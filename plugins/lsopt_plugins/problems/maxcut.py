"""The maximum cut of a weighted graph."""

from typing import Any, Literal

import numpy as np

import lsopt
from lsopt_plugins.models import Graph, Weights
from lsopt_plugins.problems import _graphs, _sparse
from lsopt_plugins.problems._pairwise import PairwiseProblem


class MaxCut(PairwiseProblem):
    """MaxCut: split a graph's nodes in two so that the edges between the halves weigh the most."""

    name = "maxcut"
    format = "maxcut"
    model_type = Graph
    sense = "max"
    generator_options = ("n", "degree", "weights", "graph")
    n: int = lsopt.option(64, "The number of nodes.", minimum=2, maximum=10_000_000)
    degree: float = lsopt.option(8.0, "The mean degree; from N-1 on, the graph is complete.", above=0)
    weights: Literal["unit", "signed", "uniform"] = lsopt.option(
        "unit", "Every weight is 1, or is 1 or -1, or is an integer of either sign up to 100 in size."
    )
    graph: Literal["random", "torus", "planar", "heavy-tailed"] = lsopt.option(
        "random", "The family. A torus rounds the degree to a multiple of 2, and planar layers to one of 6."
    )

    @property
    def edge_count(self) -> int:
        return max(1, round(min(self.degree, self.n - 1) * self.n / 2))

    def check(self) -> None:
        self.check_size(2 * self.edge_count)

    def generate(self, rng: np.random.Generator) -> Graph:
        edges = _graphs.FAMILIES[self.graph](rng, self.n, self.edge_count)
        if self.weights == "unit":
            return Graph(self.n, edges, Weights(np.ones(len(edges), np.int64)))
        largest = 1 if self.weights == "signed" else 100
        return Graph(self.n, edges, _sparse.random_signed(rng, len(edges), largest))

    def may_recast(self, model: Any) -> bool:
        return type(self) is MaxCut and isinstance(model, Graph)

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        return ("graph-rule",)

    def build(self, model: Graph, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        sign = self.sign(model, sense)
        weights, unit = _sparse.integers(model.weights, 4)
        weights *= sign
        # An edge is cut when x[i] + x[j] - 2·x[i]·x[j] is 1.
        linear = _sparse.sums(model.edges.ravel(), weights.repeat(2), model.n)
        ceiling = int(weights[weights > 0].sum())
        weights *= -2
        return self.assemble(
            linear, model.edges, weights, ceiling, unit=unit, sense=sense or self.sense, model=model
        )
