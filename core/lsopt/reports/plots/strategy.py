"""Strategy plots, after Touhami (2024): the network's output for every move along an episode."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lsopt.catalog.specs import problems_of
from lsopt.commands.evaluate import evaluate
from lsopt.engine.policy import Policy
from lsopt.errors import InputError, unknown
from lsopt.interfaces.agent import Shape
from lsopt.learning.trained import Trained
from lsopt.reports.plots import canvas, flips
from lsopt.reports.plots.flips import Flips
from lsopt.results.result import Result
from lsopt.text import printable

_MAX_POINTS = 40_000
_SYNTHETIC_VECTORS = 9
_SMALL, _LARGE = 7.0, 60.0


@dataclass(frozen=True)
class Trace:
    """What a policy saw and did in one episode, or on made-up inputs."""

    title: str
    policy: Policy
    weights: np.ndarray
    features: np.ndarray
    """[step, feature, move]."""
    moves: np.ndarray
    values: np.ndarray | None
    """At the start and after each step. None for made-up inputs."""

    def outputs(self, steps: np.ndarray) -> np.ndarray:
        """[step, move]."""
        import torch

        features = torch.tensor(self.features[steps])
        mask = torch.ones(features[:, 0].shape, dtype=torch.bool)
        with torch.no_grad():
            return self.policy.network.torch_forward(
                torch.tensor(self.weights).float(), features, mask
            ).numpy()

    def feature(self, name: str | None) -> int:
        names = self.policy.encoders.features
        if name is not None and name not in names:
            raise unknown("feature", name, names)
        return names.index(name) if name else 0


def traced(result: Result, problem: str | None = None, seed: int | None = None) -> Trace | Flips:
    """The first run on the first test instance: as recorded, or else played now."""
    if result.settings.method.network is None:
        raise InputError(f"{printable(result.name)} is a local search: it has no network to plot.")
    if not result.runs:
        raise InputError(f"{printable(result.name)} holds no policy yet.")
    result = dataclasses.replace(result, runs=result.runs[:1])
    test = result.runs[0].test
    if problem or seed is not None or not (test and test.trajectories.keys() & {"features", "flips"}):
        seed = result.settings.testing.test_seed if seed is None else seed
        result = evaluate(result, problem, test_instances=1, restarts=1, record=1, seed=seed, threads=1)
    return recorded(result)


def recorded(result: Result) -> Trace | Flips:
    test = result.runs[0].test
    kept = test.trajectories if test else {}
    if "starts" not in kept:
        raise InputError("A strategy plot needs a problem over bits.")
    if "flips" in kept:
        size, held = int(kept["sizes"][0]), slice(kept["steps"][0] + 1)
        title = printable(f"{result.name}, N={size}")
        return Flips(title, size, kept["flips"][0], kept["flips_made"][0, held], kept["values"][0, held])
    if "features" not in kept:
        raise InputError("The episode is too large for a strategy plot. Pass a smaller --problem.")
    steps, _, size = kept["features"].shape
    method = Trained(result=result).method(result.problems or problems_of(result.settings.data.problem))
    policy = method.agent(Shape(size, size, np.int64))
    assert isinstance(policy, Policy)
    moves, values = kept["moves"][0, :steps], kept["values"][0, : steps + 1]
    title = printable(f"{result.name}, N={size}")
    return Trace(title, policy, result.runs[0].weights, kept["features"], moves, values)


def synthetic(trace: Trace | Flips, x: str | None) -> Trace:
    """Evenly spaced values of one feature, in a window that slides over its range. The others are as met."""
    if isinstance(trace, Flips):
        raise InputError("--synthetic needs a policy that makes one move in a step.")
    steps = np.linspace(0, len(trace.moves) - 1, _SYNTHETIC_VECTORS).astype(int)
    features, which = trace.features[steps].copy(), trace.feature(x)
    reach = np.abs(trace.features[:, which]).max()
    centres = np.linspace(-reach, reach, len(steps))[:, None] / 2
    features[:, which] = centres + np.linspace(-reach, reach, features.shape[2]) / 2
    made = dataclasses.replace(
        trace, title=f"{trace.title}, synthetic inputs", features=features, values=None
    )
    return dataclasses.replace(made, moves=made.outputs(np.arange(len(steps))).argmax(axis=1))


def cycle(moves: np.ndarray) -> tuple[int, int] | None:
    """The first step and the length of a round of flips that returns to its start and repeats to the end."""
    for length in range(2, len(moves) // 3 + 1, 2):
        last = moves[-length:]
        if (moves[-3 * length : -length] == moves[-2 * length :]).all() and not (np.bincount(last) % 2).any():
            differing = np.flatnonzero(moves[:-length] != moves[length:])
            return (int(differing[-1]) + 1 if len(differing) else 0), length
    return None


def figure(traces: list[Trace | Flips], x: str | None = None, window: slice = slice(None)) -> Figure:
    made, parts = canvas.panels(len(traces), 4.4 if traces[0].values is None else 5.6)
    for part, trace in zip(parts, traces, strict=True):
        if isinstance(trace, Flips):
            flips.draw(part, trace, window)
            continue
        steps = np.arange(len(trace.moves))[window]
        if not len(steps):
            raise InputError(f"--window holds no step: the episode has {len(trace.moves):,}.")
        steps = steps[:: -(-len(steps) * trace.features.shape[2] // _MAX_POINTS)]
        colours = {"cmap": "viridis", "norm": Normalize(steps[0], max(steps[-1], steps[0] + 1))}
        if trace.values is None:
            axes = part.subplots()
        else:
            axes, below = part.subplots(2, height_ratios=(4, 1))
            _episode(below, trace, steps, colours)
        _outputs(part, axes, trace, trace.feature(x), steps, colours)
    return made


def _outputs(
    part: Any, axes: Any, trace: Trace, which: int, steps: np.ndarray, colours: dict[str, Any]
) -> None:
    names, features, outputs = trace.policy.encoders.features, trace.features[steps], trace.outputs(steps)
    xs, sizes = features[:, which], np.full(outputs.shape, 2 * _SMALL)
    marks = {
        "Move made": Line2D([], [], ls="", marker="o", mfc="none", mec="#d1001f"),
        f"Mean {names[which]}": Line2D([], [], ls="", marker="|", ms=9, c=canvas.INK),
    }
    sized = next((i for i in range(len(names)) if i != which and np.ptp(features[:, i]) > 0), None)
    if sized is not None:
        low, high = features[:, sized].min(), features[:, sized].max()
        sizes = _SMALL + (_LARGE - _SMALL) * ((features[:, sized] - low) / (high - low)) ** 2
        for value, size in ((low, _SMALL), (high, _LARGE)):
            dot = Line2D([], [], ls="", marker="o", ms=size**0.5, mew=0, c=canvas.FAINT)
            marks[f"{names[sized].capitalize()} {value:.2g}"] = dot
    axes.axvline(0, c=canvas.FAINT, lw=0.8, zorder=0.6)
    each = np.repeat(steps, xs.shape[1])
    axes.scatter(xs, outputs, sizes.ravel(), each, alpha=0.6, linewidths=0, rasterized=True, **colours)
    made = np.arange(len(steps)), trace.moves[steps]
    dots = axes.scatter(
        xs[made], outputs[made], sizes[made] + 18, steps, edgecolors="#d1001f", linewidths=1.1, **colours
    )
    along_the_foot = axes.get_xaxis_transform()
    axes.scatter(
        xs.mean(axis=1), [0.025] * len(steps), 110, steps, marker="|", transform=along_the_foot, **colours
    )
    axes.set_ylim(outputs.min() - 0.1 * (np.ptp(outputs) or 1), outputs.max() + 0.05 * (np.ptp(outputs) or 1))
    axes.set(xlabel=names[which].capitalize(), ylabel="Network output")
    canvas.title(axes, trace.title)
    scale = "Input vector" if trace.values is None else "Step"
    part.colorbar(dots, ax=axes, label=scale, ticks=MaxNLocator(integer=True), pad=0.02, aspect=30)
    canvas.legend(part, list(marks.values()), list(marks), loc="outside lower center", ncols=4)


def _episode(axes: Any, trace: Trace, steps: np.ndarray, colours: dict[str, Any]) -> None:
    assert trace.values is not None
    axes.plot(trace.values, c=canvas.FAINT, lw=0.8, zorder=1)
    axes.scatter(steps, trace.values[steps], 9, steps, **colours)
    axes.set(xlabel="Step", ylabel="Fitness", xlim=(0, len(trace.moves)))
    if found := cycle(trace.moves):
        axes.axvspan(found[0], len(trace.moves), color="#d1001f", alpha=0.08, linewidth=0)
        axes.set_title(f"Caught in a cycle of {found[1]} moves from step {found[0]}", fontsize=9)
