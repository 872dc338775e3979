"""The bits on which clause weighting walks, with their gains under the search's own weights.

They are not the episode's bits, so a flip updates one set of gains and not the problem's too. The lists
here are lazy: an entry that no longer belongs is dropped when it is next met.
"""

from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.clauses import merging
from lsopt_plugins.clauses.gains import ClauseGains, recounted, tally_of, true_count

HARD, SOFT = 0, 1
"""The two lists of violated clauses. A clause counts as hard if its weight's size reaches `s.hard_from`."""
NONE = -1

# Counted work, in about a nanosecond.
_FLIP_WORK, _USE_WORK, _TURN_WORK, _LITERAL_WORK, _SAMPLE_WORK = 25.0, 1.5, 8.0, 1.0, 2.0


class Walker(ClauseGains):
    """Keeps `s.gains`, the variables whose gain is positive, the violated clauses and the true `s.value`."""

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        clauses = shape.lengths["weights"]
        return {
            "bits": (np.int8, shape.size),
            "value": (np.int64, 1),
            "gains": (np.int64, shape.size),
            "flipped_at": (np.int64, shape.size),
            "improving": (np.int32, shape.size),
            "improving_count": (np.int64, 1),
            "in_improving": (np.int8, shape.size),
            "clauses": (np.int64, 2 * clauses),  # the tally and the weight of each, in one cache line
            "violated": (np.int32, 2 * clauses),  # the hard list, then the soft one
            "violated_count": (np.int64, 2),
            "in_violated": (np.int8, clauses),
            "hard_from": (np.int64, 1),
        }

    def weight(self, p: lsopt.Fields, s: Any, clause: int) -> Any:
        return s.clauses[2 * clause + 1]

    def credit(self, s: Any, variable: int, amount: Any) -> None:
        s.gains[variable] += amount
        if (s.gains[variable] > 0) & (s.in_improving[variable] == 0):
            s.in_improving[variable] = 1
            s.improving[s.improving_count[0]] = variable
            s.improving_count[0] += 1

    def recount(self, s: Any, clause: int, variable: int, change: int) -> Any:
        s.clauses[2 * clause] = tally = recounted(s.clauses[2 * clause], variable, change)
        return tally

    def turned(self, p: lsopt.Fields, s: Any, clause: int, change: int) -> None:
        s.value[0] += change * p.weights[clause]
        lsopt.spend(p, clause_work(p, clause))
        if change * p.weights[clause] < 0:
            _list_violated(p, s, clause)

    def restart(self, p: lsopt.Fields, s: Any) -> None:
        """Count everything afresh from `s.bits`, with all of the search's weights at zero."""
        s.value[0] = s.improving_count[0] = s.violated_count[HARD] = s.violated_count[SOFT] = 0
        for i in range(p.n):
            s.gains[i] = s.in_improving[i] = 0
            merging.note_change(s, i)
        for clause in range(len(p.weights)):
            s.clauses[2 * clause] = tally_of(p, s.bits, clause)
            s.clauses[2 * clause + 1] = s.in_violated[clause] = 0
            s.value[0] -= p.weights[clause] * (true_count(s.clauses[2 * clause]) == 0)
            if is_violated(p, s, clause):
                _list_violated(p, s, clause)

    def flip(self, p: lsopt.Fields, s: Any, i: int) -> None:
        s.bits[i] ^= 1
        s.flipped_at[i] = p.step[0] + 1
        merging.note_change(s, i)
        self.follow_flip(p, s, i)
        lsopt.spend(p, _FLIP_WORK + _USE_WORK * (p.use_start[2 * i + 2] - p.use_start[2 * i]))

    def add_weight(self, p: lsopt.Fields, s: Any, clause: int, amount: int) -> None:
        """Make violating the clause cost this much more."""
        signed = amount if p.weights[clause] > 0 else -amount
        s.clauses[2 * clause + 1] += signed
        self.add_clause(p, s, clause, s.clauses[2 * clause], signed)
        falsified = true_count(s.clauses[2 * clause]) == 0
        lsopt.spend(p, clause_work(p, clause) if falsified else _TURN_WORK / 2)


WALKER = Walker()


def clause_work(p: lsopt.Fields, clause: int) -> float:
    return _TURN_WORK + _LITERAL_WORK * (p.starts[clause + 1] - p.starts[clause])


def is_violated(p: lsopt.Fields, s: Any, clause: int) -> bool:
    return (true_count(s.clauses[2 * clause]) == 0) == (p.weights[clause] > 0)


def kind_of(p: lsopt.Fields, s: Any, clause: int) -> int:
    return HARD if abs(p.weights[clause]) >= s.hard_from[0] else SOFT


def violated_clause(p: lsopt.Fields, s: Any, kind: int, place: int) -> int:
    return s.violated[kind * len(p.weights) + place]


def _list_violated(p: lsopt.Fields, s: Any, clause: int) -> None:
    if not s.in_violated[clause]:
        kind = kind_of(p, s, clause)
        s.in_violated[clause] = 1
        s.violated[kind * len(p.weights) + s.violated_count[kind]] = clause
        s.violated_count[kind] += 1


def draw_violated(p: lsopt.Fields, s: Any, kind: int, wanted: int) -> int:
    """Bring up to `wanted` violated clauses to the front of their list, in random order. Return how many."""
    first, drawn = kind * len(p.weights), 0
    while drawn < min(wanted, s.violated_count[kind]):
        place = first + drawn + lsopt.below(p, s.violated_count[kind] - drawn)
        clause = s.violated[place]
        lsopt.spend(p, _TURN_WORK)
        if is_violated(p, s, clause):
            s.violated[place], s.violated[first + drawn] = s.violated[first + drawn], clause
            drawn += 1
        else:
            s.violated_count[kind] -= 1
            s.violated[place] = s.violated[first + s.violated_count[kind]]
            s.in_violated[clause] = 0
    return drawn


def better(s: Any, a: Any, b: Any) -> Any:
    """The variable with the higher gain, or else the one flipped longer ago."""
    tied_and_older = (s.gains[b] == s.gains[a]) & (s.flipped_at[b] < s.flipped_at[a])
    return b if (s.gains[b] > s.gains[a]) | tied_and_older else a


def best_improving(p: lsopt.Fields, s: Any, sample: int) -> int:
    """The best of up to `sample` improving flips, taken from a random place of their list on, or NONE."""
    best, met, count = NONE, 0, s.improving_count[0]
    place = lsopt.below(p, count) if count > sample else 0
    while met < min(sample, count):
        place = place if place < count else 0
        variable: Any = np.int64(s.improving[place])
        if s.gains[variable] > 0:
            best = variable if best == NONE else better(s, best, variable)
            met, place = met + 1, place + 1
        else:
            count -= 1
            s.improving[place] = s.improving[count]
            s.in_improving[variable] = 0
    looked = met + s.improving_count[0] - count
    s.improving_count[0] = count
    lsopt.looked(p, looked)
    lsopt.spend(p, _SAMPLE_WORK * looked)
    return best
