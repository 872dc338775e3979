"""Tables 7 and 8 of the Neuro-LS thesis. The published values are from Touhami (2024)."""

from collections.abc import Iterator
from typing import Any

import lsopt
from lsopt_plugins.suites.common import SeededSuite, nk_problem

PUBLISHED_GENERATIONS = 19_000
# (hidden sizes, epochs, activation): scores of raw R, raw NR, tabu R and tabu NR.
_TABLE_7 = {
    ("10x5", 1, "tanh"): (0.736, 0.741, 0.748, 0.749),
    ("10x5", 5, "tanh"): (0.738, 0.737, 0.746, 0.742),
    ("10x5", 5, "sigmoid"): (0.735, 0.738, 0.738, 0.743),
    ("10x5", 5, "relu"): (0.739, 0.708, 0.753, 0.750),
    ("10x5", 5, "leaky-relu"): (0.738, 0.740, 0.742, 0.749),
    ("10x5", 10, "tanh"): (0.740, 0.740, 0.742, 0.747),
    ("10x5", 10, "sigmoid"): (0.741, 0.741, 0.749, 0.747),
    ("10x5", 10, "relu"): (0.738, 0.740, 0.751, 0.749),
    ("10x5", 10, "leaky-relu"): (0.738, 0.740, 0.751, 0.751),
    ("10x10", 10, "tanh"): (0.737, 0.741, 0.739, 0.741),
    ("20x10", 10, "tanh"): (0.740, 0.741, 0.738, 0.741),
}
_TABLE_8 = {("10x5", 10, "tanh"): (0.737, 0.739)}
_VARIANTS = (("raw", "R"), ("raw", "NR"), ("tabu", "R"), ("tabu", "NR"))


class PpoAblation(SeededSuite):
    """Tables 7 and 8 of the Neuro-LS thesis: PPO-KL's epochs, activations, sizes and until_best."""

    name = "ppo-ablation"
    generations: int = lsopt.option(
        PUBLISHED_GENERATIONS, "Any other than the default is remarked on in leaderboards.", minimum=1
    )

    def grid(self) -> dict[str, Any]:
        methods = [*_methods(_TABLE_7, until_best=False), *_methods(_TABLE_8, until_best=True)]
        grid = {"problems": [nk_problem(32)], "methods": methods, "seeds": self.seeds, "head": "softmax"}
        if self.generations != PUBLISHED_GENERATIONS:
            word = "Reduced" if self.generations < PUBLISHED_GENERATIONS else "Enlarged"
            grid["remark"] = (
                f"{word} budget: {self.generations:,} generations. "
                f"The published value is for {PUBLISHED_GENERATIONS:,}."
            )
        return grid | {"generations": self.generations}


def _methods(table: dict[tuple[str, int, str], Any], until_best: bool) -> Iterator[dict[str, Any]]:
    for (hidden, epochs, activation), scores in table.items():
        for (encoder, variant), published in zip(_VARIANTS, scores, strict=False):
            family = "NNPPOKLTabu" if encoder == "tabu" else "NNPPOKL"
            ending = " until-best" if until_best else ""
            yield {
                "name": f"{family} {variant} {hidden} {activation} epochs={epochs}{ending}",
                "encoder": encoder,
                "network": f"deepsets:hidden={hidden},activation={activation},remix={variant == 'R'}",
                "optimizer": f"ppo-kl:preset=paper,epochs={epochs},until_best={until_best}",
                "published": published,
            }
