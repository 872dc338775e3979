"""The strategy plot of a local policy: which bits it flips at which step, above the fitness."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lsopt.errors import InputError
from lsopt.reports.plots import canvas

_MAX_CELLS = 200  # along each axis


@dataclass(frozen=True)
class Flips:
    """One episode."""

    title: str
    size: int
    bits: np.ndarray
    """Every flip, in order."""
    made: np.ndarray
    """The number of flips made at the start and after each step, as for `values`."""
    values: np.ndarray


def draw(part: Any, flips: Flips, window: slice) -> None:
    steps = np.arange(len(flips.made) - 1)
    if not len(shown := steps[window]):
        raise InputError(f"--window holds no step: the episode has {len(steps):,}.")
    span = (shown[0], shown[-1] + 1)
    cells = (min(_MAX_CELLS // 2, len(shown)), min(_MAX_CELLS, flips.size))
    when = np.repeat(steps, np.diff(flips.made))
    counts, _, _ = np.histogram2d(when, flips.bits[: len(when)], cells, (span, (0, flips.size)))
    axes, below = part.subplots(2, height_ratios=(4, 1), sharex=True)
    image = axes.imshow(counts.T, "Greys", aspect="auto", origin="lower", extent=(*span, 0, flips.size))
    part.colorbar(image, ax=axes, label="Flips", pad=0.02, aspect=30)
    axes.set(ylabel="Bit")
    axes.grid(False)
    canvas.title(axes, flips.title)
    below.plot(flips.values, c=canvas.INK, lw=0.8)
    below.set(xlabel="Step", ylabel="Fitness", xlim=span)
