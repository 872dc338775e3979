"""The numbers of a model, held so that sums of them are exact."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

import lsopt

Exact = int | Fraction

FLOAT_DIGITS = 15
"""A decimal with at most this many significant digits can be recovered from the nearest float64."""
BLOCK = 2**14
"""Long arrays are worked on in pieces of this length, which stay in the processor's cache."""
_INT64_MAX = 2**63 - 1
_MAX_PLACES = 18
_BITS_AT_ONCE = 46  # a block of integers of this many bits sums within 63


@dataclass(frozen=True)
class Weights:
    """The numbers `values / denominator`. Each value fits its type, but their sum may not."""

    values: np.ndarray
    """int64; or float64, with denominator 1, for numbers that have too many digits for that."""
    denominator: int = 1
    """A power of ten."""

    @classmethod
    def from_array(cls, numbers: ArrayLike, copy: bool = True) -> "Weights":
        """Hold a vector of integers or floats exactly, taking a float such as 0.1 as the decimal it shows.

        Without `copy`, the result may share the vector's memory.
        """
        given = np.asarray(numbers)
        if given.dtype.kind in "bi" and given.min(initial=0) >= -_INT64_MAX:
            return cls(given.astype(np.int64, copy=copy))
        floats = given.astype(np.float64, copy=False)
        if not all(np.isfinite(block).all() for block in blocks(floats)):
            raise lsopt.InputError("Weights must be finite numbers.")
        # Most vectors are all short decimals, or show at their start that they are not decimals at all.
        exact = _short_decimals(floats) or (_decimals(given[:1000]) and _decimals(given))
        return cls(floats.copy() if copy else floats) if exact is None else cls(*exact)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def exact(self) -> bool:
        """Whether the values are integers."""
        return self.values.dtype.kind == "i"

    def floats(self) -> np.ndarray:
        """The numbers as float64, perhaps rounded."""
        return self.values / float(self.denominator)

    def only(self, chosen: np.ndarray) -> "Weights":
        """The weights under a mask, or at some indices."""
        return Weights(self.values[chosen], self.denominator)

    def doubled(self, chosen: np.ndarray) -> "Weights":
        """These weights, with those under the mask `chosen` counted twice."""
        factors = chosen + np.int8(1)
        if self.exact and np.abs(self.values[chosen]).max(initial=0) > _INT64_MAX // 2:
            return Weights(self.floats() * factors)
        return Weights(self.values * factors, self.denominator)

    def scaled(self, factor: Exact) -> "Weights":
        """These weights times a number: exactly, if it is a decimal and the products fit."""
        if factor == 1:
            return self
        for places in range(_MAX_PLACES + 1 if self.exact else 0):
            digits, denominator = factor * 10**places, self.denominator * 10**places
            fits = abs(digits) * int(np.abs(self.values).max(initial=1)) <= _INT64_MAX
            if digits.denominator == 1 and fits and denominator <= 10**_MAX_PLACES:
                return Weights(self.values * int(digits), denominator)
        with np.errstate(over="ignore"):
            products = self.floats() * float(factor)
        if not np.isfinite(products).all():
            raise lsopt.InputError(f"Weights must stay finite when they are scaled by {float(factor):g}.")
        return Weights(products)

    def total(self, signs: np.ndarray) -> Exact:
        """The exact sum of the weights, each times its entry of `signs`: -1, 0 or 1."""
        terms = self.values * signs
        return simplest(Fraction(_integer_sum(terms), self.denominator) if self.exact else exact_sum(terms))


def blocks(vector: np.ndarray) -> Iterator[np.ndarray]:
    """Views of a vector's consecutive pieces."""
    return (vector[start : start + BLOCK] for start in range(0, len(vector), BLOCK))


def exact_sum(floats: np.ndarray) -> Fraction:
    """The sum of a vector of floats, with no rounding."""
    total = Fraction(0)
    for rest in blocks(floats):
        # Take the leading bits of all as integers, whose sum is exact, and go on with what is left.
        while largest := np.abs(rest).max():
            shift = _BITS_AT_ONCE - math.frexp(largest)[1]
            leading = np.trunc(np.ldexp(rest, shift))
            total += int(leading.astype(np.int64).sum()) / Fraction(2) ** shift
            rest = rest - np.ldexp(leading, -shift)
    return total


def simplest(value: Fraction) -> Exact:
    """An int, if the value is whole."""
    return value.numerator if value.denominator == 1 else value


def _integer_sum(values: np.ndarray) -> int:
    # In two halves, neither of which can overflow.
    return (int((values >> 32).sum()) << 32) + int((values & 0xFFFFFFFF).sum())


def _short_decimals(floats: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The digits and their denominator, if one denominator leaves every number within FLOAT_DIGITS."""
    denominator, largest = 1, 0.0
    for block in blocks(floats):
        largest = max(largest, np.abs(block).max())
        while True:
            if denominator > 10**_MAX_PLACES or largest >= 10**FLOAT_DIGITS / denominator:
                return None
            if (np.rint(block * float(denominator)) / float(denominator) == block).all():
                break
            denominator *= 10
    digits = np.empty(len(floats), np.int64)
    for target, block in zip(blocks(digits), blocks(floats), strict=True):
        target[:] = np.rint(block * float(denominator))
    return digits, denominator


def _decimals(given: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The digits and their denominator, if each number is whole or a short decimal and all fit 64 bits."""
    floats = given.astype(np.float64, copy=False)
    whole = floats == np.rint(floats)
    integers = given[whole]
    if integers.size and max(int(integers.max()), -int(integers.min())) > _INT64_MAX:
        return None
    digits, places = np.zeros((2, len(given)), np.int64)
    digits[whole] = integers
    pending = np.flatnonzero(~whole)
    for place in range(1, _MAX_PLACES + 1):
        scaled = np.rint(floats[pending] * 10.0**place)
        if not pending.size or np.abs(scaled).max() >= 10**FLOAT_DIGITS:
            break
        digits[pending], places[pending] = scaled, place
        pending = pending[scaled / 10.0**place != floats[pending]]
    factors = 10 ** (places.max() - places)
    if pending.size or (np.abs(digits) > _INT64_MAX // factors).any():
        return None
    return digits * factors, 10 ** int(places.max())
