"""The two parts of NVIDIA's toolkit that need no GPU: its math library, and its assembler."""

import functools
import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsopt.compiler import passes
from lsopt.errors import InputError, PluginError

EXTRA = "the cuda extra (in lsopt's folder: pip install '.[cuda]')"
_MATH = (
    "a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|powi?|ldexp|hypot|cbrt|erfc?|[lt]gamma|fmod"
    r"|(?<!\.)(?:sqrt|floor|ceil|trunc|rint|round|fabs|copysign|nextafter)"  # LLVM's own need no library
)


@dataclass(frozen=True)
class Assembled:
    """What the assembler reports of a kernel, for each thread."""

    registers: int
    spilled_bytes: int


def installed() -> bool:
    """Whether the packages of the `cuda` extra are there."""
    found = importlib.util.find_spec
    return bool(found("cuda") and found("cuda.bindings") and found("cuda.pathfinder"))


def with_math_renamed(module: str) -> str:
    """Let a module call NVIDIA's math functions in place of LLVM's and the C library's."""

    def renamed(call: re.Match) -> str:
        return f"@__nv_{call['name']}{'f' * bool(call['f'] or call['bits'] == '32')}("

    pattern = rf"@(?:llvm\.|numba_)?(?P<name>{_MATH})(?P<f>f)?(?:\.f(?P<bits>32|64)(?:\.i32)?)?\("
    module = re.sub(pattern, renamed, module)
    module = re.sub(r"^declare [^\n]*@__nv_[^\n]*", "", module, flags=re.MULTILINE)
    calls = re.findall(r"(float|double) (@__nv_\w+)\(([^\n]*)\)", module)
    kinds = {
        name: (result, re.findall(r"(?:^|, )(float|double|i32) ", given)) for result, name, given in calls
    }
    return module + "".join(f"declare {r} {name}({', '.join(given)})\n" for name, (r, given) in kinds.items())


def with_math(module: Any, machine: Any) -> Any:
    """A module with the math functions that it calls inlined."""
    if others := [name for name in passes.outside_calls(module) if not name.startswith("__nv_")]:
        raise PluginError(
            f"A kernel calls {', '.join(others)}, which a GPU does not have. "
            "For random numbers use lsopt.uniform(p) or lsopt.below(p, n)."
        )
    passes.link(module, _math_library())
    passes.inline_into(module, "kernel", machine)
    module = passes.parse(re.sub(r"\bnoinline\b", "alwaysinline", str(module)))
    # The library asks which card it is for. LLVM answers at the start of its pipelines, also at level 0.
    passes.optimise(module, machine, 0)
    passes.inline_into(module, "kernel", machine)
    return module


@functools.cache
def _math_library() -> bytes:
    try:
        from cuda import pathfinder

        return Path(pathfinder.find_bitcode_lib("device")).read_bytes()
    except (ImportError, RuntimeError) as error:
        raise InputError(f"Math functions on a GPU need NVIDIA's libdevice, from {EXTRA}.") from error


def assemble(ptx: str, architecture: int) -> Assembled:
    """Have NVIDIA's assembler make machine code, as the driver does before a first launch."""
    from cuda.bindings import nvjitlink

    options = [f"-arch=sm_{architecture}", "-verbose", "-no-cache", "-Xptxas=-v"]
    linker, source = nvjitlink.create(len(options), options), ptx.encode() + b"\0"

    def log(kind: str) -> str:
        text = bytearray(getattr(nvjitlink, f"get_{kind}_log_size")(linker))
        getattr(nvjitlink, f"get_{kind}_log")(linker, text)
        return text.decode().strip("\0\n")

    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, source, len(source), "kernel")
        nvjitlink.complete(linker)
        report = log("info")
    except nvjitlink.nvJitLinkError as error:
        raise PluginError(f"NVIDIA's assembler rejects the kernel: {log('error')}") from error
    finally:
        nvjitlink.destroy(linker)
    registers = re.findall(r"[Uu]sed (\d+) registers", report)
    return Assembled(int(registers[0]), sum(map(int, re.findall(r"(\d+) bytes spill stores", report))))
