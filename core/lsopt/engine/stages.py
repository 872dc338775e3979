"""An episode cut into stages, wherever plain Python may have to step in."""

from typing import Any

import numpy as np

from lsopt.engine import episode
from lsopt.fields import Fields
from lsopt.interfaces.bit_problem import BitProblem, keep_if_best
from lsopt.interfaces.black_box import BlackBoxProblem
from lsopt.interfaces.problem import Problem
from lsopt.primitives import QUEUED, STAY

START, CHOOSE, ACT, MOVED, CLOSE, OBSERVE, REPORT = (1 << place for place in range(7))
"""The stages, as flags. One call of the kernel runs those in a slot's `p.stages[0]`, in this order."""
STATE = {"stages": (np.int64, 1), "last_move": (np.int64, 1)}


class Stages(episode.Episode):
    """The pieces of the whole-episode kernel, to be run one at a time."""

    def __init__(self, problem: Problem, agent: Any) -> None:
        super().__init__(problem, agent)
        self.finish_queued = self.close_queued if isinstance(problem, BitProblem) else _nothing
        self.judge = keep_if_best if isinstance(problem, BlackBoxProblem) else _nothing
        self.observe = _nothing if agent.compiled else agent.observe
        self.choose = agent.choose if agent.compiled else agent.pick

    def run(self, p: Fields, s: Any, out: Any) -> None:
        if out.fresh:
            self.begin(p, s, out)
        stages = p.stages[0]
        if stages & START:
            self.agent.start(p, s)
            episode.trace(p, out)
        if stages & CHOOSE:
            p.last_move[0] = self.choose(p, s)
        if stages & ACT and not self.act(p, s, out, p.last_move[0]) and p.last_move[0] != QUEUED:
            p.last_move[0] = STAY
        if stages & MOVED:
            if p.last_move[0] == QUEUED:
                self.finish_queued(p, s)
            elif p.last_move[0] != STAY:
                self.judge(p)
                self.agent.moved(p, s, p.last_move[0])
        if stages & CLOSE:
            self.judge(p)  # in case the budget ran out during MOVED, which was then undone
            episode.close_step(p, out)
        if stages & OBSERVE:
            self.observe(p, s)
        if stages & REPORT:
            self.report(p, s, out)


def _nothing(p: Fields, s: Any = 0) -> None:
    pass
