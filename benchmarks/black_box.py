"""What lsopt itself costs for each call of a fitness function that is nearly free.

python benchmarks/black_box.py [--quick]
"""

import sys

import lsopt
from measuring import header, row

SIZE, EVALUATIONS = 100, 1000
METHODS = (
    "one-plus-one-ea",
    "iterated-local-search:kick=4",
    "annealing:hot=0.1,cold=0.002",
    "tabu:tenure=3",
    "neuro-tabu",
)


def main(quick: bool) -> None:
    problem, batches = (
        lsopt.FunctionProblem(lambda bits: bits.sum(axis=1), n=SIZE),
        (1, 10 if quick else 1000),
    )
    header("Method", *(f"µs a call, {count:,} at once" for count in batches))
    for method in METHODS[: 1 if quick else None]:
        costs = []
        for count in batches:
            result = lsopt.evaluate(
                method, problem, evaluations=EVALUATIONS, test_instances=1, restarts=count, threads=1
            )
            test = result.runs[0].test
            costs.append(f"{1e6 * test.seconds / test.evaluations:.2f}")
        row(f"`{method}`", *costs)


if __name__ == "__main__":
    main("--quick" in sys.argv)
