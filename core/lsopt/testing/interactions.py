"""Checks of what a problem says about pairs of bits: its `structure`, and the table for looking ahead."""

import numpy as np

from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.problem import Instance
from lsopt.interfaces.structure import Structure
from lsopt.testing.probes import LookingAhead
from lsopt.testing.subject import Advice, NotApplicable, Subject, require

_STEPS = 8
_ROWS = 24  # of a larger instance, so many bits are sampled
_LARGEST = 512  # beyond it, brute force over pairs takes minutes


def _exact_pairs(instance: Instance, bits: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """What flipping each bit of `rows` adds to the gain of every other, by `objective`, and a tolerance."""
    flips = np.eye(instance.size + 1, instance.size, dtype=np.int8)  # the last row flips nothing

    def values(centre: np.ndarray) -> np.ndarray:
        return (instance.problem.scores(instance, centre ^ flips) - instance.offset) / instance.unit

    before, after = values(bits), np.array([values(bits ^ flips[row]) for row in rows])
    gains = before[:-1] - before[-1]
    pairs = after[:, :-1] - after[:, -1:] - gains
    pairs[np.arange(len(rows)), rows] = 0
    return pairs, 1e-4 * np.abs(gains).mean() + 1e-9 * np.abs(before).max() + 1e-12


def _small_instance(subject: Subject) -> Instance:
    if subject.instances.shape.size > _LARGEST:
        raise Advice(f"Not checked. Give the problem options that make instances of up to {_LARGEST} bits.")
    return subject.instances[0]


def pairs_are_exact(subject: Subject) -> str:
    kind = type(subject.bit_problem)
    if (kind.fill_pairs, kind.update_pairs) == (BitProblem.fill_pairs, BitProblem.update_pairs):
        raise NotApplicable("lsopt works them out with `flip`.")
    instance, rng = _small_instance(subject), np.random.default_rng(0)
    size, stride = instance.size, subject.instances.shape.stride
    for step, (when, steering) in enumerate(subject.walk(LookingAhead(), _STEPS, slots=1)):
        if step not in (0, 1, _STEPS):  # a wrong entry stays wrong
            continue
        rows, read = rng.permutation(size)[:_ROWS], steering.slots.read
        exact, tolerance = _exact_pairs(instance, read("p.bits")[0, :size], rows)
        kept = read("p.pairs")[0][rows[:, None] * stride + np.arange(size)]
        wrong = ~(np.abs(kept - exact) <= tolerance) & (rows[:, None] != np.arange(size))
        for row, b in np.argwhere(wrong)[:1]:
            require(
                False,
                f"Wrong pair from `{'update_pairs' if step else 'fill_pairs'}`: {when}, p.pairs says that "
                f"flipping bit {rows[row]} adds {kept[row, b]:.10g} to the gain of bit {b}, but by "
                f"`objective` it adds {exact[row, b]:.10g}.",
            )
    return f"p.pairs follows brute force along {_STEPS} flips."


def structure_is_complete(subject: Subject) -> str:
    structure = subject.bit_problem.structure(subject.instances[0])
    if structure is None:
        raise NotApplicable("It does not say which bits share a term.")
    require(isinstance(structure, Structure), "`structure` must return a lsopt.Structure, or None.")
    size = subject.instances[0].size
    if structure.spreads is not None:
        spreads = np.asarray(structure.spreads, float)
        require(
            spreads.shape == (size,) and ((spreads >= 0) & (spreads < np.inf)).all(),
            f"The spreads of a structure must be {size} finite numbers from 0 up.",
        )
    if structure.starts is None or structure.linked is None:
        return "It gives spreads, and lets any bit be linked to any other."
    instance, rng = _small_instance(subject), np.random.default_rng(0)
    linked = _link_table(np.asarray(structure.starts), np.asarray(structure.linked), size)
    for _ in range(3):
        rows = rng.permutation(size)[:_ROWS]
        exact, tolerance = _exact_pairs(instance, rng.integers(2, size=size, dtype=np.int8), rows)
        for row, b in np.argwhere((np.abs(exact) > tolerance) & ~linked[rows])[:1]:
            require(False, f"Flipping bit {rows[row]} changes the gain of bit {b}, but they are not linked.")
    return f"No flip changes a gain beyond its {linked.sum() // 2:,} links."


def _link_table(starts: np.ndarray, linked: np.ndarray, size: int) -> np.ndarray:
    """Whether each bit is linked to each other one."""
    require(
        starts.shape == (size + 1,)
        and starts[0] == 0
        and starts[-1] == len(linked)
        and np.diff(starts).min() >= 0,
        f"The starts of a structure must be {size + 1} numbers that rise from 0 to the length of `linked`.",
    )
    require(((linked >= 0) & (linked < size)).all(), "A structure links a bit that does not exist.")
    table = np.zeros((size, size), bool)
    table[np.arange(size).repeat(np.diff(starts)), linked.astype(np.int64)] = True
    require(
        table.sum() == len(linked) and (table == table.T).all() and not table.diagonal().any(),
        "In a structure each link must stand once at both of its ends, and no bit is linked to itself.",
    )
    return table
