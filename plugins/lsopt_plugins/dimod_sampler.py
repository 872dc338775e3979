"""lsopt as a dimod Sampler. It needs the extra `dimod`, and nothing imports it unasked."""

import time
from collections.abc import Callable
from typing import Any, Literal

import dimod
import numpy as np

import lsopt

_OWN = ("num_reads", "num_sweeps", "num_solutions", "seed", "interrupt_function")
_STARTS = ("initial_states", "initial_states_generator")
_PASSED_ON = ("time_limit", "target", "method", "steps", "work", "threads", "device")


class LsoptSampler(dimod.Sampler, dimod.Initialized):
    """Minimises binary quadratic models, in the place of one of Ocean's samplers.

    Example:
        >>> samples = LsoptSampler().sample_ising({"a": 1}, {("a", "b"): 2}, num_reads=2)
        >>> float(samples.first.energy)
        -3.0
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in (*_OWN, *_STARTS, *_PASSED_ON)}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_solutions: int | None = None,
        initial_states: Any = None,
        initial_states_generator: Literal["none", "tile", "random"] = "random",
        interrupt_function: Callable[[], bool] | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Search `num_reads` times, and return the best solution of each search.

        Args:
            bqm: The model.
            num_reads: By default one, or one for each initial state.
            num_sweeps: A read's limit: about the work of so many sweeps of an annealer. With no limit, 1000.
            num_solutions: In place of reads, make one search and return this many of its best distinct
                solutions. It takes the limits of `lsopt.solve`, and one initial state.
            initial_states: Where the reads start. None ends with a higher energy than it began with.
            initial_states_generator: If they are too few: "random" or "tile" adds more, "none" refuses.
            interrupt_function: Once it returns True, the reads so far are returned.
            seed: With the same limits in sweeps, steps or work, and the same threads, it repeats exactly.
            **options: `time_limit` (seconds, which the reads share), `target` (an energy), `method`,
                `steps`, `work`, `threads` and `device`, as in `lsopt.sample`.

        Returns:
            The samples. Their `info` has `method`, and `timing` in nanoseconds as dwave-samplers gives it.
        """
        began, options = time.perf_counter(), self.remove_unknown_kwargs(**options)
        if num_reads is not None and (not isinstance(num_reads, int | np.integer) or num_reads < 1):
            raise lsopt.InputError(f"num_reads must be a positive integer, not {num_reads!r}.")
        random, labels, starts = np.random.default_rng(seed), list(bqm.variables), None
        if initial_states is not None:
            states = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, int(random.integers(1 << 31))
            ).initial_states
            starts = states.record.sample[:, [states.variables.index(label) for label in labels]] > 0
        reads = len(starts) if starts is not None else num_reads or 1
        options["seed"] = int(random.integers(1 << 62))
        if not labels:
            bits, method, seconds = np.zeros((reads, 0), np.int8), "no search", 0.0
        elif num_solutions is None:
            options |= {"interrupt": interrupt_function} if interrupt_function else {}
            found = lsopt.sample(bqm, reads, sweeps=num_sweeps, starts=starts, **options)
            bits, method, seconds = found.bits, found.method, found.seconds
        elif reads > 1 or num_sweeps or interrupt_function:
            raise lsopt.InputError(
                "num_solutions goes with one read, and no num_sweeps or interrupt_function."
            )
        else:
            start = None if starts is None else starts[0]
            best = lsopt.solve(bqm, solutions=num_solutions, start=start, **options)
            bits = np.array([solution.bits for solution in (best, *best.others)])
            method, seconds = best.method, best.seconds
        searched = time.perf_counter()
        values = 2 * bits - 1 if bqm.vartype is dimod.SPIN else bits
        samples = dimod.SampleSet.from_samples_bqm((values, labels), bqm)
        phases = {"preprocessing": searched - began - seconds, "sampling": seconds}
        phases["postprocessing"] = time.perf_counter() - searched
        timing = {f"{phase}_ns": max(0, round(spent * 1e9)) for phase, spent in phases.items()}
        samples.info.update(method=method, timing=timing)
        return samples
