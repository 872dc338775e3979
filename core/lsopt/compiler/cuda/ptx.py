"""Compiles a program to PTX, the assembly language that NVIDIA's driver takes. This needs no GPU."""

import functools
import re
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from lsopt.compiler import cache, passes
from lsopt.compiler.cuda import libraries, loops, parking
from lsopt.compiler.cuda.barriers import Memory
from lsopt.compiler.cuda.listing import Listing
from lsopt.compiler.cuda.threads import ThreadCode, Unsupported
from lsopt.compiler.cuda.warp import THREADS
from lsopt.compiler.kernel import Unit
from lsopt.compiler.linker import digest
from lsopt.compiler.program import llvm_arguments
from lsopt.errors import PluginError

ARCHITECTURES = (70, 80, 90)
"""The compute capabilities that are compiled for. A card runs the code of any older one."""
REGISTERS = 128
"""The most that a thread may use. With more, too few warps fit on a multiprocessor to hide its waits."""

_TRIPLE = "nvptx64-nvidia-cuda"
# "no-builtins" keeps LLVM from turning loops that fill or copy into calls, which one thread would run.
_EPISODE = """
declare ptr @job({arguments})
define ptr @episode({distinct_arguments}) "no-builtins" "prefer-vector-width"="512" {{
  %raised = call ptr @job({arguments})
  ret ptr %raised
}}
define void @lsopt.warm(ptr %array, i64 %bytes) alwaysinline {{ ret void }}
define i1 @lsopt.packs_in_registers() alwaysinline {{ ret i1 true }}
"""
_KERNEL = """
define ptx_kernel void @kernel(i64 %first, i64 %last{arrays}) convergent "nvvm.maxnreg"="{registers}" {{
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %block_size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %within = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %before = mul i32 %block, %block_size
  %thread = add i32 %before, %within
  %group = udiv i32 %thread, {threads}
  %slot = zext i32 %group to i64
  %job = add i64 %first, %slot
  %exists = icmp slt i64 %job, %last
  br i1 %exists, label %work, label %done
work:
  %raised = call ptr @episode({arguments})
  %fine = icmp eq ptr %raised, null
  br i1 %fine, label %done, label %stop
stop:
  call void @llvm.trap()
  br label %done
done:
  ret void
}}
"""


def compile_to_ptx(unit: Unit, architecture: int) -> str:
    """The PTX of `kernel(first, last, array, length, columns, ...)`, from the disk or compiled now."""
    name = f"{digest(unit.key, _sources())}.sm{architecture}.ptx"
    return cache.cached(name, lambda: translate(unit, architecture).encode()).decode()


@functools.cache
def _sources() -> str:
    return cache.sources_digest(Path(__file__).parent.glob("*.py"))


def translate(unit: Unit, architecture: int) -> str:
    """Optimise the code of an episode as if one thread ran it, and only then share it among sixteen."""
    bitcode, count = unit.bitcode(), len(unit.dtypes)
    if isinstance(bitcode, cache.NotPortable):
        raise PluginError("On a GPU, a kernel cannot read a constant array of over 1 MB. Put it in `data`.")
    with passes.LOCK:
        machine = _machine(architecture)
        listing = _optimised(bitcode, count)
        try:
            text = _on_threads(_listing(loops.vectorised(listing)), count)
        except Unsupported:  # the vectoriser has more forms than there is code for here
            text = _on_threads(_listing(loops.untouched(listing)), count)
        module = passes.parse(libraries.with_math_renamed(text))
        module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
        passes.inline_into(module, "kernel", machine)
        if passes.outside_calls(module):
            module = libraries.with_math(module, machine)
        return machine.emit_assembly(module)


@functools.cache
def _machine(architecture: int) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(f"sm_{architecture}", opt=3)


def _optimised(bitcode: bytes, count: int) -> Listing:
    """The function `episode`, optimised but with its loops as they are."""
    module, arguments, machine = passes.parse(bitcode), llvm_arguments(count), loops.vector_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    distinct = arguments.replace("ptr %", "ptr noalias %")
    passes.link(module, _EPISODE.format(arguments=arguments, distinct_arguments=distinct))
    passes.inline_into(module, "episode", machine)
    passes.optimise(
        module, machine, 2, loop_vectorization=False, loop_unrolling=False, loop_interleaving=False
    )
    return _listing(module)


def _listing(module: Any) -> Listing:
    passes.run(module, loops.vector_machine(), "instruction_namer")
    return Listing(module, "episode")


def _on_threads(listing: Listing, count: int) -> str:
    """The module of the kernel, as each thread runs it."""
    arguments = llvm_arguments(count)
    names = [f"%array{k}" for k in range(count)]
    places = parking.park_invariants(listing, Memory(listing, names))
    code = ThreadCode(listing, Memory(listing, names), places)
    # The old header promises that nothing else touches the arrays, and now fifteen other threads do.
    module = listing.text(code.lines, f"define ptr @episode({arguments}) alwaysinline convergent {{\n")
    module = re.sub(r"^declare [^\n]*(@lsopt\.|<\d+ x )[^\n]*", "", module, flags=re.MULTILINE)
    arrays = arguments.partition("%first")[2]
    kernel = _KERNEL.format(arguments=arguments, arrays=arrays, threads=THREADS, registers=REGISTERS)
    return f"{module}{code.helpers}{kernel}"
