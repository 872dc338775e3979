"""Checks on whole episodes, for any plugin that runs inside a kernel."""

import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.defaults import is_default
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for
from lsopt.errors import LsoptError, PluginError
from lsopt.interfaces.plugin import Plugin
from lsopt.learning.protocol import Protocol
from lsopt.testing.parts import require_torch_twin
from lsopt.testing.randomness import require_repeatable
from lsopt.testing.subject import NotApplicable, Subject, require

_STEPS = 4
_CAPABILITY = (9, 0)
_SAMPLE_SECONDS = 0.1


def _play(subject: Subject, device: str) -> dict[str, np.ndarray]:
    agent = subject.agent()
    evaluator = evaluator_for(agent, subject.instances, subject.device(device))
    keep, episodes = Keep(paths=True, features_every=1), Episodes.of(np.arange(len(subject.instances)), 1, 0)
    try:
        return evaluator.run(subject.parameters(agent), episodes, Budget(_STEPS), keep).kept
    except LsoptError as error:
        if type(error) is not LsoptError:
            raise
        chooses = subject.plugin.kind in ("head", "search")
        fault = "`choose` returned a move outside 0..p.moves-1" if chooses else "a number is NaN or infinite"
        raise PluginError(f"On device {device}, {fault}.") from error


def repeats(subject: Subject) -> str:
    require_repeatable(lambda: _play(subject, "debug"), "lsopt.uniform(p) or lsopt.below(p, n)")
    return f"The same seed gives the same episodes on {subject.problem.label}."


def on_cpu(subject: Subject) -> str:
    """Rounding and the order of lanes may change a choice, so episodes are compared up to there."""
    compiled, plain = _play(subject, "cpu"), _play(subject, "debug")
    for row, (ours, theirs) in enumerate(zip(compiled["moves"], plain["moves"], strict=True)):
        shared = int(np.append(ours != theirs, True).argmax())
        for name, length in ("values", _STEPS + 1), ("features", _STEPS):
            first, second = (kept[name][row].reshape(length, -1)[: shared + 1] for kept in (compiled, plain))
            require(
                np.allclose(first, second, rtol=1e-4, atol=1e-4),
                f"The {name} of compiled code differ from those of plain Python. Look for an integer "
                "overflow, or for state that is kept outside `state`.",
            )
    agent = subject.agent()
    Protocol(subject.instances, 4, Budget()).test(agent, subject.parameters(agent)[0], subject.device("cpu"))
    if subject.plugin.kind == "network" and subject.plugin.compiled:
        require_torch_twin(subject, "cpu")
    return "It compiles, and agrees with plain Python."


def for_cuda(subject: Subject) -> str:
    agent = subject.agent()
    if "cuda" not in subject.devices:
        raise NotApplicable("Not asked for.")
    if not (agent.compiled and subject.problem.compiled):
        raise NotApplicable("It is not compiled.")
    if importlib.util.find_spec("numba_cuda") is None:
        raise NotApplicable("The cuda extra is not installed.")
    try:
        importlib.import_module("lsopt.compiler.cuda")
    except ImportError as error:  # no fault of the plugin
        raise NotApplicable(f"The CUDA compiler does not load: {error}.") from error
    from lsopt.engine.gpu import episode_ptx

    episode_ptx(agent, subject.instances, _CAPABILITY)
    return "It compiles to PTX for compute capability {}.{}; nothing ran on a GPU.".format(*_CAPABILITY)


def nearest_builtin(subject: Subject) -> Plugin:
    """A built-in of the same kind that suits the problem: the likest one, and else the default."""
    plugin, installed = subject.plugin, registry.installed()

    def likeness(other: Any) -> tuple:
        features = [set(getattr(each, "features", ())) for each in (plugin, other)]
        traits = ("provides", "follows_gradients", "looks_ahead")
        return (
            [getattr(plugin, trait, None) == getattr(other, trait, None) for trait in traits],
            -abs(len(features[0]) - len(features[1])),
            len(features[0] & features[1]),
            getattr(other, "compiled", True),
            any(is_default(other, purpose) for purpose in (other.kind, "optimizer", "baseline")),
        )

    others = [
        other
        for other, package in installed.packages.items()
        if package == "lsopt" and other.kind == plugin.kind and other is not type(plugin)
        if other.requires <= subject.problem.provides
    ]
    if not others:
        raise NotApplicable("No other built-in is like it.")
    return max(others, key=likeness)()


def compare_speed(subject: Subject, sampler: Callable[[Subject], Callable[[], float]], unit: str) -> str:
    """The best of some samples, taken in turn so that a busy machine slows both plugins alike."""
    if not subject.timed:
        raise NotApplicable("Not asked for.")
    other = nearest_builtin(subject)
    samplers = sampler(subject), sampler(subject.beside(other))
    ours, theirs = np.max([[sample() for sample in samplers] for _ in range(5)], axis=0)
    return (
        f"{ours / 1e6:.3g} million {unit} on one thread: {ours / theirs:.2g} times the speed of {other.name}."
    )


def _move_rates(subject: Subject) -> Callable[[], float]:
    agent, device, starts = subject.agent(), subject.device("cpu"), 1
    evaluator, params = evaluator_for(agent, subject.instances, device), subject.parameters(agent)

    def sample() -> float:
        nonlocal starts
        while True:
            episodes, began = Episodes.of(np.arange(len(subject.instances)), starts, 0), device.clock()
            steps = int(evaluator.run(params, episodes).steps.sum())
            if (seconds := device.clock() - began) >= _SAMPLE_SECONDS:
                return steps / seconds
            starts *= 2

    return sample


def speed(subject: Subject) -> str:
    return compare_speed(subject, _move_rates, "steps per second")
