"""Learn the parameters of `clause-weighting` with CMA-ES, on generated formulas only.

It prints rows for the table LEARNED in lsopt_plugins/clauses/settings.py. Budgets are counted, so the same
code prints the same rows.
"""

import argparse

import lsopt

RANDOM = ["n=1000,ratio=6", "n=600,k=2,ratio=5", "n=1000,ratio=4.4", "n=300,k=4,ratio=16"]
PARTIAL = [
    "family=covering,n=1200,ratio=2,k=5",
    "family=covering,n=600,ratio=3,k=15",
    "family=clique,n=600,ratio=15",
    "family=clique,n=2000,ratio=3",
    "family=timetable,n=600,k=6,ratio=6",
    "family=timetable,n=1200,k=12,ratio=10",
]
KINDS = {
    "unweighted": RANDOM,
    "weighted": [f"{options},weighted=true" for options in RANDOM],
    "unweighted partial": PARTIAL,
    "weighted partial": [f"{options},weighted=true" for options in PARTIAL],
}
# Episodes are too short to restart, and without hard clauses two more parameters have no effect.
FIXED, FIXED_WITHOUT_HARD = "settings=hand-set,patience=1000", ",hard_rise=1,growth=0.0007"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help="rows of the table")
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--work", type=float, default=3e7, help="of an episode")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    for kind in options.kinds:
        families = len(KINDS[kind])
        result = lsopt.run(
            [f"maxsat:{each}" for each in KINDS[kind]],
            search=f"clause-weighting:{FIXED}{'' if 'partial' in kind else FIXED_WITHOUT_HARD}",
            optimizer="cma-es:sigma=0.4,population=10",
            generations=options.generations,
            batch=families,
            work=options.work,
            train_instances=8 * families,
            validation_instances=3 * families,
            test_instances=families,
            restarts=1,
            baseline=False,
            threads=options.threads,
        )
        print(f'    "{kind}": ({", ".join(f"{value:.3g}" for value in result.runs[0].weights)}),', flush=True)


if __name__ == "__main__":
    main()
