"""The cost of a step that looks ahead, with the N × N table and along the links, on one thread."""

import argparse

import numpy as np

import lsopt
from lsopt.catalog.specs import problems_of
from lsopt.data.instances import Instances, generated
from lsopt.engine import pairs
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import open_device
from measuring import header, row

FAMILIES = ("maxcut:degree=4", "maxcut:degree=20", "nk:k=2", "nk:k=8", "maxsat:k=3")
SIZES = (256, 1000, 5000, 50_000)
SAMPLE_SECONDS = 0.2


def microseconds_per_step(search: lsopt.LocalSearch, instances: Instances, by_link: bool) -> float:
    """From the difference between two lengths of episode, so that the start does not count."""
    evaluator = Evaluator(search, instances, open_device("cpu", 1))
    evaluator.agent = search.by_link() if by_link else search
    params, episodes = search.untuned(instances[0])[None], Episodes.of(np.arange(1), 1, 0)

    def seconds(steps: int) -> float:
        return min(evaluator.run(params, episodes, Budget(steps)).seconds for _ in range(2))

    start, steps = seconds(1), 4
    while (taken := seconds(1 + steps) - start) < SAMPLE_SECONDS:
        steps *= 4
    return taken / steps * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    arguments = parser.parse_args()
    search = lsopt.create(lsopt.LocalSearch, "lookahead-tabu")
    header("Problem", "N", "Table, µs", "By link, µs", "lsopt takes")
    for family in arguments.families:
        for size in arguments.sizes:
            instances = generated(problems_of(f"{family},n={size}"), "test", 1)
            fits = size <= pairs.MAX_TABLE_SIZE
            table = f"{microseconds_per_step(search, instances, False):,.0f}" if fits else ""
            by_link = f"{microseconds_per_step(search, instances, True):,.0f}"
            chosen = "links" if pairs.cheapest_form(search, instances).reads_link_pairs else "table"
            row(f"`{family}`", f"{size:,}", table, by_link, chosen)


if __name__ == "__main__":
    main()
