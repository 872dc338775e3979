"""Does `clause-weighting` alone find the optimum when weights range from 1 to 10^12, with either sign?

Each formula is made of small independent blocks, so its optimum is the sum of theirs, found by brute force.
The search stops when it gets there, and has the default time unless --steps or --work is given.
"""

import argparse
from collections import Counter

import numpy as np

import lsopt
from lsopt_plugins.models import Clauses, Weights
from measuring import header, row

STYLES = ("any size", "a size per block", "three tiers", "one heavy clause")
HEAVIEST = 10**12


def weights_of(style: str, count: int, rng: np.random.Generator) -> np.ndarray:
    small = rng.integers(1, 101, count)
    if style == "any size":
        sizes = (HEAVIEST ** rng.random(count)).astype(np.int64)
    elif style == "a size per block":
        sizes = small * 10 ** rng.integers(0, 11)
    elif style == "three tiers":
        sizes = rng.choice([1, 10**6, HEAVIEST], count)
    else:
        sizes = np.append(HEAVIEST, small[1:])
    return sizes * np.where(rng.random(count) < rng.choice([0, 0.25, 0.5]), -1, 1)


def formula(seed: int) -> tuple[str, lsopt.Reading, int]:
    """The style of its weights, a formula of 2 to 30 blocks of 4 to 12 variables, and its optimum."""
    rng, style = np.random.default_rng(seed), STYLES[seed % len(STYLES)]
    sense, hard_share = rng.choice(["min", "max"]), rng.choice([0, 0.2, 0.5])
    clauses, weights, hard, n, optimum = [], [], [], 0, 0
    for _ in range(rng.integers(2, 31)):
        size = int(rng.integers(4, 13))
        solutions = (np.arange(2**size)[:, None] >> np.arange(size)) & 1
        costs, feasible = np.zeros(2**size, np.int64), np.ones(2**size, bool)
        for weight in weights_of(style, rng.integers(2 * size, 6 * size), rng):
            variables = rng.choice(size, rng.integers(1, 5), replace=False)
            positive = rng.random(len(variables)) < 0.5
            falsified = (solutions[:, variables] != positive).all(axis=1)
            is_hard = len(variables) > 1 and rng.random() < hard_share and (feasible & ~falsified).any()
            feasible &= ~(falsified & is_hard)
            weights.append(0 if is_hard else weight)
            costs += falsified * weights[-1]
            clauses.append((variables + n, positive))
            hard.append(is_hard)
        n += size
        optimum += int(costs[feasible].min() if sense == "min" else costs[feasible].max())
    variables, positive = (np.concatenate(parts) for parts in zip(*clauses, strict=True))
    starts = np.cumsum([0, *(len(each) for each, _ in clauses)])
    model = Clauses(n, starts, variables, positive, Weights(np.array(weights)), np.array(hard))
    return style, lsopt.Reading("maxsat", model, str(sense), ""), optimum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first formula")
    parser.add_argument("--formulas", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps")
    parser.add_argument("--work", type=float)
    options = parser.parse_args()
    limits = {"steps": options.steps, "work": options.work, "threads": 1}
    runs, solved, most_steps = Counter(), Counter(), Counter()
    for number in range(options.first, options.first + options.formulas):
        style, reading, optimum = formula(number)
        for seed in range(options.seeds):
            found = lsopt.solve(reading, "clause-weighting", target=optimum, seed=seed, **limits)
            reached = found.feasible and found.exact == optimum
            runs[style] += 1
            solved[style] += reached
            most_steps[style] = max(most_steps[style], found.steps // reading.model.n)
            if not reached:
                print(f"Formula {number}, seed {seed}: {found.exact} in place of {optimum}", flush=True)
    header("Weights", "Runs", "At the optimum", "Most steps per variable")
    for style in runs:
        row(style, runs[style], solved[style], f"{most_steps[style]:,}")


if __name__ == "__main__":
    main()
