"""The few things that every backend asks of LLVM."""

import functools
import threading
from typing import Any

import llvmlite.binding as llvm

LOCK = threading.RLock()
"""Hold it while working on modules."""


def parse(source: str | bytes) -> Any:
    """A module from text or bitcode."""
    return llvm.parse_assembly(source) if isinstance(source, str) else llvm.parse_bitcode(source)


def link(module: Any, source: str | bytes) -> None:
    """Add the definitions in `source` to a module."""
    other = parse(source)
    other.triple, other.data_layout = module.triple, module.data_layout
    module.link_in(other)


@functools.cache
def host_processor() -> tuple[str, str]:
    """The name and the features of this machine's processor."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), features


def has_avx512() -> bool:
    return "+avx512f" in host_processor()[1].split(",")


def host_machine(level: int = 3) -> Any:
    """A code generator for this machine, for code that is loaded into this process."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*host_processor(), level, relocation, jit=True)


def run(module: Any, machine: Any, *names: str) -> None:
    """Run passes, named as in llvmlite's `add_NAME_pass`."""
    manager = llvm.create_new_module_pass_manager()
    for name in names:
        getattr(manager, f"add_{name}_pass")()
    manager.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(0)))


def inline_into(module: Any, name: str, machine: Any) -> None:
    """Leave `name` as the only function that is seen from outside, and inline what asks for it."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name and not value.name.startswith("llvm."):
            value.linkage = "internal"
    run(module, machine, "global_dead_code_eliminate", "sroa", "simplify_cfg", "always_inliner")
    run(module, machine, "sroa", "instruction_combine", "simplify_cfg", "global_dead_code_eliminate")


def optimise(module: Any, machine: Any, level: int = 3, **tuning: bool) -> None:
    """Run LLVM's standard pipeline. `tuning` sets options such as `loop_vectorization`."""
    options = llvm.create_pipeline_tuning_options(level)
    for name, value in ({"slp_vectorization": False} | tuning).items():
        setattr(options, name, value)
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def outside_calls(module: Any) -> list[str]:
    """The functions that a module needs from elsewhere."""
    return [item.name for item in module.functions if item.is_declaration and item.name[:5] != "llvm."]
