"""How the gains of a formula follow a flip, under its own weights or under a search's.

A clause's *tally* holds the number of its true literals in the low 32 bits and the XOR of their variables
in the high ones, which names the variable when there is only one.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

import lsopt


def true_count(tally: Any) -> Any:
    return tally & 0xFFFFFFFF


def lone_variable(tally: Any) -> Any:
    return tally >> 32


def recounted(tally: Any, variable: int, change: Any) -> Any:
    """The tally after a variable's literal has become true (1) or false (-1)."""
    return (tally ^ (np.int64(variable) << 32)) + change


def tally_of(p: lsopt.Fields, bits: Any, clause: int) -> Any:
    tally = np.int64(0)
    for k in range(p.starts[clause], p.starts[clause + 1]):
        is_true = np.int64(bits[p.literals[k] >> 1] == p.literals[k] & 1)
        tally = recounted(tally, (p.literals[k] >> 1) * is_true, is_true)
    return tally


class ClauseGains(ABC):
    """Keeps, for each variable, the weight that its flip satisfies less the weight that it falsifies."""

    @abstractmethod
    def weight(self, p: lsopt.Fields, s: Any, clause: int) -> Any:
        """The clause's weight."""

    @abstractmethod
    def credit(self, s: Any, variable: int, amount: Any) -> None:
        """Add to a variable's entry of `s.gains`."""

    @abstractmethod
    def recount(self, s: Any, clause: int, variable: int, change: int) -> Any:
        """Store and return the clause's `recounted` tally."""

    @abstractmethod
    def turned(self, p: lsopt.Fields, s: Any, clause: int, change: int) -> None:
        """The clause has become satisfied (1) or falsified (-1)."""

    def credit_all(self, p: lsopt.Fields, s: Any, clause: int, amount: Any) -> None:
        for k in range(p.starts[clause], p.starts[clause + 1]):
            self.credit(s, p.literals[k] >> 1, amount)

    def add_clause(self, p: lsopt.Fields, s: Any, clause: int, tally: Any, weight: Any) -> None:
        """Change the gains as if the clause weighed this much more."""
        if true_count(tally) == 0:
            self.credit_all(p, s, clause, weight)
        elif true_count(tally) == 1:
            self.credit(s, lone_variable(tally), -weight)

    def follow_flip(self, p: lsopt.Fields, s: Any, i: int) -> None:
        """Update the gains after `s.bits[i]` has changed."""
        undoing = -s.gains[i]
        now_true = 2 * i + s.bits[i]
        for use in range(p.use_start[now_true], p.use_start[now_true + 1]):
            clause = p.use_clause[use]
            tally, weight = self.recount(s, clause, i, 1), self.weight(p, s, clause)
            if true_count(tally) == 1:
                self.credit_all(p, s, clause, -weight)
                self.turned(p, s, clause, 1)
            else:  # adding zero is cheaper than a branch that cannot be predicted
                freed = true_count(tally) == 2
                self.credit(s, i ^ (lone_variable(tally) * freed), weight * freed)
        now_false = now_true ^ 1
        for use in range(p.use_start[now_false], p.use_start[now_false + 1]):
            clause = p.use_clause[use]
            tally, weight = self.recount(s, clause, i, -1), self.weight(p, s, clause)
            if true_count(tally) == 0:
                self.credit_all(p, s, clause, weight)
                self.turned(p, s, clause, -1)
            else:
                alone = true_count(tally) == 1
                self.credit(s, lone_variable(tally) * alone, -weight * alone)
        self.credit(s, i, undoing - s.gains[i])
