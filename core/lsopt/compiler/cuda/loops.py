"""Lets plain loops, such as an encoder's over the bits, take sixteen turns at once.

LLVM's vectoriser proves that the turns are independent, or leaves the loop alone. It refuses most loops for
a GPU, so it is told of a processor with vectors, masks and gathers. Such code suits a warp well.
"""

import functools
import re
from typing import Any

import llvmlite.binding as llvm

from lsopt.compiler import passes
from lsopt.compiler.cuda.listing import Listing
from lsopt.compiler.cuda.warp import THREADS

_FIRST_NUMBER = 1_000_000  # of the metadata added here: above any that the module has
_SPREAD = {"vectorize.width": f"i32 {THREADS}", "vectorize.predicate.enable": "i1 true"}
_ALONE = {"vectorize.width": "i32 1"}
_COMPACT = {"interleave.count": "i32 1", "unroll.runtime.disable": "i1 true"}


@functools.cache
def vector_machine() -> Any:
    """An Atom with AVX-512. For other x86 models LLVM joins strided accesses into vectors of over 16."""
    llvm.initialize_all_targets()
    # A width on a loop would otherwise allow sums of floats in another order than the CPU's.
    llvm.set_option("lsopt", "-hints-allow-reordering=false")
    features = "+64bit,+avx512f,+avx512bw,+avx512dq,+avx512vl,+fast-gather"
    return llvm.Target.from_triple("x86_64-unknown-linux-gnu").create_target_machine("bonnell", features)


def untouched(listing: Listing) -> Any:
    """The optimised module, with no loop spread."""
    return _optimised(listing, dict.fromkeys(dict(listing.jumps_back()), _ALONE), True)


def vectorised(listing: Listing) -> Any:
    """The optimised module. A trial finds the loops that qualify: LLVM prints a remark on any other."""
    ends = list(dict(listing.jumps_back()))
    trial = _optimised(listing, {end: {f"lsopt.{k}": "i1 true"} for k, end in enumerate(ends)}, False)
    qualified = _vectorised_marks(str(trial))
    return _optimised(
        listing, {end: _SPREAD if k in qualified else _ALONE for k, end in enumerate(ends)}, True
    )


def _optimised(listing: Listing, hints: dict[str, dict[str, str]], unroll: bool) -> Any:
    """Optimise with some hints on each loop, which is given by the block that jumps back."""
    lines = {label: list(map(str, block)) for label, block in listing.blocks.items()}
    metadata = ""
    for number, (end, given) in enumerate(hints.items(), _FIRST_NUMBER):
        lines[end][-1] += f", !llvm.loop !{number}"
        nodes = ", ".join(f'!{{!"llvm.loop.{name}", {value}}}' for name, value in (given | _COMPACT).items())
        metadata += f"!{number} = distinct !{{!{number}, {nodes}}}\n"
    module = passes.parse(listing.text(lines) + metadata)
    passes.optimise(module, vector_machine(), 3, loop_vectorization=True, loop_unrolling=unroll)
    return module


def _vectorised_marks(module: str) -> set[int]:
    """The numbers in the marks "lsopt.NUMBER" of the loops that LLVM has vectorised."""
    nodes = dict(re.findall(r"^(!\d+) = (.*)", module, re.MULTILINE))
    loops = (" ".join(nodes[name] for name in re.findall(r"!\d+", node)) for node in nodes.values())
    return {int(k) for loop in loops if "isvectorized" in loop for k in re.findall(r"lsopt\.(\d+)", loop)}
