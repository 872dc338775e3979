"""Train a torch module on a problem that is only a NumPy function."""

import numpy as np
from torch import nn

import lsopt

rng = np.random.default_rng(0)
worth, weight = rng.integers(1, 100, (2, 20))


def knapsack(bits: np.ndarray) -> np.ndarray:
    return bits @ worth - 3 * np.maximum(bits @ weight - weight.sum() // 3, 0)


def scorer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 16), nn.GELU(), nn.Linear(16, outputs))


problem, network = lsopt.FunctionProblem(knapsack, n=20), lsopt.ModuleNetwork(scorer)
result = lsopt.run(problem, network=network, optimizer="ppo-kl", generations=30, batch=16, test_instances=20)
print("mean score:", result.test, "best:", result.scores.max())
