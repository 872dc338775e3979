"""The shipped local rules against tuned searches at equal seconds on one thread.

All methods meet the same generated test instances and starts. Each search is tuned on the family's training
instances, for each time limit. On graphs the rule runs with no reheating. Prints Markdown tables.
"""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

import numpy as np

import lsopt
from measuring import header, row

GRAPHS = (
    "maxcut:n=2000,degree=3",
    "maxcut:n=2000,degree=20",
    "maxcut:n=2000,degree=20,weights=signed",
    "maxcut:n=1000,degree=150",
    "maxcut:n=2000,degree=4,graph=torus,weights=signed",
    "maxcut:n=2000,degree=12,graph=planar",
    "maxcut:n=2000,degree=12,graph=planar,weights=signed",
    "maxcut:n=2000,degree=10,graph=heavy-tailed",
    "maxcut:n=2000,degree=10,graph=heavy-tailed,weights=signed",
)
GRAPH_SECONDS, MULTIPLES = 0.005, (1, 2, 4, 8)
NK_SECONDS = {64: 0.001, 256: 0.004}
TABU_SEARCHES = ("tabu", "tabu:tenure=3", "tabu:tenure=5")
"""Tuning by the clock is noisy, so tabu search gets the best test score of these."""
SPECIAL = "pubo:n=1000,order=5"
STUDENT_T = 1.984  # for 95%, on 100 instances


def scores(
    method: str | lsopt.Result, problem: str, seconds: float, instances: int, starts: int
) -> np.ndarray:
    """[instance, start]"""
    budget = {"time_limit": seconds, "test_instances": instances, "restarts": starts}
    return lsopt.evaluate(method, problem, threads=1, **budget).scores[0]


def on_graphs() -> None:
    titles = (f"Annealing, {multiple}×" for multiple in MULTIPLES)
    header("Family", "The rule", *titles, "Time that annealing needs")
    needs = []
    for problem in GRAPHS:
        rule = scores("graph-rule", problem, GRAPH_SECONDS, 10, 10).mean()
        annealed = [scores("annealing", problem, k * GRAPH_SECONDS, 10, 10).mean() for k in MULTIPLES]
        needs.append(2 ** np.interp(rule, np.maximum.accumulate(annealed), np.log2(MULTIPLES)))
        bound = "under " if rule < annealed[0] else "over " if rule > max(annealed) else ""
        row(f"`{problem}`", *(f"{cut:,.1f}" for cut in (rule, *annealed)), f"{bound}{needs[-1]:.1f}×")
    print(f"\nMedian: {statistics.median(needs):.1f}×.")


def on_nk() -> None:
    header("N", "K", "Head", "Rule's time", "Score", "Lead over tabu", "Lead over annealing")
    for (n, seconds), k in itertools.product(NK_SECONDS.items(), (8, 4, 2)):
        problem = f"nk:n={n},k={k}"
        tabu = max((scores(search, problem, seconds, 100, 10) for search in TABU_SEARCHES), key=np.mean)
        rivals = tabu, scores("annealing", problem, seconds, 100, 10)
        for head, share in itertools.product(("sweep", "reheat"), (1, 0.5)):
            policy = lsopt.load(lsopt.create(lsopt.ShippedPolicy, "nk-rule").path)
            policy.settings |= {"head": head}
            rule = scores(policy, problem, share * seconds, 100, 10)
            leads = (lsopt.Estimate.of(rule - rival) for rival in rivals)
            texts = (f"{lead.mean:+.4f} ± {STUDENT_T * lead.stderr:.4f}" for lead in leads)
            time = f"{1000 * share * seconds:g} of {1000 * seconds:g} ms"
            row(n, k, f"`{head}`", time, f"{rule.mean():.4f}", *texts)


def specialised() -> None:
    """Fine-tune on 60 files, and solve 30 others as `lsopt solve` does."""
    with tempfile.TemporaryDirectory() as folder:
        mine, others = Path(folder, "mine"), Path(folder, "others")
        lsopt.generate(SPECIAL, count=60, out=mine, split="train")
        budget = {"work": 5e6, "generations": 80, "batch": 4}
        rule = lsopt.run(train=mine, init="nk-rule", baseline=False, threads=1, **budget)
        readings = [lsopt.read_file(path)[1][0] for path in lsopt.generate(SPECIAL, count=30, out=others)]
    print(f"Training took {rule.train.seconds:.0f} s.")
    header("Time limit", "The default", "The specialised rule", "Lower by")
    for limit in (0.01, 0.2):
        options = {"time_limit": limit, "threads": 1, "seed": 0}
        default, special = (
            np.array([[lsopt.solve(reading, method=method, **options).objective] for reading in readings])
            for method in (None, rule)
        )
        lead = lsopt.Estimate.of(default - special)
        means = (f"{objectives.mean():,.0f}" for objectives in (default, special))
        row(f"{limit:g} s", *means, f"{lead.mean:,.0f} ± {lead.stderr:,.0f}")


if __name__ == "__main__":
    tables = {"graphs": on_graphs, "nk": on_nk, "specialised": specialised}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    tables[parser.parse_args().table]()
