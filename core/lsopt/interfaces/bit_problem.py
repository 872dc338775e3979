"""The interface of problems over bits, where a move flips one bit and the score is the best value met."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.fields import Fields
from lsopt.interfaces.agent import Shape
from lsopt.interfaces.exact_solver import ExactSolver
from lsopt.interfaces.format import Sense
from lsopt.interfaces.problem import Instance, Problem, State
from lsopt.interfaces.reduction import Reduction
from lsopt.interfaces.structure import Structure
from lsopt.primitives import below

_USUAL_FLIP_WORK = 50.0


class BitProblem(Problem):
    """Scores bits exactly, and keeps the gain of every flip current.

    Example:
        >>> import lsopt
        >>> class Ones(lsopt.BitProblem):
        ...     name = "ones"
        ...
        ...     def generate(self, rng):
        ...         return lsopt.Instance(20, {})
        ...
        ...     def objective(self, instance, bits):
        ...         return bits.sum(axis=1)
        ...
        ...     def reset(self, p):
        ...         value = 0
        ...         for i in range(p.n):
        ...             p.gains[i] = 1 - 2 * p.bits[i]
        ...             value += p.bits[i]
        ...         return value
    """

    provides = frozenset({"bits"})

    @abstractmethod
    def objective(self, instance: Instance, bits: np.ndarray) -> Sequence[Any] | np.ndarray:
        """Judge solutions exactly, in plain Python or NumPy. Reported figures come from here.

        Args:
            instance: An instance that this problem built.
            bits: Solutions of 0 and 1, [solution, bit].

        Returns:
            The objective of each.
        """

    def violations(self, instance: Instance, bits: np.ndarray) -> int:
        """Judge whether a solution is feasible.

        Args:
            instance: An instance that this problem built.
            bits: One solution, [bit].

        Returns:
            The number of hard constraints that it breaks.
        """
        return 0

    def scores(self, instance: Instance, bits: np.ndarray) -> np.ndarray:
        """Rank solutions. Override it to penalise violations as the value does.

        Args:
            instance: An instance that this problem built.
            bits: Solutions of 0 and 1, [solution, bit].

        Returns:
            The exact score of each, where higher is better.
        """
        objectives = np.asarray(self.objective(instance, bits), dtype=np.float64)
        return objectives if instance.sense == "max" else -objectives

    def bound(self, instance: Instance) -> float | None:
        """Say when a solution is certainly optimal, which ends `solve`.

        Args:
            instance: An instance that this problem built.

        Returns:
            A value that no solution can exceed, or None if none is known.
        """
        return None

    def structure(self, instance: Instance) -> Structure | None:
        """Say which bits share a term. Reheating, merging and looking ahead use it.

        Args:
            instance: An instance that this problem built.

        Returns:
            The structure, or None if it is not known.
        """
        return None

    def instance_to_solve(self, model: Any, sense: Sense | None = None) -> Instance:
        """`instance`, for `solve` and `score`.

        Args:
            model: As for `build`.
            sense: As for `build`.

        Returns:
            The instance. It may be one of another problem, which searches it faster.
        """
        return self.instance(model, sense)

    def solvers(self, instance: Instance) -> Sequence[str]:
        """Choose what `solve` uses on an instance. Several methods share the budget by how they do.

        Args:
            instance: An instance that this problem built.

        Returns:
            Specs of searches or shipped policies, the likeliest first. With none, the default applies.
        """
        return ()

    def reduced(self, instance: Instance, work: float) -> Reduction | None:
        """Offer a smaller instance with the same optimum, for the default search of `solve`.

        Args:
            instance: An instance that this problem built.
            work: About how many nanoseconds it may take.

        Returns:
            The reduction, or None.
        """
        return None

    def exact_solver(self, instance: Instance) -> ExactSolver | None:
        """Offer a complete solver, which takes turns with the default search of `solve`.

        Args:
            instance: An instance that this problem built.

        Returns:
            The solver, or None.
        """
        return None

    def enumerated(self, instance: Instance, count: int, seconds: float) -> np.ndarray | None:
        """Try all solutions of a small instance, so that `solve` need not search.

        Args:
            instance: An instance that this problem built.
            count: How many of the best are wanted.
            seconds: About how long it may take.

        Returns:
            Exactly the best solutions, [solution, bit], or None if trying all would take longer.
        """
        return None

    def loses_precision(self, instance: Instance) -> bool:
        """Say whether kernels may take a worse solution for a better one, as when weights are rounded.

        Args:
            instance: An instance that this problem built.

        Returns:
            If True, `polished` also finishes a method that the user named, and each read of `sample`.
        """
        return False

    def polished(self, instance: Instance, bits: np.ndarray) -> np.ndarray:
        """Finish the best solution of `solve`. Where kernels see rounded weights, descend exactly here.

        Args:
            instance: An instance that this problem built.
            bits: The best solution that the search found.

        Returns:
            A solution that is at least as good.
        """
        return bits

    @abstractmethod
    def reset(self, p: Fields) -> Any:
        """Compiled: compute `p.gains` and this plugin's state from `p.bits`.

        Args:
            p: The episode.

        Returns:
            The value of `p.bits`.
        """

    def flip(self, p: Fields, i: int) -> None:
        """Compiled: update `p.gains` and this plugin's state. Override it, since it calls `reset`.

        Args:
            p: The episode.
            i: The bit that has just changed.
        """
        self.reset(p)

    def flip_work(self, p: Fields, i: int) -> float:
        """Compiled: say what a flip counts toward a budget in work.

        Args:
            p: The episode.
            i: The bit.

        Returns:
            About how many nanoseconds `flip(p, i)` takes.
        """
        return _USUAL_FLIP_WORK

    def fill_pairs(self, p: Fields) -> None:
        """Compiled: set `p.pairs[a * p.stride + b]` to what flipping a adds to the gain of b, for a ≠ b.

        Args:
            p: The episode of a method that looks ahead, at its start.
        """
        for a in range(p.n):
            for b in range(p.n):
                p.pairs[a * p.stride + b] = p.gains[b]
            p.bits[a] ^= 1
            self.flip(p, a)
            for b in range(p.n):
                p.pairs[a * p.stride + b] = p.gains[b] - p.pairs[a * p.stride + b]
            p.bits[a] ^= 1
            self.flip(p, a)

    def update_pairs(self, p: Fields, i: int) -> None:
        """Compiled: after `flip`, bring `p.pairs` up to date. Override it, since it calls `fill_pairs`.

        Args:
            p: The episode of a method that looks ahead.
            i: The bit that has just changed.
        """
        self.fill_pairs(p)

    def episode_state(self, instance: Instance) -> State:
        value_type = Shape(instance.size, instance.size, instance.gain_type).value_type
        return {
            "bits": (np.int8, instance.size),
            "gains": (instance.gain_type, instance.size),
            "value": (value_type, 1),
            "score": (value_type, 1),
            "best_bits": (np.int8, instance.size),
            "flip_queue": (np.int32, instance.size + lanes.PADDING),
            "flips_queued": (np.int64, 1),
            "trail": (np.int32, instance.size + 1),
            "trail_length": (np.int64, 1),
            **self.state(instance),
        }

    def moves(self, instance: Instance) -> int:
        return instance.size

    def steps(self, instance: Instance) -> int:
        return 2 * instance.size

    def return_scale(self, instance: Instance) -> float:
        return instance.gain_scale / instance.size

    def begin(self, p: Fields) -> None:
        draw_bits(p)
        p.value[0] = self.reset(p)
        p.score[0] = p.value[0]

    def advance(self, p: Fields, move: int) -> None:
        note_flip(p, move)
        keep_if_best(p)
        self.flip(p, move)


def draw_bits(p: Fields) -> None:
    for i in range(p.n):
        p.bits[i] = p.given_bits[i] if p.given_start else below(p, 2)
        p.best_bits[i] = p.bits[i]


def note_flip(p: Fields, i: int) -> None:
    """Change a bit and the value, and add the flip to the trail of those since the best solution."""
    p.value[0] += p.gains[i]
    p.bits[i] ^= 1
    p.trail[min(p.trail_length[0], p.n)] = i
    p.trail_length[0] += 1


def keep_if_best(p: Fields) -> None:
    """Track the best solution in amortised constant time per flip: a short trail is replayed."""
    if p.value[0] > p.score[0]:
        p.score[0] = p.value[0]
        if p.trail_length[0] <= p.n:
            for j in range(p.trail_length[0]):
                p.best_bits[p.trail[j]] ^= 1
        else:
            for i in range(p.n):
                p.best_bits[i] = p.bits[i]
        p.trail_length[0] = 0
