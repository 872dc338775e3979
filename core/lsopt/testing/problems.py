"""Checks of problems."""

import numbers

import numpy as np

from lsopt.data.instances import generated
from lsopt.engine.steering import Steering
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.learning.trained import Trained
from lsopt.testing.randomness import require_repeatable
from lsopt.testing.subject import NotApplicable, Subject, require

_STEPS = 20
_POINTS = 16
_FLIPS = 256  # of a larger instance, a sample is checked at each step


def instances_repeat(subject: Subject) -> str:
    require_repeatable(
        lambda: {"instances": generated([subject.problem], "train", 2).fingerprints},
        "the `rng` that `generate` is given",
    )
    return "The same seed gives the same instances."


def gains_are_exact(subject: Subject) -> str:
    if not isinstance(subject.problem, BitProblem):
        raise NotApplicable("It is not a problem over bits.")
    rng, count = np.random.default_rng(0), 0
    for step, (when, steering) in enumerate(subject.walk(None, _STEPS)):
        for row in range(len(subject.instances)):
            count += _compare(steering, row, when, "flip" if step else "reset", rng)
    return f"{count:,} gains along {_STEPS} flips equal those of brute force."


def _compare(steering: Steering, row: int, when: str, method: str, rng: np.random.Generator) -> int:
    instance, read = steering.instances[row], steering.slots.read
    flips = np.sort(rng.permutation(instance.size)[:_FLIPS])
    points = np.tile(read("p.bits")[row, : instance.size], (len(flips) + 1, 1))
    points[np.arange(len(flips)), flips] ^= 1
    scores = instance.problem.scores(instance, points)
    require(scores.shape == (len(points),), "`objective` must return one number for each row of bits.")
    require(np.isfinite(scores).all(), f"`objective` is NaN or infinite {when}.")
    values = (scores - instance.offset) / instance.unit
    exact, kept = values[:-1] - values[-1], read("p.gains")[row, flips]
    # Fixed point rounds each term, and floats round in proportion to the objective.
    tolerance = 1e-4 * np.abs(exact).mean() + 1e-9 * np.abs(values).max() + 1e-12
    for wrong in np.flatnonzero(~(np.abs(kept - exact) <= tolerance))[:1]:
        flipped = f" (a flip of bit {read('p.last_move')[row, 0]})" * (method == "flip")
        require(
            False,
            f"Wrong gain from `{method}`: {when}{flipped}, p.gains[{flips[wrong]}] is {kept[wrong]:.10g}, "
            f"but by `objective` flipping that bit gains {exact[wrong]:.10g}.",
        )
    value = read("p.value")[row, 0]
    require(
        abs(value - values[-1]) <= tolerance * _STEPS,
        f"Wrong value from `reset`: {when} it is {value:.10g}, but `objective` gives {values[-1]:.10g}.",
    )
    return len(flips)


def claims_hold(subject: Subject) -> str:
    """What `solve` relies on beside the gains."""
    problem, instance = subject.bit_problem, subject.instances[0]
    points = np.random.default_rng(0).integers(2, size=(_POINTS, instance.size), dtype=np.int8)
    for bits in points:
        count = problem.violations(instance, bits)
        require(
            isinstance(count, numbers.Integral | np.bool_) and count >= 0,
            f"`violations` must return one whole number from 0 up for one solution, not {count!r}.",
        )
    bound, highest = (
        problem.bound(instance),
        (problem.scores(instance, points).max() - instance.offset) / instance.unit,
    )
    require(
        bound is None or highest <= bound + 1e-9 * abs(bound),
        f"`bound` is {bound}, but a random solution has the value {highest:.10g}.",
    )
    solvers = problem.solvers(instance)
    require(
        not isinstance(solvers, str), f"`solvers` must return a sequence of specs, such as ({solvers!r},)."
    )
    for spec in solvers:
        Trained.find(spec).method([problem])
    return "`violations`, `bound` and `solvers` are valid."


def outputs_are_finite(subject: Subject) -> str:
    over_bits = isinstance(subject.problem, BitProblem)
    for when, steering in subject.walk(None, 1 if over_bits else _STEPS):
        for name in ("gains", "value", "work_done") if over_bits else ("observation", "score"):
            require(np.isfinite(steering.slots.read(f"p.{name}")).all(), f"p.{name} is not finite {when}.")
    scale = subject.instances[0].gain_scale
    require(0 < scale < np.inf, f"The instance's gain_scale must be positive and finite, not {scale}.")
    return "Gains and values are finite." if over_bits else "Observations and rewards are finite."
