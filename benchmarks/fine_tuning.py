"""Fine-tuning the shipped policy `general` on families that it never met, beside training from nothing.

Both get the same parts, trainer, batch and generations, so the same moves and nearly the same seconds.

python benchmarks/fine_tuning.py [--quick]
"""

import argparse

import lsopt
from measuring import header, row

FAMILIES = ("nk:n=32,k=12", "pubo:n=48,order=4", "maxcut:n=64,weights=signed,graph=torus")
GENERATIONS = (20, 100, 400)
SEEDS, BATCH = 3, 64


def compare(problem: str, generations: int, runs: int, test_instances: int) -> None:
    common = {"generations": generations, "batch": BATCH, "runs": runs, "test_instances": test_instances}
    tuned = lsopt.run(problem, init="general", baseline=False, **common)
    parts = {part: tuned.settings[part] for part in ("encoder", "network", "head", "optimizer")}
    fresh = lsopt.run(problem, baseline=False, **parts, **common)
    untouched = lsopt.evaluate("general", problem, test_instances=test_instances)
    lead = lsopt.Estimate.of(tuned.scores.mean(axis=0) - fresh.scores.mean(axis=0))
    row(
        f"`{problem}`",
        generations,
        f"{untouched.test.mean:.5g}",
        *(f"{result.test.mean:.5g} in {result.train.seconds / runs:.2g} s" for result in (tuned, fresh)),
        f"{lead.mean:+.3g} ± {lead.stderr:.2g}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="One family, one seed and 20 generations.")
    quick = parser.parse_args().quick
    header("Family", "Generations", "`general`", "Fine-tuned", "From nothing", "Lead of fine-tuning")
    for problem in FAMILIES[:1] if quick else FAMILIES:
        for generations in GENERATIONS[:1] if quick else GENERATIONS:
            compare(problem, generations, 1 if quick else SEEDS, 100 if quick else 300)


if __name__ == "__main__":
    main()
