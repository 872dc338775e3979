"""The parameters of clause weighting, and their values for each kind of formula."""

import numpy as np

import lsopt

NAMES = ("rise", "memory", "raised", "sample", "walk", "hard_rise", "growth", "patience")
RISE, MEMORY, RAISED, SAMPLE, WALK, HARD_RISE, GROWTH, PATIENCE = range(len(NAMES))

Table = dict[str, tuple[float, ...]]

HAND_SET: Table = {
    "unweighted": (0.01, 5.0, 32, 50, 0.05, 1.0, 0.0007, 1000),
    "weighted": (0.01, 5.0, 32, 20, 0.3, 1.0, 0.0007, 1000),
    "unweighted partial": (0.001, 5.0, 1, 50, 0.08, 1.0, 0.0007, 1000),
    "weighted partial": (0.001, 5.0, 1, 50, 0.3, 20.0, 0.001, 1000),
}
"""From the papers' advice, before any training."""
LEARNED: Table = {
    "unweighted": (0.0596, 0.121, 4.78, 135, 0.573, 1, 0.0007, 1000),
    "weighted": (0.026, 1.18, 76.5, 35.1, 0.0322, 1, 0.0007, 1000),
    "unweighted partial": (0.001, 5, 1, 50, 0.08, 1, 0.0007, 1000),
    "weighted partial": (0.0027, 0.292, 1.01, 43.6, 0.573, 0.88, 0.000314, 1000),
}
"""From benchmarks/learn_clause_weighting.py, which keeps a row that training does not beat."""
TABLES = {"learned": LEARNED, "hand-set": HAND_SET}


def kind_of_formula(instance: lsopt.Instance) -> str:
    """A key of the tables. A formula is partial if it has hard clauses."""
    sizes = np.abs(instance.data["weights"])
    soft = sizes[sizes != instance.data["penalty"]]
    weighted = soft.size and soft.min() != soft.max()
    return ("weighted" if weighted else "unweighted") + (" partial" if soft.size < sizes.size else "")
