"""Has Numba turn a program into LLVM's language. No other step of compiling needs Numba."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, codegen, compiler, compiler_lock, registry

from lsopt.compiler import bytecode, diagnosis, groups, passes, program, spans, vectors, watching
from lsopt.compiler.cache import NotPortable
from lsopt.compiler.linker import Linker
from lsopt.errors import PluginError

_FLAGS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "forceinline": True,
}
# These have nothing to do in a function that defines no other, makes no array and counts no references.
_IDLE_PASSES = (
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "ir_legalization",
    "dump_parfor_diagnostics",
)
_VIEWS = {
    program.item: spans.item,
    program.row: spans.row,
    program.window: spans.window,
    program.clear: spans.clear,
    program.warm: spans.warm,
    program.by_reference: groups.by_reference,
    program.among_members: groups.among_members,
    program.member: groups.member,
    program.restate: groups.restate,
    program.transpose: vectors.transpose,
    program.watch: watching.watch,
}
_OVERRIDES = vectors.OVERRIDES | _VIEWS
# Numba's functions return a status, 0 or -2 if all went well, and leave an exception behind a pointer.
_JOB = """
declare i32 @"{entry}"(ptr, ptr, {arguments})
define ptr @job({arguments}) alwaysinline {{
  %result = alloca ptr
  %raised = alloca ptr
  store ptr inttoptr (i64 -1 to ptr), ptr %raised
  %status = call i32 @"{entry}"(ptr %result, ptr %raised, {arguments})
  switch i32 %status, label %failed [i32 0, label %done i32 -2, label %done]
done:
  ret ptr null
failed:
  %exception = load ptr, ptr %raised
  ret ptr %exception
}}
"""


class _Untouched(codegen.JITCodeLibrary):
    """Keeps a function as it is translated. Numba would add all its callees, optimise it and assemble it."""

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.sources: list[str] = []

    def add_ir_module(self, module: Any) -> None:
        self.sources.append(cgutils.normalize_ir_text(str(module)))

    def finalize(self) -> None:
        self._finalized = True


def _linked(root: _Untouched) -> Any:
    """One module with a function and all that it calls."""
    module, libraries = passes.parse(""), [root]
    module.triple, module.data_layout = root._final_module.triple, root.codegen._data_layout
    for library in libraries:
        if isinstance(library, _Untouched):
            for source in library.sources:
                passes.link(module, source)
            libraries += [
                other for other in dict.fromkeys(library._linking_libraries) if other not in libraries
            ]
    for library in libraries:
        if not isinstance(library, _Untouched):  # one of Numba's own functions, which has its callees
            module.link_in(library._get_module_for_linking(), preserve=True)
    return module


class _Translator(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        (manager,) = super().define_pipelines()
        idle = _IDLE_PASSES if len(bytecode.nested(self.state.func_id.code)) == 1 else ()
        manager.passes = [step for step in manager.passes if step[0].name() not in idle]
        manager.finalize()
        return [manager]

    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _Untouched(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        diagnosis.note_result(function.__code__, _python_type(result.signature.return_type))
        # Callers find a function's code through its entry point, so a unique built-in method stands in.
        result = result._replace(entry_point=[].copy)
        self.state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _python_type(kind: Any) -> type:
    if isinstance(kind, numba.types.Integer | numba.types.Boolean):
        return int
    if isinstance(kind, numba.types.Float):
        return float
    return tuple if isinstance(kind, numba.types.BaseTuple) else type(None)


def _jit(function: FunctionType, inline: bool) -> Any:
    return numba.njit(pipeline_class=_Translator, inline="always" if inline else "never", **_FLAGS)(function)


_linker, _one_lane_linker = Linker(_jit, _OVERRIDES), Linker(_jit, _VIEWS)


@contextlib.contextmanager
def _garbage_kept() -> Iterator[None]:
    """Numba makes millions of objects that stay alive, and the collector would go over them many times."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes them old, without a look at any
            gc.freeze()
            gc.unfreeze()
        if collecting:
            gc.enable()


def _signature(dtypes: Sequence[np.dtype]) -> tuple:
    return (numba.intp,) * 3 + tuple(spans.Table(numba.from_dtype(dtype)) for dtype in dtypes)


def translate(source: program.Program, dtypes: Sequence[np.dtype]) -> bytes:
    """The bitcode of `ptr job(job, slot, first, array, length, columns, array, ...)`, with all inlined.

    It returns null, or Numba's record of an exception, or -1 for a failure without one. A backend has to
    define `lsopt.clear`, `lsopt.warm`, `lsopt.reciprocal` and `lsopt.packs_in_registers`.
    """
    linker = _one_lane_linker if source.watches else _linker
    entry, signature = _jit(linker.copy(source.entry())[0], False), _signature(dtypes)
    with diagnosis.explained(), _garbage_kept():
        entry.compile(signature)
    result = entry.overloads[signature]
    with compiler_lock.global_compiler_lock, passes.LOCK:
        module = _linked(result.library)
        if "numba_gil_ensure" in passes.outside_calls(module):
            raise PluginError("A kernel cannot print or call into Python. With --device debug it can.")
        arguments = program.llvm_arguments(len(dtypes))
        passes.link(module, _JOB.format(entry=result.fndesc.mangled_name, arguments=arguments))
        passes.inline_into(module, "job", passes.host_machine())
        holds_addresses = any(item.name.startswith("numba.dynamic") for item in module.global_variables)
        passes.run(module, passes.host_machine(), "strip_symbols")  # Numba's names run to kilobytes
        return (NotPortable if holds_addresses else bytes)(module.as_bitcode())


def inspect_types(
    source: program.Program, dtypes: Sequence[np.dtype], see: Callable[[Any, Any], None]
) -> None:
    """Infer the types of a program afresh. `see` gets each function in Numba's form, and its types."""

    class Watching(_Translator):
        def compile_extra(self, function: FunctionType) -> Any:
            result = super().compile_extra(function)
            see(self.state.func_ir, self.state.typemap)
            return result

    jit = numba.njit(pipeline_class=Watching, **_FLAGS)
    overrides = _VIEWS if source.watches else _OVERRIDES
    entry = Linker(lambda function, inline: jit(function), overrides).copy(source.entry())[0]
    with diagnosis.explained():
        jit(entry).compile(_signature(dtypes))


def load_helpers() -> None:
    """Make Numba's own C functions known to LLVM, for the rare kernel that calls one, as `np.random` does."""
    registry.cpu_target.target_context.refresh()
