"""The parameters of clause weighting, and their values for each kind of formula."""

import numpy as np

import lsopt

NAMES = ("rise", "memory", "raised", "sample", "walk", "hard_rise", "growth", "patience")
RISE, MEMORY, RAISED, SAMPLE, WALK, HARD_RISE, GROWTH, PATIENCE = range(len(NAMES))

HAND_SET = {
    "unweighted": (0.01, 5.0, 32, 50, 0.05, 1.0, 0.0007, 1000),
    "weighted": (0.01, 5.0, 32, 20, 0.3, 1.0, 0.0007, 1000),
    "unweighted partial": (0.001, 5.0, 1, 50, 0.08, 1.0, 0.0007, 1000),
    "weighted partial": (0.001, 5.0, 1, 50, 0.3, 20.0, 0.001, 1000),
}
TABLES = {"learned": HAND_SET, "hand-set": HAND_SET}


def kind_of_formula(instance: lsopt.Instance) -> str:
    """A key of the tables. A formula is partial if it has hard clauses."""
    sizes = np.abs(instance.data["weights"])
    soft = sizes[sizes != instance.data["penalty"]]
    weighted = soft.size and soft.min() != soft.max()
    return ("weighted" if weighted else "unweighted") + (" partial" if soft.size < sizes.size else "")
