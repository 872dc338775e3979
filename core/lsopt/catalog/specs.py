"""Turns specs such as `nk:n=64+qubo` into the plugins that they name."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from lsopt.catalog import registry
from lsopt.catalog.defaults import default
from lsopt.errors import InputError
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.problem import Problem

P = TypeVar("P", bound=Plugin)

Spec = str | Plugin | type[Plugin]
"""A plugin named by a spec string, or given as a class or an object."""

Specs = Spec | Sequence[Spec]


def split_joined(specs: Specs) -> list[Spec]:
    """The parts of `a+b`. A plus that no name follows, as in 1e+3, joins nothing."""
    if isinstance(specs, str):
        return list(re.split(r"\+(?=\s*[A-Za-z_])", specs))
    return list(specs) if isinstance(specs, Sequence) else [specs]


def provided_by_all(problems: Sequence[Problem]) -> frozenset[str]:
    """What all these problems provide."""
    return frozenset.intersection(*(problem.provides for problem in problems))


def fitting(base: type[P], spec: Any, problems: Sequence[Problem], purpose: str | None = None) -> P:
    """Make the plugin that `spec` names, or else the default for `purpose`. It must suit the problems."""
    provides = provided_by_all(problems)
    installed = registry.installed()
    plugin = default(base, purpose, provides) if spec is None else registry.create(base, spec)
    if plugin and plugin.requires <= provides:
        return plugin
    names = " + ".join(dict.fromkeys(problem.name for problem in problems))
    fit = ", ".join(sorted(name for name, other in installed.of(base).items() if other.requires <= provides))
    what = f"The {plugin.kind} {plugin.name} has no meaning on" if plugin else f"No default {base.kind} suits"
    raise InputError(f"{what} problem {names}. The {base.kind} plugins that fit: {fit or 'none'}.")


def problems_of(specs: Specs | None) -> list[Problem]:
    """The problems that a spec names, or the default one."""
    if specs is None:
        usual = default(Problem)
        if usual is None:
            raise InputError("No problem is installed as the default. Pass --problem.")
        return [usual]
    problems = [registry.create(Problem, spec) for spec in split_joined(specs)]
    if not problems or (len(problems) > 1 and not all(isinstance(each, BitProblem) for each in problems)):
        raise InputError("Only problems over bits can be joined with +.")
    if len({problem.spec for problem in problems}) < len(problems):
        raise InputError(f"A problem is named twice in {joined(problems, 'label')}.")
    return problems


def joined(problems: Sequence[Problem], form: str = "spec") -> str:
    return "+".join(getattr(problem, form) for problem in problems)
