"""The compiled loop of one episode, and the program that hands it its arrays."""

import dataclasses
from typing import Any

import numpy as np

from lsopt.compiler.program import Program
from lsopt.engine import pairs, workspace
from lsopt.engine.packs import Pack
from lsopt.errors import PluginError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.bit_problem import BitProblem, keep_if_best, note_flip
from lsopt.interfaces.problem import State
from lsopt.primitives import QUEUED, STAY, evaluations_spent, spend

TERMINATED, OUT_OF_BUDGET, FAULT = 1, 2, 3
"""The values of `p.done[0]`."""
TALLY = ("score", "steps", "moves", "evaluations", "done", "work")
EPISODE_COLUMNS = ("instance", "row", "start_key", "move_key", "steps", "phase", "first_params")
_WHOLE_CONTROL = ("fresh", "candidates", "stride", "evaluation_limit", "every", "starts")
_REAL_CONTROL = ("time_spent", "time_per_work", "work_before", "work_limit")
CONTROL = ("until", *_WHOLE_CONTROL, *_REAL_CONTROL)
OUTPUTS = ("tally", "bits", "moves", "values", "scores", "features", "flips", "flips_made", "evaluated")
_STEP_WORK = 4.0
COMMON_STATE = {
    "rng": (np.uint64, 1),
    "step": (np.int64, 1),
    "moves_made": (np.int64, 1),
    "evaluations": (np.int64, 1),
    "work_done": (np.float64, 1),
    "done": (np.int64, 1),
}


class Episode:
    """An agent on a problem. `out` holds this episode's keys, its limits and its rows of the outputs."""

    episodes_per_job = 1

    def __init__(self, problem: Any, agent: Agent) -> None:
        self.problem, self.agent = problem, agent
        over_bits = isinstance(problem, BitProblem)
        self.copy_solution = _copy_bits if over_bits else _nothing
        self.flip_work = problem.flip_work if over_bits else _no_work
        self.make_queued = self._make_queued if over_bits else _refuse_queued
        keeper = pairs.LinkPairs(problem) if agent.reads_link_pairs else problem
        self.fill_pairs = keeper.fill_pairs if agent.looks_ahead else _nothing
        self.update_pairs = keeper.update_pairs if agent.looks_ahead else _nothing

    def state(self, pack: Pack, shape: Shape) -> State:
        """All the state of one episode."""
        shape = dataclasses.replace(shape, gain_type=pack.gain_type)
        own = {**COMMON_STATE, **pack.state, **pairs.state(pack, self.agent, shape)}
        return {"p": own, "s": self.agent.state(shape)}

    def program(self, pack: Pack, state: State) -> Program:
        program = Program()
        program.call(self.run, *arguments(program, pack, state, "job", "slot"))
        return program

    def run(self, p: Fields, s: Any, out: Any) -> None:
        """Start the episode or take it up again, and go on until the counted work is `out.until`."""
        if out.fresh:
            self.start(p, s, out)
        while p.work_done[0] < out.until and not p.done[0]:
            self.step(p, s, out, self.agent.choose(p, s))
        self.report(p, s, out)

    def start(self, p: Fields, s: Any, out: Any) -> None:
        self.begin(p, s, out)
        self.agent.start(p, s)
        trace(p, out)

    def step(self, p: Fields, s: Any, out: Any, move: int) -> None:
        if self.act(p, s, out, move):
            self.agent.moved(p, s, move)
        close_step(p, out)

    def begin(self, p: Fields, s: Any, out: Any) -> None:
        p.rng[0] = out.start_key
        self.problem.begin(p)
        self.fill_pairs(p)
        p.rng[0] = out.move_key

    def act(self, p: Fields, s: Any, out: Any, move: int) -> bool:
        """Record and make a move. Return whether it was a single one, of which the agent is still to hear."""
        if p.step[0] < len(out.moves):
            out.moves[p.step[0]] = move
            if len(out.features) and p.step[0] % out.every == out.phase:
                self.agent.copy_features(p, s, out.features, p.step[0] // out.every)
        if 0 <= move < p.moves:
            self.problem.advance(p, move)
            self.count_move(p, out, move)
            return True
        if move == QUEUED:
            self.make_queued(p, s, out)
        elif move != STAY:
            p.done[0] = FAULT
        return False

    def count_move(self, p: Fields, out: Any, move: int) -> None:
        self.update_pairs(p, move)
        spend(p, self.flip_work(p, move))
        if p.moves_made[0] < len(out.flips):
            out.flips[p.moves_made[0]] = move
        p.moves_made[0] += 1

    def _make_queued(self, p: Fields, s: Any, out: Any) -> None:
        """On a problem that the host answers, the gains are not known yet: `close_queued` comes later."""
        if p.flips_queued[0] > p.n:
            p.done[0], p.flips_queued[0] = FAULT, 0
        for place in range(p.flips_queued[0]):
            bit: Any = np.int64(p.flip_queue[place])  # the type of a single move, so `flip` is compiled once
            if not 0 <= bit < p.n:
                p.done[0], p.flips_queued[0] = FAULT, 0
                return
            if self.problem.compiled and not self.agent.confirms(p, s, bit):
                continue
            note_flip(p, bit)
            self.problem.flip(p, bit)
            self.count_move(p, out, bit)
            if self.problem.compiled:
                self.agent.moved(p, s, bit)
        if self.problem.compiled:
            keep_if_best(p)
            p.flips_queued[0] = 0

    def close_queued(self, p: Fields, s: Any) -> None:
        for place in range(p.flips_queued[0]):
            self.agent.moved(p, s, p.flip_queue[place])
        keep_if_best(p)
        p.flips_queued[0] = 0

    def report(self, p: Fields, s: Any, out: Any) -> None:
        out.tally[0] = p.score[0]
        out.tally[1] = p.step[0]
        out.tally[2] = p.moves_made[0]
        out.tally[3] = p.evaluations[0]
        out.tally[4] = p.done[0]
        out.tally[5] = p.work_done[0]
        if len(out.bits) and (p.done[0] or p.time_spent >= 1):
            self.copy_solution(p, out)


def trace(p: Fields, out: Any) -> None:
    if p.step[0] < len(out.flips_made):
        out.flips_made[p.step[0]] = p.moves_made[0]
        out.evaluated[p.step[0]] = p.evaluations[0]
    if p.step[0] < len(out.values):
        out.values[p.step[0]] = p.value[0]
        out.scores[p.step[0]] = p.score[0]


def close_step(p: Fields, out: Any) -> None:
    p.step[0] += 1
    spend(p, _STEP_WORK)
    trace(p, out)
    counted_out = (p.step[0] >= p.steps) | (evaluations_spent(p) >= p.evaluation_limit)
    if not p.done[0] and counted_out | (p.work_done[0] >= p.work_limit):
        p.done[0] = OUT_OF_BUDGET


def _copy_bits(p: Fields, out: Any) -> None:
    for i in range(p.n):
        out.bits[i] = p.best_bits[i]


def _nothing(p: Fields, unused: Any = 0) -> None:
    pass


def _no_work(p: Fields, move: int) -> float:
    return 0.0


def _refuse_queued(p: Fields, s: Any, out: Any) -> None:
    p.done[0] = FAULT


def control_value(program: Program, name: str) -> str:
    """The expression for one of the numbers that steer a call."""
    value = program.item("control", CONTROL.index(name))
    return program.let(f"int({value})") if name in _WHOLE_CONTROL else value


def arguments(program: Program, pack: Pack, state: State, job: str, slot: str) -> tuple[str, str, str]:
    """The expressions for `p`, `s` and `out` of job = episode * candidates + candidate."""
    control = {name: control_value(program, name) for name in CONTROL}
    episode, candidate = (program.let(f"{job} {sign} {control['candidates']}") for sign in ("//", "%"))
    column = {name: program.item("episodes", f"{episode}, {i}") for i, name in enumerate(EPISODE_COLUMNS)}
    given = {name: control[name] for name in ("stride", "evaluation_limit", *_REAL_CONTROL)}
    start = program.let(f"min({column['row']}, max({control['starts']} - 1, 0))")
    given |= {
        "given_bits": program.row("given_bits", start),
        "given_start": f"min({control['starts']}, 1)",
        "steps": column["steps"],
        "params": program.row("params", f"{column['first_params']} + {candidate}"),
    }
    instance = program.let(column["instance"])
    previous = program.item("episodes", f"max({job} - 1, 0) // {control['candidates']}, 0")
    data = pack.fields(
        program, instance, program.let(f"{control['fresh']} != 0 and {instance} != {previous}")
    )
    own = workspace.fields(program, state["p"], "p.", slot, control["fresh"])
    if "gains_wanted" in own:
        own["gains"] = program.watch(own["gains"], own["gains_wanted"])
    if clash := (given.keys() | own.keys()) & data.keys() or given.keys() & own.keys():
        raise PluginError(f"Problem {pack.problem.name}: the name {clash.pop()!r} is taken in `p`.")
    row = program.let(f"{column['row']} * {control['candidates']} + {candidate}")
    out = {name: program.row(f"out.{name}", row) for name in OUTPUTS}
    out |= {name: control[name] for name in ("fresh", "until", "every")}
    out |= {name: column[name] for name in ("start_key", "move_key", "phase")}
    agent = workspace.fields(program, state["s"], "s.", slot, control["fresh"])
    return program.group(given | data | own), program.group(agent), program.group(out)
