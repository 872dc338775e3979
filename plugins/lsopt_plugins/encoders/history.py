"""Short and long memory of each bit, on scales that hold for any N and any budget."""

from typing import Any

import numpy as np

import lsopt


class History(lsopt.Encoder):
    """Each move's age on three scales (a few steps, N/10 and N), and how often it was made lately."""

    name = "history"
    features = ("fresh", "recent", "remembered", "frequency")

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        return {"made_at": (np.int64, shape.size), "uses": (np.float32, shape.size)}

    def start(self, p: lsopt.Fields, s: Any) -> None:
        for i in range(p.n):
            s.made_at[i] = -1000 * p.n

    def moved(self, p: lsopt.Fields, s: Any, move: int) -> None:
        s.uses[move] = np.float32(1) + _faded_uses(p, s, move)
        s.made_at[move] = p.step[0] + 1

    def encode(self, p: lsopt.Fields, s: Any, i: int) -> tuple:
        age, n, uses = np.float32(p.step[0] - s.made_at[i]), np.float32(p.n), _faded_uses(p, s, i)
        fresh, recent = _fading(age, np.float32(3)), _fading(age, n * np.float32(0.1))
        return fresh, recent, _fading(age, n), uses / (uses + np.float32(2))


def _fading(age: Any, half_life: Any) -> Any:
    return half_life / (half_life + age)


def _faded_uses(p: lsopt.Fields, s: Any, i: int) -> Any:
    return s.uses[i] * _fading(np.float32(p.step[0] - s.made_at[i]), np.float32(p.n))
