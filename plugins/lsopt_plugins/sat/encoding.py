"""A MaxSAT instance as hard clauses, and weighted literals that should be true."""

import itertools
from collections.abc import Iterator

import numpy as np

import lsopt

_BATCH = 2000  # clauses converted at a time
_LONGEST = 200  # watching the literals of a clause takes time quadratic in its length


class Encoding:
    """The value of a solution is `ceiling` less its *cost*: the weights of the `goals` that it makes false.

    A soft clause of several literals gets a new variable as its goal, which can only be true if the
    clause is not violated.
    """

    def __init__(self, instance: lsopt.Instance) -> None:
        data = instance.data
        self.size: int = instance.size
        self._starts, self._weights = data["starts"], data["weights"].astype(np.int64)
        self._literals = ((data["literals"] >> 1) + 1) * (2 * (data["literals"] & 1) - 1)
        self._hard = self._weights == data["penalty"]
        is_unit = np.diff(self._starts) == 1
        self._long_soft = np.flatnonzero(~self._hard & ~is_unit)
        self.variables = self.size + len(self._long_soft)

        # All soft unit clauses on a variable become one goal.
        units = np.flatnonzero(~self._hard & is_unit)
        literals, wish = self._literals[self._starts[units]], np.zeros(self.size + 1, np.int64)
        np.add.at(wish, np.abs(literals), np.sign(literals) * self._weights[units])
        wished = np.flatnonzero(wish)
        selectors = np.arange(self.size, self.variables) + 1
        self.goals = np.concatenate([wished * np.sign(wish[wished]), selectors])
        self.goal_weights = np.abs(np.concatenate([wish[wished], self._weights[self._long_soft]]))

    def completed(self, bits: np.ndarray) -> np.ndarray:
        """These bits as booleans, and after them the best values of the new variables."""
        true = bits[np.abs(self._literals) - 1] == (self._literals > 0)
        satisfied = np.logical_or.reduceat(true, self._starts[:-1])[self._long_soft]
        return np.concatenate([bits > 0, satisfied == (self._weights[self._long_soft] > 0)])

    def reached(self, values: np.ndarray) -> np.ndarray:
        """Which goals are true under these values of all variables."""
        return values[np.abs(self.goals) - 1] == (self.goals > 0)

    def cost(self, values: np.ndarray) -> int:
        return int(self.goal_weights[~self.reached(values)].sum())

    def clauses(self, new_variables: Iterator[int]) -> Iterator[list[int]]:
        """All hard clauses. Long ones are split with the help of further variables."""
        selectors = itertools.count(self.size + 1)
        for first in range(0, len(self._weights), _BATCH):
            starts = self._starts[first : first + _BATCH + 1]
            literals, ends = self._literals[starts[0] : starts[-1]].tolist(), (starts - starts[0]).tolist()
            hard, weights = (array[first : first + _BATCH].tolist() for array in (self._hard, self._weights))
            for (start, end), is_hard, weight in zip(itertools.pairwise(ends), hard, weights, strict=True):
                clause = literals[start:end]
                if not is_hard:
                    if len(clause) == 1:
                        continue
                    selector = next(selectors)
                    if weight < 0:
                        yield from ([-selector, -literal] for literal in clause)
                        continue
                    clause.append(-selector)
                yield from _split(clause, new_variables) if len(clause) > _LONGEST else (clause,)


def _split(clause: list[int], new_variables: Iterator[int]) -> Iterator[list[int]]:
    while len(clause) > _LONGEST:
        firsts = range(0, len(clause), _LONGEST)
        names = list(itertools.islice(new_variables, len(firsts)))
        for name, first in zip(names, firsts, strict=True):
            yield [-name, *clause[first : first + _LONGEST]]
        clause = names
    yield clause
