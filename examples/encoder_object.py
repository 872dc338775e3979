"""Train with an encoder that exists only in this script, and test the result file on larger instances."""

import tempfile
from pathlib import Path
from typing import Any

import lsopt


@lsopt.register  # only needed to name it in specs and to load its result files
class Improving(lsopt.Encoder):
    """Whether a move improves the current solution."""

    name = "improving"
    features = ("improves",)

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        return (p.gains[i] > 0,)


with tempfile.TemporaryDirectory() as folder:
    out = Path(folder) / "policy.h5"
    result = lsopt.run("nk:n=32,k=4", encoder="tabu+improving", generations=30, test_instances=100, out=out)
    print("N=32:", result.test, "lead over tuned tabu search:", result.lead)
    print("N=64:", lsopt.evaluate(out, "nk:n=64,k=4", test_instances=100).test)
