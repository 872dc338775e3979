"""Lets several training runs share their launches, since one run's batch leaves most of a GPU idle.

Each run has a thread, but they take turns: one goes on until it asks for a batch, and when all have asked,
the batches run as one. No result depends on this.
"""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

import numpy as np

from lsopt.engine.batch import Episodes, Keep, Rollouts
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator, Watch


class _Turn(threading.local):
    requests: "SimpleQueue[_Request | None] | None" = None
    """Where this thread asks for a batch, if it is one of `take_turns`."""
    others_seconds = 0.0


_turn = _Turn()


@dataclasses.dataclass
class _Request:
    evaluator: Evaluator
    params: np.ndarray
    episodes: Episodes
    budget: Budget
    keep: Keep
    answer: Future = dataclasses.field(default_factory=Future)

    @property
    def kind(self) -> tuple:
        """Requests of one kind keep arrays of one width, and can be joined."""
        instances, which = self.evaluator.instances, self.episodes.instances
        steps = self.budget.steps_for(instances.sizes[which], instances.steps[which])
        return self.evaluator, self.params.shape, self.budget, self.keep, int(steps.max())


class SharingEvaluator(Evaluator):
    """Under `take_turns`, its batches wait for those of the other threads."""

    def run(
        self,
        params: np.ndarray,
        episodes: Episodes,
        budget: Budget = Budget(),
        keep: Keep = Keep(),
        watch: Watch | None = None,
        start: np.ndarray | None = None,
    ) -> Rollouts:
        if _turn.requests is None or watch or start is not None or budget.seconds:
            return super().run(params, episodes, budget, keep, watch, start)
        request, began = _Request(self, params, episodes, budget, keep), self.device.clock()
        _turn.requests.put(request)
        rollouts = request.answer.result()
        _turn.others_seconds += self.device.clock() - began - rollouts.seconds
        return rollouts


def others_seconds() -> float:
    """How long this thread has waited for the work of others, which its clock leaves out."""
    return _turn.others_seconds


def take_turns(tasks: Sequence[Callable[[], Any]]) -> None:
    """Run all tasks to their end. If any fail, the first error is raised then."""
    if len(tasks) == 1:
        tasks[0]()
        return
    requests: SimpleQueue[_Request | None] = SimpleQueue()
    errors: list[BaseException] = []

    def work(task: Callable[[], Any]) -> None:
        _turn.requests = requests
        try:
            task()
        except BaseException as error:
            errors.append(error)
        requests.put(None)

    asked = []
    for task in tasks:
        threading.Thread(target=work, args=(task,), daemon=True).start()
        asked.append(requests.get())
    while any(asked):
        kinds = defaultdict(list)
        for request in filter(None, asked):
            kinds[request.kind].append(request)
        asked = []
        for alike in kinds.values():
            try:
                answers: list[Any] = _run_as_one(alike)
            except Exception as error:
                answers = [error] * len(alike)
            for request, answer in zip(alike, answers, strict=True):
                failed = isinstance(answer, Exception)
                (request.answer.set_exception if failed else request.answer.set_result)(answer)
                asked.append(requests.get())
    if errors:
        raise errors[0]


def _run_as_one(requests: list[_Request]) -> list[Rollouts]:
    first, counts = requests[0], [len(request.episodes) for request in requests]
    columns = [(r.episodes.instances, r.episodes.start_keys, r.episodes.move_keys) for r in requests]
    instances, start_keys, move_keys = map(np.concatenate, zip(*columns, strict=True))
    episodes = Episodes(instances, start_keys, move_keys, np.repeat(np.arange(len(requests)), counts))
    params = np.stack([request.params for request in requests])
    whole = first.evaluator.run(params, episodes, first.budget, first.keep)
    ends = np.cumsum(counts).tolist()
    return [whole.part(end - count, end) for end, count in zip(ends, counts, strict=True)]
