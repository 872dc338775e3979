"""Low-autocorrelation binary sequences."""

import numpy as np

import lsopt


class Labs(lsopt.BitProblem):
    """Low-autocorrelation binary sequences: minimise Σ C_k², where C_k = Σ s_i s_(i+k) and s_i = ±1."""

    name = "labs"
    api_version = 1
    slowdown = 4.0  # every gain changes at every flip
    n: int = lsopt.option(32, "The length of the sequence.", minimum=2, maximum=10_000)

    def generate(self, rng: np.random.Generator) -> lsopt.Instance:
        return lsopt.Instance(self.n, {}, gain_scale=1 / (2 * self.n), sense="min")

    def objective(self, instance: lsopt.Instance, bits: np.ndarray) -> np.ndarray:
        spins = 2 * bits.astype(np.int64) - 1
        return np.sum([(spins[:, :-k] * spins[:, k:]).sum(axis=1) ** 2 for k in range(1, instance.size)], 0)

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        """`spins` has n zeros on either side, so that sums need no test for the ends."""
        return {"spins": (np.int32, 3 * instance.size), "correlations": (np.int32, instance.size)}

    def reset(self, p: lsopt.Fields) -> int:
        for i in range(p.n):
            p.spins[p.n + i] = 2 * p.bits[i] - 1
        energy = 0
        for k in range(1, p.n):
            correlation = 0
            for i in range(p.n, 2 * p.n - k):
                correlation += p.spins[i] * p.spins[i + k]
            p.correlations[k] = correlation
            energy += correlation * correlation
        _fill_gains(p)
        return -energy  # kernels always maximise

    def flip(self, p: lsopt.Fields, i: int) -> None:
        for k in range(1, p.n):
            p.correlations[k] += _change(p, i, k)
        p.spins[p.n + i] *= -1
        _fill_gains(p)


def _change(p: lsopt.Fields, i: int, k: int) -> int:
    """What flipping spin i adds to C_k."""
    return -2 * p.spins[p.n + i] * (p.spins[p.n + i - k] + p.spins[p.n + i + k])


def _fill_gains(p: lsopt.Fields) -> None:
    for i in range(p.n):
        gain = 0
        for k in range(1, p.n):
            change = _change(p, i, k)
            gain -= change * (2 * p.correlations[k] + change)
        p.gains[i] = gain
