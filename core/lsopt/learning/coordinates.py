"""Lets a trainer tune a search's parameters, although it knows nothing of their ranges or units."""

import math
from dataclasses import dataclass

import numpy as np

from lsopt.errors import InputError, PluginError
from lsopt.interfaces.search import LocalSearch

_STRETCH = 2.0  # so that a trainer's usual step of 0.3 nearly doubles or halves a positive parameter
_LARGEST_EXPONENT = 25.0  # beyond it a parameter would round to its bound
_MARGIN = 0.02  # how far inside its range a parameter begins if its start is on a bound


@dataclass(frozen=True)
class Range:
    """The values that one parameter may take."""

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False

    def moved(self, start: float, offsets: np.ndarray) -> np.ndarray:
        """The values at some offsets from `start`. Any offset gives a value within the range.

        A free parameter moves in units of its own size. Beside a bound it moves by factors, and between two
        bounds along a logistic curve.
        """
        low, high = (self.low - 0.5, self.high + 0.5) if self.whole else (self.low, self.high)
        margin = _MARGIN * min(1.0, high - low)
        start = low + margin if start <= low else high - margin if start >= high else start
        factors = np.exp(np.clip(_STRETCH * offsets, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        if math.isinf(low) and math.isinf(high):
            values = start + max(1.0, abs(start)) * offsets
        elif math.isinf(high):
            values = low + (start - low) * factors
        elif math.isinf(low):
            values = high - (high - start) / factors
        else:
            odds = (start - low) / (high - start) * factors
            values = low + (high - low) * odds / (1 + odds)
        return np.clip(np.rint(values) if self.whole else values, self.low, self.high)


class Coordinates:
    """Maps a trainer's vectors to a search's parameters. The zero vector stands for `start`."""

    def __init__(self, search: LocalSearch, start: np.ndarray) -> None:
        self._start = start
        self._ranges = free_parameters(search)

    def __len__(self) -> int:
        return len(self._ranges)

    def parameters(self, vectors: np.ndarray) -> np.ndarray:
        """[..., coordinate] to [..., parameter]. A parameter that the spec fixes keeps its value."""
        vectors = np.asarray(vectors, np.float64)
        parameters = np.tile(self._start, (*vectors.shape[:-1], 1))
        for coordinate, (index, allowed) in enumerate(self._ranges.items()):
            parameters[..., index] = allowed.moved(self._start[index], vectors[..., coordinate])
        return parameters


def free_parameters(search: LocalSearch) -> dict[int, Range]:
    """The range of each parameter that the search's spec does not fix, by its place in `p.params`."""
    for name in search.bounds.keys() - set(search.parameters):
        raise PluginError(f"Search {search.name} has bounds for {name!r}, which is not in its `parameters`.")
    ranges = {
        index: _range_of(search, name)
        for index, name in enumerate(search.parameters)
        if name not in search.options or getattr(search, name) == search.options[name].default
    }
    if not ranges:
        raise InputError(f"The search {search.label} has no parameter left to tune.")
    return ranges


def _range_of(search: LocalSearch, name: str) -> Range:
    """As `bounds` says, or else as the option of the same name does."""
    option = search.options.get(name)
    whole = option is not None and option.type in (int, int | None)
    if name in search.bounds:
        low, high = search.bounds[name]
    elif option is None:
        return Range()
    else:
        least_above = option.above if option.above is None or not whole else option.above + 1
        low, high = least_above if option.minimum is None else option.minimum, option.maximum
    return Range(-math.inf if low is None else low, math.inf if high is None else high, whole)
