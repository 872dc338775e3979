"""Finds the lines at which float32 turns into float64, which halves the speed of vectorised code."""

import linecache
from collections.abc import Iterator
from typing import Any

from lsopt.compiler import diagnosis
from lsopt.engine.dry_run import episode_unit
from lsopt.testing.subject import Advice, NotApplicable, Subject


def _widenings(function: Any, types: Any) -> Iterator[tuple[str, int]]:
    """The operations that take a float32 and give a float64. A conversion is taken to be meant."""
    for block in function.blocks.values():
        for statement in block.body:
            value: Any = getattr(statement, "value", None)
            operation = getattr(value, "op", None)
            if operation in ("binop", "inplace_binop") or (operation == "call" and len(value.args) > 1):
                operands = {str(types[operand.name]) for operand in value.list_vars()}
                if "float32" in operands and str(types[statement.target.name]) == "float64":
                    yield statement.loc.filename, statement.loc.line


def stays_float32(subject: Subject) -> str:
    subject.device("cpu")
    agent = subject.agent()
    if not agent.compiled:
        raise NotApplicable("It is not compiled.")
    from lsopt.compiler import frontend

    unit, lines = episode_unit(agent, subject.instances), set[tuple[str, int]]()
    # A cached kernel keeps no types, so they are inferred afresh.
    frontend.inspect_types(unit.program, unit.dtypes, lambda *typed: lines.update(_widenings(*typed)))
    found = [
        f"{diagnosis.place(None, file, line)}: {linecache.getline(file, line).strip()}"
        for file, line in sorted(lines)
        if not diagnosis.in_core(file)
        if (source := diagnosis.source_at(file, line)) and type(source.plugin) is type(subject.plugin)
    ]
    if found:
        advice = "float32 turns into float64, which is slower. Wrap the other number in np.float32(...) at"
        raise Advice("\n".join([advice, *found]))
    return "No float32 turns into float64."
