"""Runs sixteen episodes of a policy in lockstep, so that its network has an episode in each lane.

On a small instance, much of a network's time goes to sums across the lanes, and to waiting for them. In
lockstep there are none. Only the network runs so: the other parts serve one episode after another.
"""

from typing import Any

import numpy as np

from lsopt import lanes
from lsopt.compiler.program import Program, member, restate, transpose
from lsopt.engine import episode, workspace
from lsopt.engine.packs import Pack
from lsopt.engine.policy import Policy
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.problem import State

EPISODES = lanes.PADDING
# Past these, sixteen episodes and their instances outgrow the fastest caches.
_MOST_BITS, _MOST_FEATURES, _FEWEST_CANDIDATES = 100, 3, 4
LEAST_WORK = 2_000_000  # a smaller batch is not worth a second kernel


def suits(agent: Agent, size: int | None, candidates: int, work: float) -> bool:
    """Whether lockstep is possible and faster.

    `size` is that of all instances, if they agree, and `work` the steps × size of the whole batch.
    """
    if type(agent) is not Policy or agent.looks_ahead or not agent.network.defines("in_lockstep"):
        return False
    small = size is not None and size <= _MOST_BITS and agent.feature_count <= _MOST_FEATURES
    return small and candidates >= _FEWEST_CANDIDATES and work >= LEAST_WORK


class Lockstep(episode.Episode):
    """Takes the same moves as `Episode`. A job of its program is sixteen episodes."""

    agent: Policy
    episodes_per_job = EPISODES

    def __init__(self, problem: Any, agent: Any) -> None:
        super().__init__(problem, agent)
        self.network = agent.network.in_lockstep()

    def state(self, pack: Pack, shape: Shape) -> State:
        """The arrays of `shared` hold a vector for each number of one episode."""
        shared = {
            "params": (np.float32, self.agent.parameter_count * EPISODES),
            "features": (np.float32, self.agent.feature_count * shape.stride * EPISODES),
            "scores": (np.float32, shape.stride * EPISODES),
            "moves": (np.int64, EPISODES),
            "network": self.network.state(shape),
        }
        return {**super().state(pack, shape), "shared": shared}

    def program(self, pack: Pack, state: State) -> Program:
        program = Program()
        jobs = f"len({program.array('episodes')}) * {episode.control_value(program, 'candidates')}"
        count = program.let(f"min({EPISODES}, {jobs} - job * {EPISODES})")
        with program.members(count) as lane:
            last = episode.arguments(program, pack, state, f"(job * {EPISODES} + {lane})", lane)
            program.call(self.start, *last)
        first = [f"member({group}, 1 - {count})" for group in last]
        shared = program.group(workspace.fields(program, {"shared": state["shared"]}, "", "0"))
        program.call(self.run_all, *first, f"{shared}.shared", program.group(pack.constant_fields()), count)
        return program

    def run_all(self, p: Fields, s: Any, out: Any, shared: Any, constants: Any, count: int) -> None:
        """`p`, `s` and `out` are those of the first episode, and `member` gives those of the others."""
        for lane in range(count):
            for k in range(self.agent.parameter_count):
                shared.params[k * EPISODES + lane] = member(p, lane).params[k]
        under_way = count
        # The episodes take each part of a step in turn, so the processor overlaps their waits.
        while under_way:
            for lane in range(count):
                if not member(p, lane).done[0]:
                    self.agent.observe(member(p, lane), member(s, lane))
            self.score(p, s, shared)
            for lane in range(count):
                if not member(p, lane).done[0]:
                    shared.moves[lane] = self.agent.after_scoring(member(p, lane), member(s, lane))
            under_way = 0
            for lane in range(count):
                if not member(p, lane).done[0]:
                    restate(member(p, lane), constants)
                    self.step(member(p, lane), member(s, lane), member(out, lane), shared.moves[lane])
                    under_way += not member(p, lane).done[0]
        for lane in range(count):
            self.report(member(p, lane), member(s, lane), member(out, lane))

    def score(self, p: Fields, first: Any, shared: Any) -> None:
        """Fill the scores of all episodes. `first` is the `s` of the first, and the others' rows follow."""
        for i in range(0, self.agent.feature_count * p.stride, EPISODES):
            transpose(first.features, i, len(first.features), shared.features, i * EPISODES, EPISODES)
        self.network.forward(shared.params, shared.network, shared.features, shared.scores, p.n, p.stride)
        for i in range(0, p.n, EPISODES):
            transpose(shared.scores, i * EPISODES, EPISODES, first.scores, i, len(first.scores))
