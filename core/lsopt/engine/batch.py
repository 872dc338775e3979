"""What goes into an evaluator, and what comes out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lsopt.primitives import mix


def keys(*parts: Any) -> np.ndarray:
    """64-bit keys that depend on every part. Parts are integers or arrays, and broadcast."""
    key = np.zeros(1, np.uint64)
    for part in parts:
        key = mix(key + np.uint64(0x9E3779B97F4A7C15) + np.asarray(part).astype(np.uint64))
    return key


@dataclass(frozen=True)
class Episodes:
    """Episodes that every candidate runs. All their randomness follows from the keys."""

    instances: np.ndarray
    start_keys: np.ndarray
    move_keys: np.ndarray
    groups: np.ndarray | None = None
    """For parameters [group, candidate, parameter], the group whose candidates run each episode."""

    @classmethod
    def of(cls, instances: np.ndarray, starts: int, *key: int, repeats: int = 1) -> "Episodes":
        """`starts` starts on each listed instance, each run `repeats` times with other random draws."""
        position, start, repeat = np.indices((len(instances), starts, repeats)).reshape(3, -1)
        start_keys = keys(*key, position, start)
        return cls(instances[position], start_keys, keys(start_keys, repeat))

    def __len__(self) -> int:
        return len(self.instances)


@dataclass(frozen=True)
class Keep:
    """What to keep of episodes beyond their totals."""

    solutions: bool = False
    paths: bool = False
    """The move, value and score of every step."""
    features_every: int = 0
    """Keep the features of every step (1), of one step in so many from a random phase, or of none (0)."""
    steps: int | None = None
    """The most steps of an episode that `paths` and features hold, if the budget's limit is no guide."""
    flips: int = 0
    """Keep this many of an episode's flips, in order, and how many had been made after each step."""


@dataclass(frozen=True)
class Rollouts:
    """The totals of a batch, each [candidate, episode]."""

    scores: np.ndarray
    returns: np.ndarray
    steps: np.ndarray
    moves: np.ndarray
    evaluations: np.ndarray
    work: np.ndarray
    terminated: np.ndarray
    """Whether the episode reached a terminal state, as opposed to the end of its budget."""
    kept: dict[str, Any]
    """Device arrays, in row episode * candidates + candidate: bits, moves, values, scores, features."""
    phases: np.ndarray
    """For each episode, the first step whose features were kept."""
    seconds: float
    """The time of the episodes themselves, without compiling, or making and copying instances."""

    def part(self, first: int, last: int) -> "Rollouts":
        """The episodes from `first` to `last`, with their share of the time."""
        candidates, episodes = self.scores.shape
        totals: dict[str, Any] = {
            name: value[..., first:last]
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        kept = {name: rows[first * candidates : last * candidates] for name, rows in self.kept.items()}
        return replace(self, **totals, kept=kept, seconds=self.seconds * (last - first) / episodes)
