"""Several problems as one, written `a+b`: its instances come from each in turn."""

from collections.abc import Sequence

from lsopt import registry
from lsopt.errors import InputError
from lsopt.method import Specs, common_ground, split_joined
from lsopt.problem import Problem


def problems_of(specs: Specs | None) -> list[Problem]:
    """The problems that a spec names, or the default one."""
    if specs is None:
        default = registry.installed().cast(Problem, "default")
        if default is None:
            raise InputError("No problem is installed as the default. Pass --problem.")
        return [default]
    problems = [registry.create(Problem, spec) for spec in split_joined(specs)]
    if not problems or (len(problems) > 1 and "bits" not in common_ground(problems)):
        raise InputError("Only problems over bits can be joined with +.")
    if len({problem.spec for problem in problems}) < len(problems):
        raise InputError(f"A problem is named twice in {joined(problems, 'label')}.")
    return problems


def joined(problems: Sequence[Problem], form: str = "spec") -> str:
    return "+".join(getattr(problem, form) for problem in problems)
