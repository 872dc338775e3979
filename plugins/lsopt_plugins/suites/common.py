"""What the built-in suites share: their options, and the NK instances that they pin."""

from typing import Any

import lsopt

# Digests of the 1,000 test instances of each size.
_NK_FINGERPRINTS = {32: "c0bb9a131d4a9c81", 64: "5126ff5e766c7c3d"}


class SeededSuite(lsopt.Suite):
    seeds: int = lsopt.option(1, "Training seeds of each method.", minimum=1, maximum=1000)


def nk_spec(n: int) -> str:
    return f"nk:n={n},k=8"


def nk_problem(n: int) -> dict[str, Any]:
    """The test bed of the Neuro-LS thesis at one size."""
    return {"problem": nk_spec(n), "test_instances": 1000, "fingerprint": _NK_FINGERPRINTS[n]}
