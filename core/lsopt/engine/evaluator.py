"""The evaluator: splits a batch over packs, workers and slices of time."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.data.instances import Instances
from lsopt.engine import episode, workspace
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


@dataclass
class _Compiled:
    kernel: Kernel
    names: list[str]
    spaces: dict[tuple, dict[str, Any]] = field(default_factory=dict)


class Evaluator:
    """Runs one agent on one set of instances. Results do not depend on how a batch is split."""

    def __init__(self, agent: Agent, instances: Instances, device: Device) -> None:
        self.agent, self.instances, self.device = cheapest_form(agent, instances), instances, device
        self._compiled: dict[tuple, _Compiled] = {}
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

    def prepare(self, function: Callable[..., None], launch: Launch, slots: int) -> _Compiled:
        """Compile `function(p, s, out)` for a pack's family, once."""
        pack = launch.pack
        types = tuple(array.dtype for array in pack.arrays.values())
        key = (function.__qualname__, id(pack.problem), pack.gain_type, *pack.constants.values(), types)
        if key not in self._compiled:
            state = episode.layout(pack, self.agent, self.instances.shape)
            kinds = tuple((name, dtype) for name, dtype, _ in workspace.flatten(state, ""))
            shared = (self.code_key, type(self.device), self.device.torch_name, key[0], key[2:], kinds)
            if self.code_key and shared in _shared_kernels:
                return self._compiled.setdefault(key, _Compiled(*_shared_kernels[shared]))
            program = episode.episode_program(function, pack, state)
            arrays = launch.arrays | workspace.allocate(state, min(slots, 2), self.device)
            arrays["control"] = self.device.put(launch.control_array())
            kernel = self.device.compile(program, [arrays[name] for name in program.arrays])
            self._compiled[key] = _Compiled(kernel, program.arrays)
            if self.code_key:
                _shared_kernels[shared] = kernel, program.arrays
        return self._compiled[key]

    def launch(self, launch: Launch) -> None:
        """Run the jobs of one pack, whole episodes at a time."""
        device, jobs = self.device, launch.jobs
        state = episode.layout(launch.pack, self.agent, self.instances.shape)
        slots = device.slots(jobs, workspace.slot_bytes(state))
        compiled = self.prepare(episode.Episode(launch.pack.problem, self.agent).run, launch, slots)
        sliced = bool(launch.watch or launch.budget.seconds or launch.work > device.call_work)
        workers = min(device.workers, jobs) if sliced or jobs * launch.work > _SHARED_WORK else 1
        lengths = (
            (slots, slots)
            if sliced or slots > 1
            else (_SHARED_WORK / launch.work, device.call_work / launch.work)
        )
        chunks = iter(list(_chunks(jobs, workers, *map(int, lengths))))
        size = (slots, *((name, length) for name, _, length in workspace.flatten(state, "")))
        for stale in [key for key in compiled.spaces if key[1] != size]:
            del compiled.spaces[stale]

        def work(worker: int) -> None:
            if (worker, size) not in compiled.spaces:
                compiled.spaces[worker, size] = workspace.allocate(state, slots, device)
            space = compiled.spaces[worker, size]
            arrays = launch.arrays | space | {"control": device.put(launch.control_array())}
            call = compiled.kernel.bind([arrays[name] for name in compiled.names])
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
