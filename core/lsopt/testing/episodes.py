"""Checks on whole episodes, for any plugin that runs inside a kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.defaults import is_default
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.dry_run import episode_unit
from lsopt.engine.selection import evaluator_for
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.sweeping import RecurrentNetwork, SweepingHead
from lsopt.learning.protocol import Protocol
from lsopt.testing.agreement import Way, require_same_episodes
from lsopt.testing.parts import require_torch_twin
from lsopt.testing.randomness import require_repeatable
from lsopt.testing.subject import NotApplicable, Subject

_SAMPLE_SECONDS = 0.1


def repeats(subject: Subject) -> str:
    episodes = Episodes.of(np.arange(len(subject.instances)), 1, 0)
    require_repeatable(
        lambda: Way(subject, subject.agent(), "debug").play(episodes), "lsopt.uniform(p) or lsopt.below(p, n)"
    )
    return f"The same seed gives the same episodes on {subject.problem.label}."


def on_cpu(subject: Subject) -> str:
    require_same_episodes(subject)
    agent = subject.agent()
    Protocol(subject.instances, 4, Budget()).test(agent, subject.parameters(agent)[0], subject.device("cpu"))
    if subject.plugin.kind == "network" and subject.plugin.compiled and not subject.sweeps:
        require_torch_twin(subject, "cpu")
    return "It compiles, and agrees with plain Python."


def for_cuda(subject: Subject) -> str:
    agent = subject.agent()
    if "cuda" not in subject.devices:
        raise NotApplicable("Not asked for.")
    if not (agent.compiled and subject.problem.compiled):
        raise NotApplicable("It is not compiled.")
    from lsopt.compiler.cuda import libraries, ptx

    if not libraries.installed():
        raise NotApplicable("The cuda extra is not installed.")
    unit = episode_unit(agent, subject.instances)
    registers = max(libraries.assemble(ptx.compile_to_ptx(unit, sm), sm).registers for sm in (80, 90))
    return f"NVIDIA's assembler takes it for sm_80 and sm_90 ({registers} registers); nothing ran on a GPU."


def nearest_builtin(subject: Subject) -> Plugin:
    """A built-in of the same kind that suits the problem: the likest one, and else the default."""
    plugin, installed = subject.plugin, registry.installed()

    def likeness(other: Any) -> tuple:
        features = [set(getattr(each, "features", ())) for each in (plugin, other)]
        traits = ("provides", "follows_gradients", "looks_ahead")
        return (
            issubclass(other, SweepingHead | RecurrentNetwork) == subject.sweeps,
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
