"""Scores set against the best one of their instance: relative scores, gaps and targets."""

from dataclasses import dataclass

import numpy as np

from lsopt.reports.groups import Entry, Group

_UNLIKE = 2  # files whose best scores differ by more than this factor are not averaged as they are
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Scale:
    """What the methods of one group are compared on."""

    is_relative: bool
    best: np.ndarray
    """[instance]: the best feasible score that is known, or that any method found."""
    known: np.ndarray | None
    """[instance]: the best known scores, if they were given."""
    whole: bool
    """Whether all scores are whole numbers."""

    @classmethod
    def of(cls, group: Group, known: np.ndarray | None = None, relative: bool | None = None) -> "Scale":
        """Unless `relative` says otherwise, scores are relative where their plain mean would mislead."""
        entries = group.entries
        found = [np.where(entry.feasible, entry.scores, -np.inf).max(axis=(0, 2)) for entry in entries]
        best = np.max(found if known is None else [*found, known], axis=0)
        best = np.where(np.isfinite(best), best, np.max([e.scores.max(axis=(0, 2)) for e in entries], axis=0))
        if relative is None:
            unlike = group.from_files and np.abs(best).max() > _UNLIKE * np.abs(best).min()
            relative = bool(unlike or group.unlike_sizes or not all(e.feasible.all() for e in entries))
        return cls(relative, best, known, all((entry.scores % 1 == 0).all() for entry in entries))

    @property
    def aim(self) -> np.ndarray:
        """[instance]: the best known scores, or else the best found."""
        return self.best if self.known is None else self.known

    def of_instances(self, some: slice) -> "Scale":
        return Scale(
            self.is_relative, self.best[some], None if self.known is None else self.known[some], self.whole
        )

    def measured(self, entry: Entry) -> np.ndarray:
        """[seed, instance, start]: the scores, or else the relative scores, with 0 for an infeasible one."""
        return self.relative(entry.scores) * entry.feasible if self.is_relative else entry.scores

    def relative(self, scores: np.ndarray) -> np.ndarray:
        """Scores [..., instance, any] from 0 to 1: score / best, and for costs best / cost.

        Whole costs get 1 added, as in the MaxSAT Evaluations, so that a best cost of 0 tells them apart.
        """
        best = self.best[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.where(best > 0, scores / best, (best - self.whole) / (scores - self.whole))
        return np.where(scores >= best, 1.0, np.clip(ratio, 0, 1))

    def gaps(self, scores: np.ndarray) -> np.ndarray:
        """How far scores [..., instance, any] lie below the best known or found, as a share of its size."""
        best = self.aim[:, None]
        return (best - scores) / np.where(best == 0, 1, np.abs(best))

    def reached(self, scores: np.ndarray, tolerance: float) -> np.ndarray:
        return self.gaps(scores) <= tolerance + _ROUNDING
