"""Checks that watch single steps of a search or a local policy, in plain Python."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.local_policy import LocalPolicy
from lsopt.engine.selection import evaluator_for
from lsopt.fields import Fields
from lsopt.interfaces.sweeping import MAX_BLOCK, NO_SWEEP
from lsopt.primitives import QUEUED, STAY
from lsopt.testing.subject import NotApplicable, Subject, require

_STEPS = 48  # a few sweeps of a local policy


def _watched(part: Any, **watchers: Callable[..., Any]) -> Any:
    """A copy whose named methods go through `watcher(method, *arguments)`. Only plain Python can run it."""

    def through(watcher: Callable[..., Any], method: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: watcher(method, *arguments)

    twin = copy.copy(part)
    for name, watcher in watchers.items():
        setattr(twin, name, through(watcher, getattr(part, name)))
    return twin


def _run(subject: Subject, agent: Any) -> None:
    evaluator = evaluator_for(agent, subject.instances, subject.device("debug"))
    evaluator.run(subject.parameters(agent), Episodes.of(np.arange(1), 1, 0), Budget(_STEPS))


def _watch_choice(choose: Callable[..., int], p: Fields, s: Any) -> int:
    guarded = {name: getattr(p, name).array for name in ("bits", "gains", "value") if hasattr(p, name)}
    before, work = {name: array.copy() for name, array in guarded.items()}, p.work_done[0]
    move, when = choose(p, s), f"In step {p.step[0] + 1}"
    for name, array in guarded.items():
        # A search may try flips and take them back, which rounds gains that are floats.
        require(
            np.allclose(array, before[name], 1e-6, 0), f"{when} it changes p.{name}, which is the problem's."
        )
    require(
        move in (STAY, QUEUED) or 0 <= move < p.moves,
        f"{when}, `choose` returned a move outside 0..p.moves-1 that is neither STAY nor QUEUED: {move}.",
    )
    require(work <= p.work_done[0] < np.inf, f"{when} it spends work that is negative or not finite.")
    if queued := p.flips_queued[0] if hasattr(p, "flips_queued") else 0:
        require(move == QUEUED, f"{when} it queues flips, but `choose` does not return lsopt.QUEUED.")
        require(queued <= p.n, f"{when} it queues {queued} flips, and a step holds at most N = {p.n}.")
        bits = p.flip_queue.array[:queued]
        require(((bits >= 0) & (bits < p.n)).all(), f"{when} it queues a bit outside 0..p.n-1.")
    return move


def steps_are_valid(subject: Subject) -> str:
    _run(subject, _watched(subject.agent(), choose=_watch_choice))
    return (
        f"Each of {_STEPS} steps is one move, STAY or a queue of flips, and leaves the rest to the problem."
    )


def _watch_block_size(block_size: Callable[..., int], p: Fields) -> int:
    size = block_size(p)
    require(
        0 < size <= MAX_BLOCK and size % lanes.PADDING == 0,
        f"`block_size` must be a multiple of {lanes.PADDING} up to {MAX_BLOCK}, not {size}.",
    )
    return size


def _watch_phase(begin_sweep: Callable[..., float], p: Fields, s: Any) -> float:
    phase = begin_sweep(p, s)
    require(
        phase == NO_SWEEP or 0 <= phase <= 1, f"`begin_sweep` must return 0 to 1 or NO_SWEEP, not {phase}."
    )
    return phase


def _watch_scores(pick: Callable[..., None], p: Fields, s: Any, scores: Any, first: int, count: int) -> None:
    require(np.isfinite(scores.array[:count]).all(), f"A score is NaN or infinite in step {p.step[0] + 1}.")
    pick(p, s, scores, first, count)


def sweeps_are_valid(subject: Subject) -> str:
    agent = subject.agent()
    if not isinstance(agent, LocalPolicy):
        raise NotApplicable("It is no part of a local policy.")
    agent.head = _watched(
        agent.head, block_size=_watch_block_size, begin_sweep=_watch_phase, pick=_watch_scores
    )
    _run(subject, _watched(agent, choose=_watch_choice))
    return f"Blocks, phases, scores and flips are valid along {_STEPS} steps."
