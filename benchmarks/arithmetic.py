"""How far a step of the default policy on nk:n=64,k=8 is from what this core's vector units can do."""

from typing import Any

import numpy as np

import lsopt
from lsopt import lanes
from measuring import header, row

CHAINS, ROUNDS = 12, 2000
VECTORS = 64 // 16
PRODUCTS = VECTORS * (2 * 10 + 10 * 5 + 5)
# Each hidden unit adds its shift, and its tanh takes eight operations and a reciprocal that costs three.
# The first layer also sums its units for the mean.
ACTIVATIONS = VECTORS * (15 * (1 + 8 + 3) + 10)


class MultiplyAdd(lsopt.LocalSearch):
    """Spends each step on independent multiply-adds of whole vectors."""

    name = "multiply-add"

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"sums": (np.float32, CHAINS * lanes.PADDING)}

    def choose(self, p: Any, s: Any) -> int:
        for _ in range(ROUNDS):
            for at in range(0, CHAINS * lanes.PADDING, lanes.PADDING):
                lanes.store(s.sums, at, lanes.load(s.sums, at) * np.float32(0.9) + np.float32(1))
        return lsopt.STAY


def nanoseconds(method: Any, restarts: int) -> float:
    """Of a step, at best."""
    runs = (
        lsopt.evaluate(method, "nk:n=64,k=8", test_instances=10, restarts=restarts, threads=1)
        for _ in range(9)
    )
    return min(result.runs[0].test.seconds / result.scores.size / 128 for result in runs) * 1e9


if __name__ == "__main__":
    operation = nanoseconds(MultiplyAdd, 2) / (CHAINS * ROUNDS)
    brief = {"generations": 5, "train_instances": 10, "test_instances": 1, "baseline": False}
    step = nanoseconds(lsopt.run("nk:n=64,k=8", **brief), 100)
    header("Part of a step", "Vector operations", "Nanoseconds")
    row("One multiply-add of 16 lanes, at peak", 1, f"{operation:.3f}")
    row("The layers' products, at that rate", PRODUCTS, f"{PRODUCTS * operation:.0f}")
    row("Shifts, tanh and sums, at that rate", ACTIVATIONS, f"{ACTIVATIONS * operation:.0f}")
    row("A step of tabu search: the flip and an argmax", "", f"{nanoseconds('tabu:tenure=3', 100):.0f}")
    row("A whole step of the policy", "", f"{step:.0f}")
