"""Finds the lines at which float32 turns into float64, which halves the speed of vectorised code."""

import linecache
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from lsopt.compiler import diagnosis, program
from lsopt.compiler.linker import Linker
from lsopt.engine.batch import Episodes
from lsopt.engine.devices import Device, Kernel
from lsopt.engine.evaluator import Evaluator
from lsopt.testing.subject import Advice, NotApplicable, Subject


class _TypingOnly(Device):
    """Infers the types of a kernel afresh, since a cached one keeps none, and runs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: set[tuple[str, int]] = set()

    def _compile(self, source: program.Program, arrays: Sequence[Any]) -> Kernel:
        import numba

        from lsopt.compiler import cpu

        lines = self.lines

        class Watching(cpu._InlinedCompiler):
            def compile_extra(self, function: FunctionType) -> Any:
                result = super().compile_extra(function)
                lines.update(_widenings(self.state.func_ir, self.state.typemap))
                return result

        jit = numba.njit(pipeline_class=Watching, no_cpython_wrapper=True, **cpu._FLAGS)
        linker = Linker(lambda function, inline: jit(function), cpu._linker._overrides)
        kinds = (numba.intp,) * 3 + tuple(map(numba.typeof, arrays))
        with diagnosis.explained():
            jit(linker.copy(source.entry(program.LOOP))[0]).compile(kinds)
        return lambda *arguments: None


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
    agent, device = subject.agent(), _TypingOnly()
    if not agent.compiled:
        raise NotApplicable("It is not compiled.")
    Evaluator(agent, subject.instances, device).run(np.zeros((1, 0)), Episodes.of(np.arange(1), 1))
    found = [
        f"{diagnosis.place(None, file, line)}: {linecache.getline(file, line).strip()}"
        for file, line in sorted(device.lines)
        if not diagnosis.in_core(file)
        if (source := diagnosis.source_at(file, line)) and type(source.plugin) is type(subject.plugin)
    ]
    if found:
        advice = "float32 turns into float64, which is slower. Wrap the other number in np.float32(...) at"
        raise Advice("\n".join([advice, *found]))
    return "No float32 turns into float64."
