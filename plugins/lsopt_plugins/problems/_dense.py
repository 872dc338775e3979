"""The form in which `solve` searches a QUBO, an Ising model or a graph that couples most of its pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes
from lsopt_plugins.models import DenseQuadratic, Graph, Quadratic, is_dense
from lsopt_plugins.problems import _penalties, _sparse
from lsopt_plugins.weights import BLOCK

_TILE = 256
_CACHED_BYTES = 2**23  # the rows of a larger matrix come from main memory
_FLIP_WORK, _CACHED_BYTE_WORK, _UNCACHED_BYTE_WORK = 8.0, 0.015, 0.04  # nanoseconds


def suits(model: Any) -> bool:
    """Whether a model is better searched as a matrix than as lists of neighbours."""
    if isinstance(model, Quadratic | Graph):
        return is_dense(model.n, 2 * len(model.weights))
    return isinstance(model, DenseQuadratic)


class DenseProblem(_sparse.SparseProblem):
    """Maximises Σ linear[i]·x[i] + Σ coupling·x[i]·x[j] over bits. A flip adds one row of a matrix."""

    name = "dense"

    def generate(self, rng: np.random.Generator) -> DenseQuadratic:
        return DenseQuadratic(40, _sparse.random_signed(rng, 40 * 40, 100))

    def build(
        self, model: DenseQuadratic | Quadratic | Graph, sense: lsopt.Sense | None = None
    ) -> lsopt.Instance:
        is_cut = isinstance(model, Graph)
        is_spin = not isinstance(model, Graph) and model.spin
        sense = sense or ("max" if is_cut else "min")
        sign = 1 if sense == "max" else -1
        matrix, unit, positive, negative = _integer_matrix(
            model, sign, reach=4 if is_cut else 8 if is_spin else 1
        )
        diagonal = matrix.diagonal().astype(np.int64)
        np.fill_diagonal(matrix, 0)
        _add_transpose(matrix)
        row_sums = matrix.sum(axis=1, dtype=np.int64)
        linear, constant, ceiling = diagonal, 0, positive
        if is_cut:  # an edge is cut when x[i] + x[j] - 2·x[i]·x[j] is 1
            linear = row_sums
            matrix *= -2
        elif is_spin:  # substitute 2·bit - 1 for each spin
            linear = 2 * (diagonal - row_sums)
            constant = int(row_sums.sum() // 2 - diagonal.sum())
            ceiling = positive - negative - constant
            matrix *= 4
        squares = np.concatenate(
            [np.square(matrix[rows], dtype=float).sum(axis=1) for rows in _row_blocks(model.n)]
        )
        mean_fields = np.zeros(1) if is_cut else 2.0 * diagonal if is_spin else diagonal + row_sums / 2
        data = {
            "linear": linear.astype(matrix.dtype),
            "matrix": matrix.ravel(),
            "row_length": np.int64(matrix.shape[1]),
            "row_work": np.float64(_row_work(matrix)),
            "spreads": (np.sqrt(squares) / 2).astype(np.float32),
            "ceiling": np.int64(ceiling),
        }
        scale = _sparse.gain_scale((np.square(mean_fields).sum() + squares.sum() / 4) / model.n)
        offset = constant * unit + (0 if isinstance(model, Graph) else sign * float(model.offset))
        return lsopt.Instance(model.n, data, matrix.dtype.type, unit, offset, scale, sense, model)

    def structure(self, instance: lsopt.Instance) -> lsopt.Structure:
        return lsopt.Structure(spreads=instance.data["spreads"])

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        data = instance.data
        matrix = data["matrix"].reshape(instance.size, -1)

        def links_of(bits: np.ndarray) -> _penalties.Links:
            places, neighbours = np.nonzero(matrix[bits])
            return places, neighbours, matrix[bits[places], neighbours]

        coupled = np.flatnonzero(data["spreads"])
        if not isinstance(instance.model, Graph) and _penalties.has_marks(data["linear"], coupled, links_of):
            return _penalties.SOLVERS
        return ("graph-rule",)

    def flip_work(self, p: lsopt.Fields, i: int) -> float:
        return p.row_work

    def reset(self, p: lsopt.Fields) -> int:
        for j in range(p.n):
            p.gains[j] = p.linear[j]
        for i in range(p.n):
            if p.bits[i]:
                row = i * p.row_length
                for j in range(0, p.n, lanes.width()):
                    lanes.store(p.gains, j, lanes.load(p.gains, j) + lanes.load(p.matrix, row + j))
        value = 0
        for i in range(p.n):
            value += (p.linear[i] + p.gains[i]) * p.bits[i]
            p.gains[i] *= 1 - 2 * p.bits[i]
        return value // 2

    def flip(self, p: lsopt.Fields, i: int) -> None:
        gain, bit, row = p.gains[i], p.bits[i], i * p.row_length
        for j in range(0, p.n, lanes.width()):
            gains, couplings = lanes.load(p.gains, j), lanes.load(p.matrix, row + j)
            is_alike = lanes.load(p.bits, j) == bit
            lanes.store(p.gains, j, lanes.where(is_alike, gains - couplings, gains + couplings))
        p.gains[i] = -gain

    def update_pairs(self, p: lsopt.Fields, i: int) -> None:
        for j in range(p.n):
            if j != i:
                p.pairs[j * p.stride + i] = p.pairs[i * p.stride + j] = -p.pairs[i * p.stride + j]


def _row_blocks(n: int) -> Iterator[slice]:
    count = BLOCK // n + 1
    return (slice(first, first + count) for first in range(0, n, count))


def _integer_matrix(
    model: DenseQuadratic | Quadratic | Graph, sign: int, reach: int
) -> tuple[np.ndarray, float, int, int]:
    """The weights as integers, in rows of whole vectors and in a type that holds the gains.

    Also what 1 then stands for, and the sums of the positive and of the negative weights.
    """
    n = model.n
    shift, unit = _sparse.scaling(model.weights, reach)
    if isinstance(model, DenseQuadratic):
        source = model.matrix
    else:
        pairs = model.edges if isinstance(model, Graph) else model.entries
        integers = _sparse.shifted(model.weights.values, shift)
        source = _sparse.sums(pairs[:, 0].astype(np.int64) * n + pairs[:, 1], integers, n * n).reshape(n, n)
    pending = shift if isinstance(model, DenseQuadratic) else None
    matrix: np.ndarray = np.zeros(
        (n, lanes.padded(n)), np.int64 if shift is not None else _gain_type(source, reach)
    )
    total = size = 0
    for rows in _row_blocks(n):
        block = sign * _sparse.shifted(source[rows], pending)
        matrix[rows, :n] = block
        total, size = total + int(block.sum()), size + int(np.abs(block).sum())
    if not isinstance(model, DenseQuadratic):
        # Rounded weights of one pair may cancel although the true ones do not, so each counts apart.
        size = int(np.abs(integers).sum())
    return matrix, unit, (total + size) // 2, (total - size) // 2


def _gain_type(integers: np.ndarray, reach: int) -> type:
    sizes = np.zeros(len(integers), np.int64)
    for rows in _row_blocks(len(integers)):
        block = np.abs(integers[rows])
        sizes[rows] += block.sum(axis=1)
        sizes += block.sum(axis=0)
    return _sparse.gain_type(reach * sizes.astype(float))


def _add_transpose(matrix: np.ndarray) -> None:
    """In place and tile by tile, since a whole transpose is slow and takes as much memory again."""
    square = matrix[:, : len(matrix)]
    for top in range(0, len(matrix), _TILE):
        for left in range(top, len(matrix), _TILE):
            rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
            tile = square[rows, columns] + square[columns, rows].T
            square[rows, columns], square[columns, rows] = tile, tile.T


def _row_work(matrix: np.ndarray) -> float:
    per_byte = _CACHED_BYTE_WORK if matrix.nbytes <= _CACHED_BYTES else _UNCACHED_BYTE_WORK
    return _FLIP_WORK + per_byte * matrix[0].nbytes
