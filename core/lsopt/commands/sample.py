"""`lsopt.sample`: many independent solutions of one instance."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lsopt.catalog.arguments import checked
from lsopt.data.sources import Source
from lsopt.engine.budget import UNLIMITED, Budget
from lsopt.engine.devices import Device
from lsopt.engine.selection import open_device
from lsopt.errors import InputError
from lsopt.interfaces.format import Format, Sense
from lsopt.learning.trained import Trained
from lsopt.solving.given import bits_of, target_of
from lsopt.solving.job import Job
from lsopt.solving.reads import Samples, take_reads
from lsopt.solving.solution import Exact

_SWEEPS = 1000
_SWEEP_WORK_PER_BIT, _SWEEP_WORK_PER_BYTE = 2.5, 0.002  # an annealer reads each gain, and flips a few bits
_MAX_BYTES = 4 << 30


def sample(
    instance: Any,
    reads: int = 1,
    method: Any = None,
    *,
    format: str | Format | None = None,
    index: int | None = None,
    sense: Sense | None = None,
    time_limit: float | None = None,
    sweeps: int | None = None,
    steps: int | str | None = None,
    work: float | None = None,
    target: Exact | str | None = None,
    starts: Sequence[Any] | np.ndarray | None = None,
    seed: int = 0,
    device: str | Device = "auto",
    threads: int | None = None,
    interrupt: Callable[[], object] = lambda: False,
) -> Samples:
    """Search one instance many times, independently, and keep the best solution of each read.

    Args:
        instance: What `solve` takes. So are `method`, `format`, `index`, `sense`, `seed`, `device` and
            `threads`.
        reads: The number of searches.
        time_limit: Seconds, which the reads share.
        sweeps: A limit per read: about the work of so many sweeps of an annealer. With no limit, 1000.
        steps: A limit per read, as in `solve`.
        work: Likewise.
        target: A long read stops at an objective this good.
        starts: A solution for each read to start from. None ends worse than its start.
        interrupt: Is called every few milliseconds. Once it returns True, the reads so far are returned.

    Returns:
        The bits of each read.

    Example:
        >>> sample({("a", "b"): -1}, reads=3).solution(0).assignment
        {'a': 1, 'b': 1}
    """
    numbers = {"seed": 0, "reads": 1} | checked(seed=seed, reads=reads, sweeps=sweeps)
    if sweeps is not None and (steps is not None or work is not None):
        raise InputError("Pass a number of sweeps, or steps and work, not both.")
    budget = Budget(steps, seconds=time_limit, work=work)
    trained = None if method is None else Trained.find(method)
    source, reads = Source.open(instance, format, index, sense), numbers["reads"]
    if reads * source.instance.size > _MAX_BYTES:
        raise InputError(f"{reads:,} reads of this instance need more than {_MAX_BYTES >> 30} GiB.")
    if sweeps is not None or budget == Budget():
        sweep = _SWEEP_WORK_PER_BIT * source.instance.size + _SWEEP_WORK_PER_BYTE * source.instance.nbytes
        budget = Budget(seconds=budget.seconds, work=min(UNLIMITED, sweep * numbers.get("sweeps", _SWEEPS)))
    if starts is not None and len(starts) != reads:
        raise InputError(f"There are {len(starts):,} starts for {reads:,} reads.")
    rows = None if starts is None else np.array([bits_of(start, source, "A start") for start in starts])
    job = Job(source, open_device(device, threads), trained, method, target_of(target), _latched(interrupt))
    return take_reads(job, reads, budget, numbers["seed"], rows)


def _latched(interrupt: Callable[[], object]) -> Callable[[], bool]:
    """Stays true once `interrupt` has been."""
    seen = False

    def interrupted() -> bool:
        nonlocal seen
        seen = seen or bool(interrupt())
        return seen

    return interrupted
