"""How often p falls below 0.05 on simulated boards where no method is better.

python benchmarks/false_alarms.py [BOARDS]

Scores have noise from the instance, from the episode, and from the training seed. It takes no timings.
"""

import sys

import numpy as np

from lsopt.reports import statistics
from measuring import header, row

INSTANCES, STARTS = 30, 2
SEEDS = ((2, 1), (3, 1), (3, 3), (5, 1), (10, 10))
SEED_NOISES = (0, 0.2, 0.5, 1, 2, 5)


def scores(rng: np.random.Generator, seeds: int, seed_noise: float) -> np.ndarray:
    """A side with one seed stands for a search, which is not trained."""
    of_seeds = rng.normal(0, seed_noise * (seeds > 1), (seeds, 1, 1))
    return of_seeds + rng.normal(0, 1, (INSTANCES, 1)) + rng.normal(0, 1.5, (seeds, INSTANCES, STARTS))


def main(boards: int) -> None:
    rng = np.random.default_rng(0)
    header("Seeds", *(f"Seed SD {noise:g}" for noise in SEED_NOISES))
    for sides in SEEDS:
        shares = []
        for noise in SEED_NOISES:
            pairs = ([scores(rng, seeds, noise) for seeds in sides] for _ in range(boards))
            shares.append(np.mean([statistics.paired_p(*pair) < 0.05 for pair in pairs]))
        row(f"{sides[0]} against {sides[1]}", *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
