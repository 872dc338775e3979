"""The step-size schedules of Naumov and Blagov's heuristic evolution strategy."""

import math

import lsopt


def _logistic(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2  # 1 / (1 + e^-x), which cannot overflow in this form


class H1(lsopt.Schedule):
    """1 / (1 + e^-f), for the score f of the current point."""

    name = "h1"

    def factor(self, score: float, generation: int, generations: int) -> float:
        return _logistic(score)


class H2(lsopt.Schedule):
    """arctan(f) + π/2."""

    name = "h2"

    def factor(self, score: float, generation: int, generations: int) -> float:
        return math.atan(score) + math.pi / 2


class H3(lsopt.Schedule):
    """(G - i) / G, at generation i of G."""

    name = "h3"

    def factor(self, score: float, generation: int, generations: int) -> float:
        return (generations - generation) / generations


class H4(lsopt.Schedule):
    """1 - sin²(10π·i/G)."""

    name = "h4"

    def factor(self, score: float, generation: int, generations: int) -> float:
        return 1 - math.sin(10 * math.pi * generation / generations) ** 2


class Paper(lsopt.Schedule):
    """The mean of 1 / (1 + e^f) and (2G - i) / 2G: the schedule of the paper's experiment."""

    name = "paper"

    def factor(self, score: float, generation: int, generations: int) -> float:
        return (_logistic(-score) + (2 * generations - generation) / (2 * generations)) / 2


def parse_sum(text: str) -> list[tuple[float, lsopt.Schedule]]:
    """The weights and schedules of a sum such as `0.5*h1+2*h3`."""
    terms = []
    for term in text.split("+"):
        written, _, name = term.rpartition("*")
        try:
            weight = float(written or 1)
        except ValueError:
            weight = math.nan
        if not 0 < weight < math.inf:
            raise lsopt.InputError(f"In the schedule {text!r}, {written!r} is not a positive weight.")
        terms.append((weight, lsopt.create(lsopt.Schedule, name)))
    return terms
