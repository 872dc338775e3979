"""Which checks each kind of plugin gets, and their report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from lsopt.catalog import registry
from lsopt.catalog.specs import Spec
from lsopt.compiler.diagnosis import located
from lsopt.engine.library_threads import single_threaded_libraries
from lsopt.errors import InputError, LsoptError, unknown
from lsopt.interfaces.plugin import Plugin, parse_spec
from lsopt.monitoring import Observer, Progress, ignore
from lsopt.testing import (
    agreement,
    declarations,
    episodes,
    interactions,
    optimizers,
    parts,
    precision,
    problems,
    steps,
)
from lsopt.testing.subject import Advice, NotApplicable, Subject

Check = Callable[[Subject], str]
Status = Literal["passed", "failed", "advice", "skipped"]

DEVICES = ("cpu", "cuda")
_DEVICES: dict[str, Check] = {"cpu": episodes.on_cpu, "cuda": episodes.for_cuda}
_KERNELS = _DEVICES | {"speed": episodes.speed}
_FEATURES = _DEVICES | {"float32": precision.stays_float32, "speed": episodes.speed}
_REPEATS: dict[str, Check] = {"repeatability": episodes.repeats}
_CHECKS: dict[str, dict[str, Check]] = {
    "problem": {
        "instances": problems.instances_repeat,
        "gains": problems.gains_are_exact,
        "finite outputs": problems.outputs_are_finite,
        "pairs": interactions.pairs_are_exact,
        "structure": interactions.structure_is_complete,
        "claims": problems.claims_hold,
        **_REPEATS,
        **_KERNELS,
    },
    "encoder": {
        "finite outputs": parts.features_are_finite,
        **_REPEATS,
        "shared features": parts.shared_features_agree,
        "by link": agreement.forms_agree,
        "equivariance": parts.encoder_is_equivariant,
        **_FEATURES,
    },
    "network": {
        "finite outputs": parts.network_is_finite,
        "sweeps": steps.sweeps_are_valid,
        **_REPEATS,
        "torch twin": parts.network_matches_torch,
        "equivariance": parts.network_is_equivariant,
        "lockstep": agreement.lockstep_agrees,
        **_FEATURES,
    },
    "head": {
        "sweeps": steps.sweeps_are_valid,
        **_REPEATS,
        "by link": agreement.forms_agree,
        "distribution": parts.head_draws_as_declared,
        "equivariance": parts.head_is_equivariant,
        **_KERNELS,
    },
    "search": {
        "parameters": optimizers.grid_fits,
        "steps": steps.steps_are_valid,
        **_REPEATS,
        "by link": agreement.forms_agree,
        "resume": optimizers.resumes,
        **_KERNELS,
    },
    "trainer": {"repeatability": optimizers.repeats, "resume": optimizers.resumes, "speed": optimizers.speed},
    "format": {"bad input": declarations.refuses_nonsense, "round trip": declarations.reads_what_it_writes},
    "schedule": {"finite outputs": declarations.factors_are_finite},
    "suite": {"cells": declarations.cells_resolve},
    "policy": {"result file": declarations.policy_loads},
}


@dataclass(frozen=True)
class Finding:
    """What one check found.

    Args:
        check: Its title.
        status: Only "failed" is a fault.
        detail: What was checked, or what is wrong and where.

    Example:
        >>> check("h1").findings[0].status
        'passed'
    """

    check: str
    status: Status
    detail: str


@dataclass(frozen=True)
class Report:
    """What the checks found on one plugin. They stop at the first fault, which would cause others.

    Example:
        >>> report = check("h1")
        >>> report.kind, report.passed
        ('schedule', True)
    """

    kind: str
    name: str
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return all(finding.status != "failed" for finding in self.findings)

    def __str__(self) -> str:
        lines = (f"\n  {finding.check}: {finding.status}. {finding.detail}" for finding in self.findings)
        return f"{self.kind} {self.name}{''.join(lines)}"


def check(
    plugin: Spec,
    kind: str | None = None,
    *,
    devices: Sequence[str] = DEVICES,
    speed: bool = True,
    progress: Observer = ignore,
) -> Report:
    """Run the checks of a plugin's kind, as `lsopt plugins check` does. Most run it in plain Python.

    Args:
        plugin: A spec, a class or an object.
        kind: Its kind, if plugins of several kinds have its name.
        devices: Those to compile for, of "cpu" and "cuda". No GPU is needed.
        speed: Whether to time it beside the nearest built-in.
        progress: Is told of each check as it begins.

    Returns:
        The report. A fault is in it, and raises nothing.

    Example:
        >>> check("raw", devices=(), speed=False).passed
        True
    """
    for device in set(devices) - set(DEVICES):
        raise unknown("device to compile for", device, DEVICES)
    subject = Subject(_resolve(plugin, kind), tuple(devices), speed)
    kind, findings = subject.plugin.kind, list[Finding]()
    with single_threaded_libraries(kind in ("network", "trainer")):
        for title, run in {"declaration": declarations.is_declared, **_CHECKS.get(kind, {})}.items():
            progress(Progress(f"Checking {title}"))
            findings.append(Finding(title, *_outcome(run, subject)))
            if findings[-1].status == "failed":
                break
    return Report(kind, subject.plugin.label, findings)


def assert_conforms(
    plugin: Spec, kind: str | None = None, *, devices: Sequence[str] = DEVICES, speed: bool = False
) -> Report:
    """`check` for test suites.

    Args:
        plugin: A spec, a class or an object.
        kind: Its kind, if plugins of several kinds have its name.
        devices: Those to compile for, of "cpu" and "cuda". No GPU is needed.
        speed: Whether to time it beside the nearest built-in.

    Returns:
        The report, if no check failed.

    Raises:
        AssertionError: A check failed. The message is the report.

    Example:
        >>> assert_conforms("raw", devices=()).name
        'raw'
    """
    report = check(plugin, kind, devices=devices, speed=speed)
    if not report.passed:
        raise AssertionError(str(report))
    return report


def _resolve(plugin: Spec, kind: str | None) -> Plugin:
    if not isinstance(plugin, str):
        return registry.create(Plugin, plugin)
    name, options = parse_spec(plugin)
    found = registry.installed().select(name, kind)
    if len(found) > 1:
        raise InputError(f"Say which kind of {name} to check: {' or '.join(each.kind for each in found)}.")
    return found[0](**options)


def _outcome(run: Check, subject: Subject) -> tuple[Status, str]:
    try:
        with located():
            return "passed", run(subject)
    except NotApplicable as reason:
        return "skipped", str(reason)
    except Advice as advice:
        return "advice", str(advice)
    except LsoptError as error:
        return "failed", str(error)
    except Exception as error:  # whatever a plugin hands back can break the code that uses it
        return "failed", f"{type(error).__name__}: {error}"
