"""Give simple and heuristic ES the same grid on CartPole, on seeds that the suite does not use."""

import itertools

import numpy as np

import lsopt
from measuring import header, row

FIRST_SEED, SEEDS, ITERATIONS = 1000, 6, 100
SIGMAS, RATES = (0.05, 0.1, 0.2, 0.4), (0.005, 0.02, 0.08)


def main() -> None:
    header("Trainer", "σ", "Rate", "Mean validation score over the run")
    for trainer, sigma, rate in itertools.product(("simple-es", "heuristic-es"), SIGMAS, RATES):
        result = lsopt.run(
            "cartpole",
            optimizer=f"{trainer}:sigma={sigma},rate={rate}",
            generations=ITERATIONS,
            runs=SEEDS,
            seed=FIRST_SEED,
            validation_instances=20,
            test_instances=1,
        )
        # The area under the curve rewards both learning soon and not forgetting.
        area = np.mean([run.validation["score"] for run in result.runs])
        row(trainer, sigma, rate, f"{area:.2f}")


if __name__ == "__main__":
    main()
