"""The evaluator: splits a batch over packs, workers and slices of time."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lsopt import lanes
from lsopt.data.instances import Instances
from lsopt.engine import episode, lockstep, workspace
from lsopt.engine.batch import Episodes, Keep, Rollouts
from lsopt.engine.budget import UNLIMITED, Budget
from lsopt.engine.devices import Device, Kernel
from lsopt.engine.packs import Pack, packed
from lsopt.engine.pairs import cheapest_form
from lsopt.engine.slices import Pacer
from lsopt.errors import InputError, LsoptError
from lsopt.interfaces.agent import Agent

Watch = Callable[[dict[str, Any], float], bool]
"""Sees a worker's workspace and the seconds spent after each slice. True stops the whole batch."""

_SHARED_WORK = 30_000  # below this, waking a second thread costs more than it saves
MAX_KEPT_BYTES = 4 << 30
_shared_kernels: dict[tuple, tuple[Kernel, list[str]]] = {}


@dataclass
class Launch:
    """The jobs of one pack."""

    pack: Pack
    arrays: dict[str, Any]
    control: dict[str, float]
    jobs: int
    work: float
    """Steps × size of the longest job."""
    budget: Budget
    watch: Watch | None
    stopped: bool = False

    def stop(self) -> None:
        self.stopped = True

    def control_array(self, **changes: float) -> np.ndarray:
        values = self.control | changes
        return np.array([values[name] for name in episode.CONTROL], np.float64)


@dataclass(frozen=True)
class Layout:
    """The arrays of a batch. Each launch is made when its turn comes, since its pack may be large."""

    outputs: dict[str, Any]
    phases: np.ndarray
    launches: Iterator[Launch]


@dataclass(frozen=True)
class Prepared:
    """The kernel for a pack, the names of its arguments, and the workspace that it needs."""

    kernel: Kernel
    names: list[str]
    rows: workspace.Rows


class Evaluator:
    """Runs one agent on one set of instances. Results do not depend on how a batch is split."""

    def __init__(self, agent: Agent, instances: Instances, device: Device) -> None:
        self.agent, self.instances, self.device = cheapest_form(agent, instances), instances, device
        self._kernels: dict[tuple, tuple[Kernel, list[str]]] = {}
        self._prepared: WeakKeyDictionary[Pack, dict[type, Prepared]] = WeakKeyDictionary()
        self._spaces: dict[Kernel, tuple[tuple, dict[int, dict[str, Any]]]] = {}
        self.code_key: Hashable | None = None
        """If set, evaluators with the same key are trusted to run the same code, and share their kernels."""

    def run(
        self,
        params: np.ndarray,
        episodes: Episodes,
        budget: Budget = Budget(),
        keep: Keep = Keep(),
        watch: Watch | None = None,
        start: np.ndarray | None = None,
    ) -> Rollouts:
        """Run every episode with each row of `params`. `start`, [episode or 1, bit], gives the first bits."""
        instances, device, which = self.instances, self.device, episodes.instances
        layout, seconds = self.lay_out(params, episodes, budget, keep, watch, start), 0.0
        outputs, phases = layout.outputs, layout.phases
        for launch in layout.launches:
            began = device.clock()
            self.launch(launch)
            seconds += device.clock() - began
        tally = device.get(outputs.pop("tally")).reshape(len(which), params.shape[-2], -1).T
        value, (taken, moves, evaluations, done, spent) = tally[0], tally[1:].astype(np.int64)
        if (done == episode.FAULT).any() or not np.isfinite(value).all():
            raise LsoptError(
                "An episode met a NaN or infinite feature, score or reward, or a move out of range. "
                "If a plugin is new, run `lsopt plugins check` on it."
            )
        scores = value * instances.unit[which] + instances.offset[which]
        returns = value * instances.return_scale[which]
        terminated = done == episode.TERMINATED
        return Rollouts(
            scores, returns, taken, moves, evaluations, spent, terminated, outputs, phases, seconds
        )

    def lay_out(
        self,
        params: np.ndarray,
        episodes: Episodes,
        budget: Budget = Budget(),
        keep: Keep = Keep(),
        watch: Watch | None = None,
        start: np.ndarray | None = None,
    ) -> Layout:
        """Allocate all that `run` needs, and run nothing."""
        instances, device, which = self.instances, self.device, episodes.instances
        candidates, size = params.shape[-2:]
        padded = np.zeros((*params.shape[:-1], size + lanes.PADDING), np.float32)
        padded[..., :size] = params
        first_params = np.zeros(len(which)) if episodes.groups is None else episodes.groups * candidates
        steps = budget.steps_for(instances.sizes[which], instances.steps[which])
        every = max(1, keep.features_every)
        phases = (episodes.move_keys % np.uint64(every)).astype(np.int64)
        outputs = self._outputs(len(which) * candidates, keep.steps or int(steps.max()), keep)
        shared = {f"out.{name}": out for name, out in outputs.items()}
        shared["params"] = device.put(padded.reshape(-1, padded.shape[-1]))
        control: dict[str, float] = {
            "fresh": 1,
            "until": UNLIMITED,
            "time_spent": 0,
            "candidates": candidates,
        }
        control |= {"stride": instances.shape.stride, "every": every}
        control |= {
            "evaluation_limit": budget.evaluations or UNLIMITED,
            "work_limit": budget.work or UNLIMITED,
        }
        control |= {"time_per_work": 0, "work_before": 0, "starts": 0 if start is None else len(start)}
        shared["given_bits"] = device.put(
            np.zeros((1, 1), np.int8) if start is None else start.astype(np.int8)
        )
        expected = budget.expected_steps(instances.sizes[which], instances.steps[which])
        keys = episodes.start_keys, episodes.move_keys
        columns = [which, np.arange(len(which)), *keys, steps, phases, first_params]
        table = np.stack(columns, axis=1, dtype=np.int64, casting="unsafe")

        def launches() -> Iterator[Launch]:
            for pack, positions, indices in packed(instances, which, device, self.agent.uses_structure):
                rows = table[positions]
                rows[:, 0] = indices
                arrays = shared | pack.arrays | {"episodes": device.put(rows)}
                work = float(expected[positions].max()) * (instances.shape.size + 16)
                yield Launch(pack, arrays, {**control}, len(rows) * candidates, work, budget, watch)

        return Layout(outputs, phases, launches())

    def _outputs(self, jobs: int, steps: int, keep: Keep) -> dict[str, Any]:
        shape = self.instances.shape
        kept_steps = -(-steps // keep.features_every) if keep.features_every else 0
        rows: dict[str, tuple[Any, int]] = {
            "tally": (np.float64, len(episode.TALLY)),
            "bits": (np.int8, shape.size * keep.solutions),
            "moves": (np.int32, steps * keep.paths),
            "values": (np.float64, (steps + 1) * keep.paths),
            "scores": (np.float64, (steps + 1) * keep.paths),
            "flips": (np.int32, keep.flips),
            "flips_made": (np.int64, (steps + 1) * bool(keep.flips)),
            "evaluated": (np.int64, (steps + 1) * bool(keep.flips)),
            "features": (np.float32, kept_steps * self.agent.feature_count * shape.stride),
        }
        if jobs * sum(np.dtype(dtype).itemsize * length for dtype, length in rows.values()) > MAX_KEPT_BYTES:
            raise InputError(
                f"Keeping {jobs:,} episodes needs more than {MAX_KEPT_BYTES >> 30} GiB. "
                "Use fewer instances, restarts or steps; recording needs a budget in steps."
            )
        return {name: self.device.zeros((jobs, length), dtype) for name, (dtype, length) in rows.items()}

    def prepare(self, kind: type[episode.Episode], launch: Launch) -> Prepared:
        """Compile a kind of episode for a pack's family, once."""
        pack = launch.pack
        known = self._prepared.setdefault(pack, {})
        if kind not in known:
            runner = kind(pack.problem, self.agent)
            state = runner.state(pack, self.instances.shape)
            rows = workspace.rows_of(state)
            types = tuple(array.dtype for array in pack.arrays.values()), tuple(row[:2] for row in rows)
            owner = (
                (self.code_key, type(self.device), self.device.torch_name)
                if self.code_key
                else id(pack.problem)
            )
            key = (owner, kind, pack.gain_type, *pack.constants.values(), types)
            kernels = _shared_kernels if self.code_key else self._kernels
            if key not in kernels:
                program = runner.program(pack, state)
                arrays = launch.arrays | workspace.allocate(rows, 0, self.device)
                arrays["control"] = self.device.put(launch.control_array())
                kernel = self.device.compile(program, [arrays[name] for name in program.arrays])
                kernels[key] = kernel, program.arrays
            known[kind] = Prepared(*kernels[key], rows)
        return known[kind]

    def _spaces_of(self, prepared: Prepared, slots: int) -> dict[int, dict[str, Any]]:
        """The workspaces that workers have made for this kernel, if they still have the right size."""
        size = slots, prepared.rows
        if prepared.kernel not in self._spaces or self._spaces[prepared.kernel][0] != size:
            self._spaces[prepared.kernel] = size, {}
        return self._spaces[prepared.kernel][1]

    def launch(self, launch: Launch) -> None:
        """Run the jobs of one pack, whole episodes at a time."""
        device = self.device
        sliced = bool(launch.watch or launch.budget.seconds or launch.work > device.call_work)
        batch = launch.pack.common_size, int(launch.control["candidates"]), launch.jobs * launch.work
        together = not sliced and lockstep.suits(self.agent, *batch) and device.gains_from_lockstep()
        kind = lockstep.Lockstep if together else episode.Episode
        prepared, each = self.prepare(kind, launch), kind.episodes_per_job
        jobs, job_work = -(-launch.jobs // each), launch.work * each
        slots = device.slots(jobs, workspace.slot_bytes(prepared.rows))
        workers = min(device.workers, jobs) if sliced or jobs * job_work > _SHARED_WORK else 1
        lengths = (
            (slots, slots) if sliced or slots > 1 else (_SHARED_WORK / job_work, device.call_work / job_work)
        )
        chunks = iter(list(_chunks(jobs, workers, *map(int, lengths))))
        spaces = self._spaces_of(prepared, slots)

        def work(worker: int) -> None:
            if worker not in spaces:
                spaces[worker] = workspace.allocate(prepared.rows, slots * each, device)
            space = spaces[worker]
            arrays = launch.arrays | space | {"control": device.put(launch.control_array())}
            call = prepared.kernel.bind([arrays[name] for name in prepared.names])
            pacer = Pacer(launch.budget.seconds)
            for first, last in chunks:
                if launch.stopped:
                    return
                if not sliced:
                    call(first, last, slots)
                    continue
                for control in self._slices(launch, space, last - first, pacer):
                    device.write(arrays["control"], control)
                    call(first, last, slots)

        device.together(work, workers, launch.stop)

    def _slices(
        self, launch: Launch, space: dict[str, Any], count: int, pacer: Pacer
    ) -> Iterator[np.ndarray]:
        """The controls that take some episodes to their end in short calls, with the clock read between."""
        began = time.perf_counter()
        pacer.begin_episode()
        yield launch.control_array(until=0)
        work = self._least_work(space, count)
        while True:
            if launch.watch and launch.watch(space, time.perf_counter() - began):
                launch.stop()
            called = time.perf_counter()
            if launch.stopped or called - began >= pacer.limit or work is None:
                break
            yield launch.control_array(fresh=0, **vars(pacer.next_slice(work, called - began)))
            before, work = work, self._least_work(space, count)
            if work is not None:
                pacer.measure(work - before, time.perf_counter() - called)
        yield launch.control_array(fresh=0, until=0, time_spent=1)

    def _least_work(self, space: dict[str, Any], count: int) -> float | None:
        """The work of the episode under way that has done the least, or None if all have ended."""
        done, work = (self.device.get(space[name][:count, 0]).tolist() for name in ("p.done", "p.work_done"))
        return min((amount for amount, ended in zip(work, done, strict=True) if not ended), default=None)


def _chunks(jobs: int, workers: int, shortest: int, longest: int) -> Iterator[tuple[int, int]]:
    """Ranges of jobs that get shorter toward the end, so that workers finish together."""
    first = 0
    while first < jobs:
        share = jobs if workers == 1 else max(shortest, (jobs - first) // (2 * workers))
        last = min(jobs, first + max(1, min(longest, share)))
        yield first, last
        first = last
