"""Compiles programs to this machine's code, and loads that code with llvmlite and ctypes alone."""

import ctypes
import functools
import pickle
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from lsopt.compiler import cache, passes
from lsopt.compiler.kernel import Call, Kernel, Unit
from lsopt.compiler.linker import digest
from lsopt.compiler.program import Program, llvm_arguments
from lsopt.errors import PluginError

_WARM_BYTES = 1 << 19  # a larger array would not stay in the second-level cache
_START: Any = ctypes.c_char * 0
_NO_RECORD = ctypes.c_void_p(-1).value

# Without the first, LLVM would give plain loops half-width vectors on Intel. Without the second, it would
# unroll every loop on AMD, which slows short loops and the compiler.
_AVX512_TUNING = '"prefer-vector-width"="512" "tune-cpu"="x86-64-v4"'
# `packed` holds the address, the length and the columns of each array.
_KERNEL = """
declare ptr @job({arguments})
define ptr @kernel(ptr %packed, i64 %first, i64 %last, i64 %slots) {tuning} {{
start:
{unpack}
  br label %next
next:
  %job = phi i64 [%first, %start], [%following, %work]
  %left = icmp slt i64 %job, %last
  br i1 %left, label %work, label %end
work:
  %made = sub i64 %job, %first
  %slot = urem i64 %made, %slots
  %raised = call ptr @job({arguments})
  %following = add i64 %job, 1
  %fine = icmp eq ptr %raised, null
  br i1 %fine, label %next, label %end
end:
  %outcome = phi ptr [null, %next], [%raised, %work]
  ret ptr %outcome
}}

define void @lsopt.clear(ptr %array, i64 %bytes) alwaysinline {{
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 %bytes, i1 false)
  ret void
}}

define void @lsopt.warm(ptr %array, i64 %bytes) alwaysinline {{
start:
  %fits = icmp sle i64 %bytes, {warm_bytes}
  %end = select i1 %fits, i64 %bytes, i64 0
  br label %next
next:
  %at = phi i64 [0, %start], [%following, %touch]
  %left = icmp slt i64 %at, %end
  br i1 %left, label %touch, label %done
touch:
  %line = getelementptr i8, ptr %array, i64 %at
  %kept_by_the_optimiser = load atomic i8, ptr %line monotonic, align 1
  %following = add i64 %at, 64
  br label %next
done:
  ret void
}}

define i1 @lsopt.packs_in_registers() alwaysinline {{
  ret i1 {avx512:d}
}}

define <16 x float> @lsopt.reciprocal(<16 x float> %x) alwaysinline {{
  %result = {reciprocal}
  ret <16 x float> %result
}}
"""
_UNPACK = """
  %at{k} = getelementptr {{ptr, i64, i64}}, ptr %packed, i64 {k}
  %table{k} = load {{ptr, i64, i64}}, ptr %at{k}
  %array{k} = extractvalue {{ptr, i64, i64}} %table{k}, 0
  %length{k} = extractvalue {{ptr, i64, i64}} %table{k}, 1
  %columns{k} = extractvalue {{ptr, i64, i64}} %table{k}, 2"""
_DIVIDE = "fdiv <16 x float> splat (float 1.0), %x"
# Intel's divider takes 11 cycles a vector, and this estimate 2.
_ESTIMATE = "call <16 x float> @llvm.x86.avx512.rcp14.ps.512(<16 x float> %x, <16 x float> %x, i16 -1)"
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3)


class _Raised(ctypes.Structure):
    """The start of Numba's record of an exception."""

    _fields_ = [("pickled", ctypes.c_void_p), ("size", ctypes.c_int32)]


class CpuKernel(Kernel):
    """Machine code in this process. ctypes releases the GIL while it runs."""

    def __init__(self, code: bytes, dtypes: tuple[np.dtype, ...]) -> None:
        self._dtypes = dtypes
        self._engine = _loaded(code)
        self._function = _PROTOTYPE(self._engine.get_function_address("kernel"))

    def bind(self, arrays: Sequence[np.ndarray]) -> Call:
        numbers: list[int] = []
        for array, dtype in zip(arrays, self._dtypes, strict=True):
            if array.dtype != dtype:
                raise TypeError(f"The kernel needs an array of {dtype}, not of {array.dtype}.")
            # This is several times faster than `array.ctypes`, and refuses all but contiguous arrays.
            numbers += ctypes.addressof(_START.from_buffer(array)), len(array), array.shape[-1]
        return functools.partial(self._call, (ctypes.c_uint64 * len(numbers))(*numbers), tuple(arrays))

    def _call(self, packed: Any, kept_alive: tuple, first: int, last: int, slots: int) -> None:
        outcome = self._function(packed, first, last, slots)
        if outcome == _NO_RECORD:
            raise PluginError("A kernel failed. --device debug shows where.")
        if outcome:
            record = _Raised.from_address(outcome)
            kind, arguments, _ = pickle.loads(ctypes.string_at(record.pickled, record.size))
            raise (kind or RuntimeError)(*arguments or ())


_kernels: dict[str, CpuKernel] = {}


def compile_program(program: Program, arrays: Sequence[np.ndarray]) -> Kernel:
    """The kernel for arrays like these: from memory, from the disk, or compiled now."""
    unit = Unit.of(program, [array.dtype for array in arrays])
    if unit.key not in _kernels:
        code = cache.cached(f"{digest(unit.key, passes.host_processor())}.o", lambda: _assemble(unit))
        _kernels[unit.key] = CpuKernel(code, unit.dtypes)
    return _kernels[unit.key]


def _assemble(unit: Unit) -> bytes:
    """A line with the names of the functions that the code calls, then an object file."""
    bitcode, count = unit.bitcode(), len(unit.dtypes)
    avx512 = passes.has_avx512()
    kernel = _KERNEL.format(
        arguments=llvm_arguments(count),
        unpack="".join(_UNPACK.format(k=k) for k in range(count)),
        warm_bytes=_WARM_BYTES,
        avx512=avx512,
        tuning=_AVX512_TUNING if avx512 else "",
        reciprocal=_ESTIMATE if avx512 else _DIVIDE,
    )
    with passes.LOCK:
        module, machine = passes.parse(bitcode), passes.host_machine()
        passes.link(module, kernel)
        passes.inline_into(module, "kernel", machine)
        passes.run(module, machine, "loop_rotate", "instruction_combine", "jump_threading")
        passes.optimise(module, machine, loop_vectorization=True, loop_interleaving=False)
        code = " ".join(passes.outside_calls(module)).encode() + b"\n" + machine.emit_object(module)
    return type(bitcode)(code)  # as portable as its source


def _loaded(code: bytes) -> Any:
    """An engine that holds the code. Each kernel has its own, so their names cannot clash."""
    calls, _, object_file = code.partition(b"\n")
    with passes.LOCK:
        engine = llvm.create_mcjit_compiler(passes.parse(""), passes.host_machine())
        if _unknown(calls):
            from lsopt.compiler import frontend

            frontend.load_helpers()
        if missing := _unknown(calls):  # LLVM would end the process
            raise PluginError(f"A kernel calls {', '.join(missing)}, which cannot be found.")
        engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        engine.finalize_object()
    return engine


def _unknown(calls: bytes) -> list[str]:
    return [name for name in calls.decode().split() if not llvm.address_of_symbol(name)]
