"""Tables 1 to 6 of the Neuro-LS thesis. The published values are from Touhami (2024)."""

from collections.abc import Iterator
from typing import Any

from lsopt_plugins.suites.common import SeededSuite, nk_problem, nk_spec

_SIZES = (32, 64)
# Name: the search, and its score at each size.
_SEARCHES = {
    "BHC+": ("best-improvement", (0.704, 0.709)),
    "FHC+": ("first-improvement", (0.712, 0.719)),
    "(1,λ)-ES": ("one-comma-lambda", (0.703, 0.706)),
    "Tabu": ("tabu", (0.755, 0.759)),
}
# Name: encoder, head, trainer, and the scores at each size with remix (R) and without (NR).
_NETWORKS = {
    "NN": ("raw", "argmax", "cma-es", (0.733, 0.737), (0.731, 0.736)),
    "NNRanked": ("ranked", "argmax", "cma-es", (0.734, 0.738), (0.731, 0.738)),
    "NNSoftmax": ("raw", "softmax", "cma-es", (0.741, 0.748), (0.741, 0.747)),
    "NNTabu": ("tabu", "argmax", "cma-es", (0.756, 0.761), (0.758, 0.761)),
    "NNTabuSoftmax": ("tabu", "softmax", "cma-es", (0.756, 0.760), (0.755, 0.760)),
    "NNReinforce": ("raw", "softmax", "reinforce", (0.740, 0.745), (0.740, 0.744)),
    "NNReinforceTabu": ("tabu", "softmax", "reinforce", (0.753, 0.755), (0.752, 0.755)),
    "NNPPOKL": ("raw", "softmax", "ppo-kl", (0.740, 0.742), (0.740, 0.746)),
    "NNPPOKLTabu": ("tabu", "softmax", "ppo-kl", (0.742, 0.743), (0.747, 0.754)),
}


class NeuroLs(SeededSuite):
    """Tables 1 to 6 of the Neuro-LS thesis at the published budgets: hours on a small machine."""

    name = "neuro-ls"

    def grid(self) -> dict[str, Any]:
        problems = [nk_problem(n) for n in _SIZES]
        methods = [*_searches(), *_networks()]
        return {"problems": problems, "methods": methods, "seeds": self.seeds, "record": 20}


def _by_problem(scores: tuple[float, ...]) -> dict[str, float]:
    return dict(zip(map(nk_spec, _SIZES), scores, strict=True))


def _searches() -> Iterator[dict[str, Any]]:
    for name, (search, scores) in _SEARCHES.items():
        # The thesis seeds each draw with a hash of the bits, so its values belong to those rows.
        yield {"name": f"{name} hashed", "optimizer": f"{search}:rng=state", "published": _by_problem(scores)}
        yield {"name": f"{name} fresh", "optimizer": f"{search}:rng=fresh"}


def _networks() -> Iterator[dict[str, Any]]:
    for name, (encoder, head, trainer, *scores) in _NETWORKS.items():
        for variant, remix, published in zip(("R", "NR"), ("true", "false"), scores, strict=True):
            yield {
                "name": f"{name} {variant}",
                "encoder": encoder,
                "network": f"deepsets:remix={remix}",
                "head": head,
                "optimizer": f"{trainer}:preset=paper",
                "published": _by_problem(published),
            }
