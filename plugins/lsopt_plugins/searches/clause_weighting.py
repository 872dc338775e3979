"""Dynamic clause weighting for MaxSAT, in the manner of SATLike (Lei and Cai 2018)."""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.clause_gains import ClauseGains

_UNIT = 1 << 10  # the weight of an average soft clause
_SAMPLE = 15  # improving flips compared per step
_RAISED = 64  # the most clauses raised per step: steps must cost alike for a time limit to be kept


class ClauseWeighting(lsopt.LocalSearch, ClauseGains):
    """Descends under clause weights of its own, and at a local optimum raises those of falsified clauses."""

    name = "clause-weighting"
    requires = frozenset({"bits", "clauses"})
    reads_structure = True
    parameters = ("rise", "memory")
    rise: float | None = lsopt.option(
        None, "What a falsified soft clause gains, over its own weight; auto tunes it.", above=0, maximum=100
    )
    memory: float | None = lsopt.option(
        None, "Rises per clause after which they all fade by half; auto tunes it.", above=0, maximum=10_000
    )

    def grid(self, size: int) -> np.ndarray:
        rises = [self.rise] if self.rise else [0.1, 0.3, 1.0]
        memories = [self.memory] if self.memory else [0.05, 0.2, 1.0, 5.0]
        return np.array([(rise, memory) for rise in rises for memory in memories])

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        return np.array([self.rise or 0.6, self.memory or 1.0])

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`rising` lists every variable whose gain is positive, and some whose gain was.

        `p.spare_list` lists falsified clauses in the same lazy way, and `p.spare_weights` has the weights.
        """
        counts = dict.fromkeys(("rising_count", "falsified_count", "rises"), (np.int64, 1))
        return counts | {
            "gains": (np.int64, shape.size),
            "flipped_at": (np.int64, shape.size),
            "rising": (np.int32, shape.size + 1),
            "listed": (np.int8, shape.size),
            "soft_scale": (np.float64, 1),
        }

    def weight(self, p: Any, s: Any, clause: int) -> Any:
        return p.spare_weights[clause]

    def credit(self, p: Any, s: Any, variable: int, amount: Any) -> None:
        s.gains[variable] += amount
        if (s.gains[variable] > 0) & (s.listed[variable] == 0):
            s.listed[variable] = 1
            s.rising[s.rising_count[0]] = variable
            s.rising_count[0] += 1

    def start(self, p: Any, s: Any) -> None:
        soft = 0
        for clause in range(len(p.weights)):
            soft += p.weights[clause] != p.penalty
        s.soft_scale[0] = _UNIT * soft / max(1, p.penalty - 1)
        for clause in range(len(p.weights)):
            self.add_weight(p, s, clause, _base_weight(p, s, clause))
            _note_if_falsified(p, s, clause)

    def add_weight(self, p: Any, s: Any, clause: int, amount: int) -> None:
        p.spare_weights[clause] += amount
        self.add_clause(p, s, clause, amount)

    def choose(self, p: Any, s: Any) -> int:
        best = _best_rising(p, s)
        if best != lsopt.STAY:
            return best
        clause = self.raise_weights(p, s)
        if clause < 0:
            return lsopt.below(p, p.n)
        first, stop = p.starts[clause], p.starts[clause + 1]
        best = p.literals[first + lsopt.below(p, stop - first)] >> 1
        if lsopt.below(p, 100):
            lsopt.looked(p, stop - first)
            for k in range(first, stop):
                best = _better(s, best, p.literals[k] >> 1)
        return best

    def raise_weights(self, p: Any, s: Any) -> int:
        """Raise falsified clauses, and return one at random, a hard one if it meets any, or -1."""
        if s.rises[0] > p.params[1] * len(p.weights):
            s.rises[0] = 0
            for clause in range(len(p.weights)):
                excess = p.spare_weights[clause] - _base_weight(p, s, clause)
                if excess:
                    self.add_weight(p, s, clause, excess // 2 - excess)
        chosen, chosen_hard, met = -1, False, 0
        while met < min(_RAISED, s.falsified_count[0]):
            place = met + lsopt.below(p, s.falsified_count[0] - met)
            clause = p.spare_list[place]
            if p.true_count[clause]:
                s.falsified_count[0] -= 1
                p.spare_list[place] = p.spare_list[s.falsified_count[0]]
                p.spare_flags[clause] = 0
                continue
            p.spare_list[place], p.spare_list[met] = p.spare_list[met], clause
            met += 1
            hard = p.weights[clause] == p.penalty
            if chosen < 0 or (hard and not chosen_hard):
                chosen, chosen_hard = clause, hard
        for place in range(met):
            clause = p.spare_list[place]
            if p.weights[clause] == p.penalty:
                self.add_weight(p, s, clause, _UNIT)
                s.rises[0] += 1
            elif not chosen_hard:
                self.add_weight(p, s, clause, int(_base_weight(p, s, clause) * p.params[0]) + 1)
                s.rises[0] += 1
        return chosen

    def moved(self, p: Any, s: Any, move: int) -> None:
        s.flipped_at[move] = p.step[0] + 1
        self.follow_flip(p, s, move)
        now_false = 2 * move + 1 - p.bits[move]
        for use in range(p.use_start[now_false], p.use_start[now_false + 1]):
            _note_if_falsified(p, s, p.use_clause[use])


def _base_weight(p: Any, s: Any, clause: int) -> int:
    return _UNIT if p.weights[clause] == p.penalty else int(p.weights[clause] * s.soft_scale[0])


def _note_if_falsified(p: Any, s: Any, clause: int) -> None:
    if p.true_count[clause] == 0 and not p.spare_flags[clause] and p.weights[clause] > 0:
        p.spare_flags[clause] = 1
        p.spare_list[s.falsified_count[0]] = clause
        s.falsified_count[0] += 1


def _better(s: Any, a: int, b: int) -> int:
    """The variable with the higher gain, or else the one flipped longer ago."""
    tied_and_older = (s.gains[b] == s.gains[a]) & (s.flipped_at[b] < s.flipped_at[a])
    return b if (s.gains[b] > s.gains[a]) | tied_and_older else a


def _best_rising(p: Any, s: Any) -> int:
    """The best of a sample of the improving flips, or STAY if there is none."""
    best, met = lsopt.STAY, 0
    while met < min(_SAMPLE, s.rising_count[0]):
        place = met if s.rising_count[0] <= _SAMPLE else lsopt.below(p, s.rising_count[0])
        variable = s.rising[place]
        lsopt.looked(p, 1)
        if s.gains[variable] > 0:
            best = variable if best < 0 else _better(s, best, variable)
            met += 1
        else:
            s.rising_count[0] -= 1
            s.rising[place] = s.rising[s.rising_count[0]]
            s.listed[variable] = 0
    return best
