"""Removes bits with at most three neighbours from a quadratic objective, and keeps its maximum.

At its best value, a bit adds max(0, its field), which is a polynomial in its neighbours. Where that has no
cubic term, it can take the bit's place. That holds for two neighbours or fewer, and in a cut also for three.
"""

from dataclasses import dataclass, field

import numpy as np

from lsopt_plugins.problems import _sparse

MOST_NEIGHBOURS = 3
_FEWEST_BITS = 16  # these are soon enumerated
_LEAST_SHARE = 0.01  # of the bits, that a pass must be able to remove
_WORK_PER_PASS, _WORK_PER_ITEM = 200_000, 40  # nanoseconds; an item is a bit or a pair
_LARGEST_TOTAL = 2.0**56
_CORNERS = (np.arange(8)[:, None] >> np.arange(MOST_NEIGHBOURS)) & 1
_PAIRS = np.array([(0, 1), (0, 2), (1, 2)])


@dataclass(frozen=True)
class Stars:
    """Some bits, each with its linear weight and three neighbours. A missing neighbour has coupling 0."""

    bits: np.ndarray
    linear: np.ndarray
    neighbours: np.ndarray
    couplings: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "Stars":
        return Stars(*(array[chosen] for array in vars(self).values()))

    def polynomials(self) -> np.ndarray:
        """[bit, 8]: entry k weighs the product of the neighbours that the binary digits of k name."""
        weights = np.maximum(0, self.linear[:, None] + self.couplings @ _CORNERS.T)
        for is_one in _CORNERS.T.astype(bool):
            weights[:, is_one] -= weights[:, ~is_one]
        return weights


@dataclass
class Elimination:
    """constant + Σ linear·x + Σ coupling·x·x over the pairs `ends`, [2, pair], each of which stands once."""

    linear: np.ndarray
    ends: np.ndarray
    couplings: np.ndarray
    is_kept: np.ndarray
    constant: int = 0
    passes: list[Stars] = field(default_factory=list)

    def run(self, work: float) -> None:
        """Remove bits while that goes well and costs less than `work`."""
        rng = np.random.default_rng(0)
        while (left := int(self.is_kept.sum())) > _FEWEST_BITS:
            work -= work_of_a_pass(len(self.linear), len(self.couplings))
            total = sum(np.abs(weights, dtype=float).sum() for weights in (self.linear, self.couplings))
            if work < 0 or total > _LARGEST_TOTAL:
                return
            stars = self._removable()
            if len(stars.bits) < _LEAST_SHARE * left:
                return
            self._remove(self._unlinked(stars, rng).only(slice(left - 1)))

    def expand(self, kept_bits: np.ndarray) -> np.ndarray:
        bits = np.zeros(len(self.linear), np.int8)
        bits[self.is_kept] = kept_bits
        for stars in reversed(self.passes):
            bits[stars.bits] = stars.linear + (stars.couplings * bits[stars.neighbours]).sum(axis=1) > 0
        return bits

    def _removable(self) -> Stars:
        n, owners = len(self.linear), self.ends.ravel()
        is_small = (np.bincount(owners, minlength=n) <= MOST_NEIGHBOURS) & self.is_kept
        links = np.flatnonzero(is_small[owners])
        bits, rows = np.flatnonzero(is_small), (np.cumsum(is_small) - 1)[owners[links]]
        order, starts = _sparse.grouped(rows, len(bits))
        links, rows = links[order], rows[order]
        places = rows, np.arange(len(rows)) - starts[rows]
        neighbours = np.repeat(bits[:, None], MOST_NEIGHBOURS, axis=1)
        couplings = np.zeros(neighbours.shape, np.int64)
        neighbours[places] = self.ends[::-1].ravel()[links]
        couplings[places] = self.couplings[links % max(1, len(self.couplings))]
        stars = Stars(bits, self.linear[bits], neighbours, couplings)
        return stars.only(stars.polynomials()[:, -1] == 0)

    def _unlinked(self, stars: Stars, rng: np.random.Generator) -> Stars:
        """Those that come before all their neighbours in an order that favours few links."""
        urgency = np.zeros(len(self.linear))
        urgency[stars.bits] = (
            1 + (stars.couplings == 0).sum(axis=1) + rng.permutation(len(stars.bits)) / len(urgency)
        )
        return stars.only((urgency[stars.neighbours] <= urgency[stars.bits, None]).all(axis=1))

    def _remove(self, stars: Stars) -> None:
        weights, n = stars.polynomials(), len(self.linear)
        self.constant += int(weights[:, 0].sum())
        self.linear = self.linear + _sparse.sums(stars.neighbours.ravel(), weights[:, [1, 2, 4]].ravel(), n)
        self.is_kept[stars.bits] = False
        stays = self.is_kept[self.ends].all(axis=0)
        pairs = np.concatenate([self.ends.T[stays], stars.neighbours[:, _PAIRS].reshape(-1, 2)])
        couplings = np.concatenate([self.couplings[stays], weights[:, [3, 5, 6]].ravel()])
        self.ends, self.couplings = _sparse.merged(pairs[couplings != 0], couplings[couplings != 0], n)
        self.passes.append(stars)


def work_of_a_pass(bits: int, pairs: int) -> int:
    return _WORK_PER_PASS + _WORK_PER_ITEM * (bits + pairs)
