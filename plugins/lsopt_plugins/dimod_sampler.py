"""lsopt as a dimod Sampler. It needs the extra `dimod`, and nothing imports it unasked."""

from typing import Any

import dimod
import numpy as np

import lsopt
from lsopt_plugins.models import Quadratic, Weights

_PASSED_ON = ("method", "steps", "threads", "device")
_SWEEPS = 1000


class LsoptSampler(dimod.Sampler):
    """Minimises binary quadratic models. Each read is the best solution of one `lsopt.solve`."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in ("num_reads", "num_sweeps", "time_limit", "target", "seed", *_PASSED_ON)}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int = 1,
        num_sweeps: int | None = None,
        time_limit: float | None = None,
        target: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Sample `num_reads` times. They share `time_limit`, in seconds; `target` is an energy.

        With no limit in time or steps, a read has `num_sweeps` steps per variable, 1000 unless given.
        """
        options = self.remove_unknown_kwargs(**options)
        if not isinstance(num_reads, int | np.integer) or num_reads < 1:
            raise lsopt.InputError(f"num_reads must be a positive integer, not {num_reads!r}.")
        if num_sweeps is not None and "steps" in options:
            raise lsopt.InputError("Pass num_sweeps or steps, not both.")
        if num_sweeps is not None or (time_limit is None and "steps" not in options):
            options["steps"] = f"{_SWEEPS if num_sweeps is None else num_sweeps}N"
        labels = list(bqm.variables)
        samples = np.zeros((num_reads, len(labels)), np.int8)
        if labels:
            reading = _reading(bqm, labels)
            options["time_limit"] = None if time_limit is None else time_limit / num_reads
            for read, key in enumerate(np.random.default_rng(seed).integers(1 << 62, size=num_reads)):
                samples[read] = lsopt.solve(reading, target=target, seed=key, **options).bits
        values = 2 * samples - 1 if bqm.vartype is dimod.SPIN else samples
        return dimod.SampleSet.from_samples_bqm((values, labels), bqm)


def _reading(bqm: dimod.BinaryQuadraticModel, labels: list[Any]) -> lsopt.Reading:
    linear, (rows, columns, quadratic), offset = bqm.to_numpy_vectors(labels)[:3]
    diagonal = np.arange(len(labels))
    entries = np.stack([np.append(diagonal, rows), np.append(diagonal, columns)], axis=1).astype(np.int32)
    weights = Weights.from_array(np.append(linear, quadratic).astype(np.float64))
    constant = Weights.from_array([float(offset)]).total(np.ones(1, np.int8))
    model = Quadratic(len(labels), entries, weights, constant, spin=bqm.vartype is dimod.SPIN)
    return lsopt.Reading("qubo", model, "min", "binary quadratic model")
