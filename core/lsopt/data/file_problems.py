"""Which problem builds an instance that was read: the one that the user named, if it is of that kind."""

from collections.abc import Sequence

from lsopt.catalog import registry
from lsopt.errors import InputError
from lsopt.interfaces.problem import Problem


def problem_for(kind: str, named: Sequence[Problem] = ()) -> Problem:
    """The problem for a reading of `kind`: the first of `named` that can build it, or else the usual one."""
    usual = registry.installed().find(Problem, kind)
    for problem in named:
        if problem.name == kind or (isinstance(problem, usual) and problem.format == usual.format):
            return problem
    return usual()


def require_effect(named: Sequence[Problem], used: Sequence[Problem], source: object) -> None:
    """For problems that generate nothing: raise InputError if one, or an option of it, would be ignored."""
    for problem in named:
        if not any(problem is other for other in used):
            held = ", ".join(sorted({other.name for other in used}))
            raise InputError(
                f"--problem {problem.label} does not apply: {source} holds instances of {held}. "
                "Leave out --problem."
            )
        for option in problem.generator_options:
            if getattr(problem, option) != problem.options[option].default:
                raise InputError(
                    f"Option {option} of {problem.name} shapes generated instances, and cannot apply to "
                    f"{source}. Leave it out."
                )
