"""Random graphs of the families on which MaxCut solvers differ. Each is [edge, 2], with no pair twice."""

import numpy as np

from lsopt_plugins.problems import _sparse

_TAIL_EXPONENT = 2.5


def uniform(rng: np.random.Generator, n: int, edges: int) -> np.ndarray:
    """Any pairs are equally likely (Erdős and Rényi)."""
    return _sparse.random_pairs(rng, n, edges)


def torus(rng: np.random.Generator, n: int, edges: int) -> np.ndarray:
    """A grid with as many dimensions as edges per node. It closes with a twist, so any n will do."""
    dimensions = max(1, round(edges / n))
    side, nodes = max(2, round(n ** (1 / dimensions))), np.arange(n)
    steps = [pow(side, axis, n) for axis in range(dimensions)]
    return _distinct(np.tile(nodes, dimensions), np.concatenate([(nodes + step) % n for step in steps]), n)


def planar(rng: np.random.Generator, n: int, edges: int) -> np.ndarray:
    """Overlaid triangulations, one for every three edges per node. Gset has two."""
    layers = [_triangulation(rng, n) for _ in range(max(1, round(edges / n / 3)))]
    first, second = np.concatenate(layers).T
    return _distinct(first, second, n)


def heavy_tailed(rng: np.random.Generator, n: int, edges: int) -> np.ndarray:
    """Expected degrees follow a power law (Chung and Lu 2002), as in social networks."""
    shares = rng.permutation(np.arange(1, n + 1) ** (-1 / (_TAIL_EXPONENT - 1)))
    first, second = rng.choice(n, (2, edges), p=shares / shares.sum())
    return _distinct(first, second, n)


FAMILIES = {"random": uniform, "torus": torus, "planar": planar, "heavy-tailed": heavy_tailed}


def _triangulation(rng: np.random.Generator, n: int) -> np.ndarray:
    """Each new node goes into a random face, and is joined to its three corners."""
    faces, edges = [(0, 1, 2), (0, 1, 2)], [(0, 1), (0, 2), (1, 2)]
    for node, draw in enumerate(rng.random(max(0, n - 3)).tolist(), 3):
        place = int(draw * len(faces))
        a, b, c = faces[place]
        faces[place] = (a, b, node)
        faces += [(a, c, node), (b, c, node)]
        edges += [(a, node), (b, node), (c, node)]
    return np.array(edges) % n


def _distinct(first: np.ndarray, second: np.ndarray, n: int) -> np.ndarray:
    keys = np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second)
    return np.stack(np.divmod(np.unique(keys[first != second]), n), axis=1)
