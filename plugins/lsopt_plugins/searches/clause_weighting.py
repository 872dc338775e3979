"""Dynamic clause weighting for MaxSAT, after NuWLS (Chu, Cai and Luo 2023) and SPB-MaxSAT."""

from typing import Any, Literal

import numpy as np

import lsopt
from lsopt_plugins.clauses import merging, propagation, weighting
from lsopt_plugins.clauses.settings import NAMES, PATIENCE, SAMPLE, TABLES, WALK, kind_of_formula
from lsopt_plugins.clauses.walker import NONE, WALKER, best_improving, better, clause_work

_MERGE_PAUSE = 15.0  # after a merge, search for this many times as long
_HARDENING_PAUSE = 20.0  # likewise after a restart, before one that only hardens more clauses
_RESTART_WORK = 12.0  # per literal and variable
_SHORT_PATIENCE = 3.0  # for a view of the weights that suits only some of the clauses
_LEAST_STEPS = 100  # of a try
_CYCLE = 5  # tries: one with true ratios, one flattened, and the rest focused


class ClauseWeighting(lsopt.LocalSearch):
    """Descends under clause weights of its own, and at a local optimum raises those of violated clauses.

    A step flips one of the search's own bits. The episode's bits follow only where they lose nothing.
    """

    name = "clause-weighting"
    requires = frozenset({"bits", "clauses"})
    reads_structure = True
    parameters = NAMES
    # On small formulas larger values cost little, so a trainer would drift to them.
    bounds = {"raised": (0.5, 200), "sample": (1, 150), "walk": (0, 0.6)}
    settings: Literal["learned", "hand-set"] = lsopt.option(
        "learned", "Where the options left on auto get their values, which depend on the kind of formula."
    )
    rise: float | None = lsopt.option(
        None, "What a violated soft clause gains, over its own weight.", above=0, maximum=100
    )
    memory: float | None = lsopt.option(
        None, "Rises per soft clause after which they all fade by half.", above=0, maximum=10_000
    )
    raised: float | None = lsopt.option(
        None, "The most soft clauses that rise at a local optimum.", minimum=1, maximum=10_000
    )
    sample: float | None = lsopt.option(
        None, "The improving flips that a step compares.", minimum=1, maximum=10_000
    )
    walk: float | None = lsopt.option(
        None, "The chance to leave a local optimum by a random literal, not the best.", minimum=0, maximum=1
    )
    hard_rise: float | None = lsopt.option(
        None, "What a violated hard clause gains, over what an average soft one does.", above=0, maximum=1e4
    )
    growth: float | None = lsopt.option(
        None, "The share by which the soft clauses' multiplier grows, beside adding 1.", minimum=0, maximum=1
    )
    patience: float | None = lsopt.option(
        None, "Steps per variable without a better solution before the first restart.", above=0, maximum=1e9
    )

    def with_options(self, values: Any) -> np.ndarray:
        """These values, but for those that an option sets."""
        given = (getattr(self, name) for name in self.parameters)
        return np.array([value if own is None else own for own, value in zip(given, values, strict=True)])

    def grid(self, size: int) -> np.ndarray:
        return np.unique([self.with_options(row) for row in TABLES[self.settings].values()], axis=0)

    def untuned(self, instance: lsopt.Instance) -> np.ndarray:
        return self.with_options(TABLES[self.settings][kind_of_formula(instance)])

    def check_parameters(self, params: np.ndarray) -> None:
        if len(params) != len(self.parameters):
            raise lsopt.InputError(
                f"The result has {len(params)} parameters, and {self.name} now takes {len(self.parameters)}. "
                "Run it again."
            )

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        """`falsifying` is the range of `p.literals` that the next steps make false."""
        counts = dict.fromkeys(("tries", "best_value", "restart_at"), (np.int64, 1))
        reals = dict.fromkeys(("merge_at", "harden_at", "patience"), (np.float64, 1))
        parts = (WALKER, weighting, merging, propagation)
        arrays = {name: array for part in parts for name, array in part.state(shape).items()}
        return arrays | counts | reals | {"falsifying": (np.int64, 2)}

    def choose(self, p: lsopt.Fields, s: Any) -> int:
        if p.value[0] != s.best_value[0] and s.tries[0] > 0:
            _postpone_restart(p, s)
        # A clause that outweighs all that the best solution violates is hard for any better solution.
        hard_from = min(p.penalty, p.ceiling - p.value[0] + 1)
        hardening = hard_from <= s.heaviest_fading[0] and _feasible(p) and p.work_done[0] >= s.harden_at[0]
        if hardening or p.step[0] >= s.restart_at[0] or s.multiplier[0] > weighting.LARGEST_MULTIPLIER:
            s.hard_from[0] = hard_from
            _restart(p, s, hardening)
        else:
            weighting.reweigh_if_due(p, s)
            variable = _next_to_falsify(p, s)
            if variable == NONE:
                variable = best_improving(p, s, max(1, int(s.settings[SAMPLE])))
            if variable == NONE:
                if p.work_done[0] >= s.merge_at[0]:
                    return _merge(p, s)
                variable = _way_out(p, s, weighting.raise_violated(p, s))
            WALKER.flip(p, s, variable)
        if s.value[0] <= p.value[0]:
            return lsopt.STAY
        merging.take_all(p, s)
        return lsopt.QUEUED


def _feasible(p: lsopt.Fields) -> bool:
    return p.ceiling - p.value[0] < p.penalty


def _restart(p: lsopt.Fields, s: Any, hardening: bool) -> None:
    """Begin a *try* with new weights, from the best solution or from unit propagation."""
    fresh = s.tries[0] == 0 and not p.given_start
    if fresh or (s.tries[0] > 0 and not hardening and lsopt.below(p, 2) == 0):
        propagation.propagate(p, s)
    else:
        for i in range(p.n):
            s.bits[i] = p.bits[i]
    WALKER.restart(p, s)
    s.tries[0] += not hardening
    cycle, place = (s.tries[0] - 1) // _CYCLE, (s.tries[0] - 1) % _CYCLE
    view = min(place, weighting.FOCUSED)
    if not _feasible(p):
        view = weighting.TRUE_RATIOS if fresh or lsopt.below(p, 2) == 0 else weighting.HARD_ONLY
    tiered = weighting.restart(p, s, view)
    s.patience[0] = float(p.params[PATIENCE]) * (1 + cycle)
    if weighting.distorts(s.try_view[0]):
        s.patience[0] = _SHORT_PATIENCE * (1 + cycle)
    elif tiered:
        s.patience[0] = min(s.patience[0], _SHORT_PATIENCE * (1 + cycle) ** 2)
    _postpone_restart(p, s)
    work = _RESTART_WORK * (len(p.literals) + p.n)
    lsopt.spend(p, work)
    s.harden_at[0] = p.work_done[0] + _HARDENING_PAUSE * work


def _postpone_restart(p: lsopt.Fields, s: Any) -> None:
    patience = s.patience[0] if _feasible(p) else max(s.patience[0], float(p.params[PATIENCE]))
    s.best_value[0], s.restart_at[0] = p.value[0], p.step[0] + int(patience * p.n) + _LEAST_STEPS


def _merge(p: lsopt.Fields, s: Any) -> int:
    began = p.work_done[0]
    merging.take_good_groups(p, s)
    s.merge_at[0] = p.work_done[0] + _MERGE_PAUSE * (p.work_done[0] - began + 10)
    return lsopt.QUEUED


def _way_out(p: lsopt.Fields, s: Any, clause: int) -> Any:
    """The variable whose flip leaves a local optimum, by mending this violated clause."""
    if clause == NONE:
        return lsopt.below(p, p.n)
    first, stop = p.starts[clause], p.starts[clause + 1]
    lsopt.spend(p, clause_work(p, clause))
    if p.weights[clause] < 0:  # no single flip need gain anything, so all are made in a row
        s.falsifying[0], s.falsifying[1] = first, stop
        return _next_to_falsify(p, s)
    best = np.int64(p.literals[first + lsopt.below(p, stop - first)] >> 1)
    if lsopt.uniform(p) >= s.settings[WALK]:
        lsopt.looked(p, stop - first)
        for k in range(first, stop):
            best = better(s, best, np.int64(p.literals[k] >> 1))
    return best


def _next_to_falsify(p: lsopt.Fields, s: Any) -> Any:
    while s.falsifying[0] < s.falsifying[1]:
        literal = p.literals[s.falsifying[0]]
        s.falsifying[0] += 1
        if s.bits[literal >> 1] == literal & 1:
            return np.int64(literal >> 1)
    return NONE
