"""A small recurrent network for each bit, shaped like a particle between a wall and a trapdoor.

Annealing, and the discrete simulated bifurcation of Goto et al. (2021), are close to special cases.
"""

import math
from typing import Any

import numpy as np

import lsopt
from lsopt import lanes

# The places of the coefficients. Two for each feature follow: its push on the speed, and on the height.
INERTIA, SPRING, FATIGUE, DRIFT, PERSISTENCE, BOUNCE, LIFT, TIRING, PER_FEATURE = range(9)
_KNOTS = 3  # parameters of a coefficient: its level, its slope over the phase, and its bend
_STEPS, _FEATURE_STEP = (0.15, 0.3, 0.1, 0.1, 0.15, 0.4, 0.3, 1.5), 0.15
_FIRST_PUSHES = ((-0.35, 0), (-0.75, 0), (0, -0.15))  # suited to the features of the encoder `field`
_ONE = np.float32(1)


class Oscillator(lsopt.RecurrentNetwork):
    """Each bit has a height, a speed and a fatigue. It asks for a flip when its height falls below zero.

    The features push the speed and the height. Fatigue grows while a bit keeps its value. Every coefficient
    is a parabola in the phase.
    """

    name = "oscillator"
    equivariant = False

    def setup(self) -> None:
        self.count = PER_FEATURE + 2 * self.inputs
        # All-zero parameters give a plain bifurcation. `steps` is what a parameter of 1 changes.
        self.levels, self.slopes = np.zeros((2, self.count), np.float32)
        self.levels[[INERTIA, SPRING, DRIFT, PERSISTENCE, LIFT, TIRING]] = 1, -0.6, -0.1, 0.95, 0.2, -3
        self.slopes[SPRING] = 0.6
        pushes = np.array(_FIRST_PUSHES).ravel()[: 2 * self.inputs]
        self.levels[PER_FEATURE : PER_FEATURE + len(pushes)] = pushes
        self.steps = np.array(_STEPS + (_FEATURE_STEP,) * 2 * self.inputs, np.float32)

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(_KNOTS * self.count)

    def state(self, shape: lsopt.Shape) -> lsopt.State:
        memory = dict.fromkeys(("height", "speed", "fatigue"), (np.float32, shape.size))
        return memory | {"now": (np.float32, self.count)}

    def work_per_bit(self) -> float:
        return 0.02 * self.inputs

    def begin_sweep(self, w: Any, s: Any, phase: float) -> None:
        t = np.float32(2 * phase - 1)
        for j in range(self.count):
            learned = w[j] + w[self.count + j] * t + w[2 * self.count + j] * (_ONE - t * t)
            s.now[j] = self.levels[j] + self.slopes[j] * t + self.steps[j] * learned
        s.now[TIRING] = min(_ONE, math.exp(s.now[TIRING]))

    def forward_block(self, w: Any, s: Any, x: Any, scores: Any, first: int, count: int, stride: int) -> None:
        now = s.now
        for k in range(0, count, lanes.width()):
            i = first + k
            height, fatigue = lanes.load(s.height, i), lanes.load(s.fatigue, i)
            speed = lanes.load(s.speed, i) * now[INERTIA] + now[DRIFT]
            speed += height * now[SPRING] + fatigue * now[FATIGUE]
            height *= now[PERSISTENCE]
            for f in range(self.inputs):
                feature = lanes.load(x, f * stride + k)
                speed += feature * now[PER_FEATURE + 2 * f]
                height += feature * now[PER_FEATURE + 2 * f + 1]
            height += speed
            lanes.store(scores, k, np.float32(0) - height)
            lanes.store(s.speed, i, lanes.where(height > _ONE, speed * now[BOUNCE], speed))
            lanes.store(s.height, i, lanes.minimum(height, _ONE))
            lanes.store(s.fatigue, i, fatigue + (_ONE - fatigue) * now[TIRING])

    def flipped(self, w: Any, s: Any, i: int) -> None:
        s.height[i] = min(_ONE, s.now[LIFT] - s.height[i])
        s.speed[i], s.fatigue[i] = -s.speed[i], -s.fatigue[i]
