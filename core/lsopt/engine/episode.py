"""The compiled loop of one episode, and the program that hands it its arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lsopt.compiler.program import Program
from lsopt.engine import workspace
from lsopt.engine.packs import Pack
from lsopt.errors import PluginError
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.problem import State
from lsopt.primitives import STAY

TERMINATED, OUT_OF_BUDGET, FAULT = 1, 2, 3
"""The values of `p.done[0]`."""
TALLY = ("score", "steps", "moves", "evaluations", "done")
EPISODE_COLUMNS = ("instance", "row", "start_key", "move_key", "steps", "phase")
CONTROL = ("fresh", "until", "time_spent", "candidates", "stride", "evaluation_limit", "every")
OUTPUTS = ("tally", "bits", "moves", "values", "scores", "features")
COMMON_STATE = {
    "rng": (np.uint64, 1),
    "step": (np.int64, 1),
    "moves_made": (np.int64, 1),
    "evaluations": (np.int64, 1),
    "done": (np.int64, 1),
}


def layout(pack: Pack, agent: Agent, shape: Shape) -> State:
    """All the state of one episode."""
    shape = Shape(shape.size, shape.moves, pack.gain_type)
    pairs = {"pairs": (pack.gain_type, shape.size * shape.stride)} if agent.looks_ahead else {}
    return {"p": {**COMMON_STATE, **pack.state, **pairs}, "s": agent.state(shape)}


class Episode:
    """An agent on a problem. `out` holds this episode's keys, its limits and its rows of the outputs."""

    def __init__(self, problem: Any, agent: Agent) -> None:
        self.problem, self.agent = problem, agent
        self.copy_solution = _copy_bits if "bits" in problem.provides else _nothing
        self.fill_pairs = problem.fill_pairs if agent.looks_ahead else _nothing
        self.update_pairs = problem.update_pairs if agent.looks_ahead else _nothing

    def run(self, p: Any, s: Any, out: Any) -> None:
        """Start the episode or take it up again, and go on to step `out.until`."""
        if out.fresh:
            self.begin(p, s, out)
            self.agent.start(p, s)
            trace(p, out)
        while p.step[0] < out.until and not p.done[0]:
            move = self.agent.choose(p, s)
            if self.act(p, s, out, move):
                self.agent.moved(p, s, move)
            close_step(p, out)
        self.report(p, s, out)

    def begin(self, p: Any, s: Any, out: Any) -> None:
        p.rng[0] = out.start_key
        self.problem.begin(p)
        self.fill_pairs(p)
        p.rng[0] = out.move_key

    def act(self, p: Any, s: Any, out: Any, move: int) -> bool:
        """Record and make a move. Return whether one was made."""
        if len(out.moves):
            out.moves[p.step[0]] = move
            if len(out.features) and p.step[0] % out.every == out.phase:
                self.agent.copy_features(p, s, out.features, p.step[0] // out.every)
        if 0 <= move < p.moves:
            self.problem.advance(p, move)
            self.update_pairs(p, move)
            p.moves_made[0] += 1
            return True
        if move != STAY:
            p.done[0] = FAULT
        return False

    def report(self, p: Any, s: Any, out: Any) -> None:
        out.tally[0] = p.score[0]
        out.tally[1] = p.step[0]
        out.tally[2] = p.moves_made[0]
        out.tally[3] = p.evaluations[0]
        out.tally[4] = p.done[0]
        if len(out.bits) and (p.done[0] or p.time_spent >= 1):
            self.copy_solution(p, out)


def trace(p: Any, out: Any) -> None:
    if len(out.values):
        out.values[p.step[0]] = p.value[0]
        out.scores[p.step[0]] = p.score[0]


def close_step(p: Any, out: Any) -> None:
    p.step[0] += 1
    trace(p, out)
    if not p.done[0] and (p.step[0] >= p.steps or p.evaluations[0] >= p.evaluation_limit):
        p.done[0] = OUT_OF_BUDGET


def _copy_bits(p: Any, out: Any) -> None:
    for i in range(p.n):
        out.bits[i] = p.best_bits[i]


def _nothing(p: Any, unused: Any = 0) -> None:
    pass


def episode_program(function: Callable[..., None], pack: Pack, state: State) -> Program:
    """The program that calls `function(p, s, out)` for job = episode * candidates + candidate."""
    program = Program()
    control = {name: program.item("control", i) for i, name in enumerate(CONTROL)}
    control |= {name: program.let(f"int({value})") for name, value in control.items() if name != "time_spent"}
    episode, candidate = (program.let(f"job {sign} {control['candidates']}") for sign in ("//", "%"))
    column = {name: program.item("episodes", f"{episode}, {i}") for i, name in enumerate(EPISODE_COLUMNS)}
    given = {name: control[name] for name in ("time_spent", "stride", "evaluation_limit")}
    given |= {"steps": column["steps"], "params": program.row("params", candidate)}
    instance = program.let(column["instance"])
    previous = program.item("episodes", f"max(job - 1, 0) // {control['candidates']}, 0")
    data = pack.fields(
        program, instance, program.let(f"{control['fresh']} != 0 and {instance} != {previous}")
    )
    own = workspace.fields(program, state["p"], "p.", control["fresh"])
    if clash := (given.keys() | own.keys()) & data.keys() or given.keys() & own.keys():
        raise PluginError(f"Problem {pack.problem.name}: the name {clash.pop()!r} is taken in `p`.")
    row = program.let(f"{column['row']} * {control['candidates']} + {candidate}")
    out = {name: program.row(f"out.{name}", row) for name in OUTPUTS}
    out |= {name: control[name] for name in ("fresh", "until", "every")}
    out |= {name: column[name] for name in ("start_key", "move_key", "phase")}
    agent = workspace.fields(program, state["s"], "s.", control["fresh"])
    program.call(function, program.group(given | data | own), program.group(agent), program.group(out))
    return program
