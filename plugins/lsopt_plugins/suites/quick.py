"""A small suite for a first leaderboard."""

from typing import Any

from lsopt_plugins.suites.common import SeededSuite, nk_problem


class Quick(SeededSuite):
    """The four searches and three short training runs on NK with N=32: a few minutes."""

    name = "quick"

    def grid(self) -> dict[str, Any]:
        searches = ("best-improvement", "first-improvement", "one-comma-lambda", "tabu")
        trained = [
            {"encoder": "raw", "head": "argmax", "optimizer": "cma-es", "generations": 150},
            {"encoder": "tabu", "head": "argmax", "optimizer": "cma-es", "generations": 150},
            {"encoder": "tabu", "head": "softmax", "optimizer": "ppo-kl", "generations": 300},
        ]
        methods = [*({"optimizer": search} for search in searches), *trained]
        return {"problems": [nk_problem(32)], "methods": methods, "seeds": self.seeds, "record": 20}
