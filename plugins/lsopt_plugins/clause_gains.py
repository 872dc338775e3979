"""How the gains of a formula follow a flip, under its own weights or under a search's.

It reads the fields that a problem which provides "clauses" has: see `problems.maxsat`.
"""

from abc import ABC, abstractmethod
from typing import Any


class ClauseGains(ABC):
    """Keeps, for each variable, the weight that its flip satisfies less the weight that it falsifies."""

    @abstractmethod
    def weight(self, p: Any, s: Any, clause: int) -> Any:
        """The clause's weight."""

    @abstractmethod
    def credit(self, p: Any, s: Any, variable: int, amount: Any) -> None:
        """Add to a variable's gain."""

    def recount(self, p: Any, clause: int, variable: int, change: int) -> None:
        """A literal has become true (1) or false (-1). Only the problem has counts to bring up to date."""

    def credit_all(self, p: Any, s: Any, clause: int, amount: Any) -> None:
        for k in range(p.starts[clause], p.starts[clause + 1]):
            self.credit(p, s, p.literals[k] >> 1, amount)

    def add_clause(self, p: Any, s: Any, clause: int, weight: Any) -> None:
        """Change the gains as if the clause weighed this much more."""
        if p.true_count[clause] == 0:
            self.credit_all(p, s, clause, weight)
        elif p.true_count[clause] == 1:
            self.credit(p, s, p.true_xor[clause], -weight)

    def follow_flip(self, p: Any, s: Any, i: int) -> None:
        """Update the gains after `p.bits[i]` has changed."""
        now_true = 2 * i + p.bits[i]
        for use in range(p.use_start[now_true], p.use_start[now_true + 1]):
            clause = p.use_clause[use]
            self.recount(p, clause, i, 1)
            weight = self.weight(p, s, clause)
            if p.true_count[clause] == 1:
                self.credit_all(p, s, clause, -weight)
                self.credit(p, s, i, -weight)
            else:  # adding zero is cheaper than a branch that cannot be predicted
                freed = p.true_count[clause] == 2
                self.credit(p, s, i ^ (p.true_xor[clause] * freed), weight * freed)
        now_false = now_true ^ 1
        for use in range(p.use_start[now_false], p.use_start[now_false + 1]):
            clause = p.use_clause[use]
            self.recount(p, clause, i, -1)
            weight = self.weight(p, s, clause)
            if p.true_count[clause] == 0:
                self.credit_all(p, s, clause, weight)
                self.credit(p, s, i, weight)
            else:
                alone = p.true_count[clause] == 1
                self.credit(p, s, p.true_xor[clause] * alone, -weight * alone)
