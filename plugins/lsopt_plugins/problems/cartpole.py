"""The pole on a cart of Barto, Sutton and Anderson (1983), with the constants of Gymnasium's CartPole-v1."""

import math

import numpy as np

import lsopt

_GRAVITY, _FORCE, _TICK, _TRACK = 9.8, 10.0, 0.02, 2.4
_POLE_MASS, _TOTAL_MASS, _HALF_LENGTH = 0.1, 1.1, 0.5


class CartPole(lsopt.ControlProblem):
    """Balance a pole by pushing a cart left or right. Each step earns 1; an instance is a starting state."""

    name = "cartpole"
    limit: int = lsopt.option(150, "The steps after which an episode is cut short.", minimum=1, maximum=10**9)
    angle: float = lsopt.option(
        12.0, "The tilt, in degrees, at which the pole has fallen.", above=0, maximum=90
    )

    @property
    def identity(self) -> str:
        return f"{self.name} {self.angle}"

    def generate(self, rng: np.random.Generator) -> lsopt.Instance:
        return lsopt.Instance(4, {"start": rng.uniform(-0.05, 0.05, 4)})

    def moves(self, instance: lsopt.Instance) -> int:
        return 2

    def steps(self, instance: lsopt.Instance) -> int:
        return self.limit

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        return {"physical": (np.float64, 4)}

    def reset(self, p: lsopt.Fields) -> None:
        _place(p, p.start[0], p.start[1], p.start[2], p.start[3])

    def step(self, p: lsopt.Fields, move: int) -> float:
        position, speed, tilt, spin = p.physical[0], p.physical[1], p.physical[2], p.physical[3]
        sine, cosine = math.sin(tilt), math.cos(tilt)
        lever = _POLE_MASS * _HALF_LENGTH / _TOTAL_MASS
        push = (2 * move - 1) * (_FORCE / _TOTAL_MASS) + lever * spin * spin * sine
        inertia = _HALF_LENGTH * (4 / 3 - _POLE_MASS / _TOTAL_MASS * cosine * cosine)
        spin_rate = (_GRAVITY * sine - cosine * push) / inertia
        speed_rate = push - lever * spin_rate * cosine
        position, tilt = position + _TICK * speed, tilt + _TICK * spin
        _place(p, position, speed + _TICK * speed_rate, tilt, spin + _TICK * spin_rate)
        if abs(position) > _TRACK or abs(tilt) > self.angle * math.pi / 180:
            p.done[0] = 1
        return 1.0


def _place(p: lsopt.Fields, position: float, speed: float, tilt: float, spin: float) -> None:
    p.physical[0], p.physical[1], p.physical[2], p.physical[3] = position, speed, tilt, spin
    for i in range(4):
        p.observation[i] = p.physical[i]
