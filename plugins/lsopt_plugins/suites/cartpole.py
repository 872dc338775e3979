"""The CartPole table of Naumov and Blagov, whose published values these are."""

from typing import Any

import lsopt

_ITERATIONS = (100, 200, 300)
# Name: the trainer, and its published score by iterations.
_TRAINERS: dict[str, tuple[str, dict[int, float]]] = {
    "Simple ES": ("simple-es", {100: 51.00, 200: 66.25, 300: 62.41}),
    "Heuristic ES": ("heuristic-es", {100: 83.26, 200: 94.01, 300: 103.58}),
    "Hybrid ES": ("hybrid-es", {}),
    "Diagonal CMA-ES": ("cma-es:covariance=diagonal", {}),
}


class CartPoleSuite(lsopt.Suite):
    """The evolution strategies of Naumov and Blagov on CartPole, at 100, 200 and 300 iterations."""

    name = "cartpole"
    seeds: int = lsopt.option(20, "Training seeds of each method.", minimum=1, maximum=1000)

    def grid(self) -> dict[str, Any]:
        problem = {"problem": "cartpole", "test_instances": 1000, "fingerprint": "6aa76c1235d4fee5"}
        methods = [
            _method(name, trainer, iterations, published.get(iterations))
            for name, (trainer, published) in _TRAINERS.items()
            for iterations in _ITERATIONS
        ]
        methods.append(_method("CMA-ES", "cma-es", 100, 150.00))
        return {"problems": [problem], "methods": methods, "seeds": self.seeds}


def _method(name: str, trainer: str, iterations: int, published: float | None) -> dict[str, Any]:
    method = {"name": f"{name} {iterations}", "optimizer": trainer, "generations": iterations}
    return method | ({"published": published} if published else {})
