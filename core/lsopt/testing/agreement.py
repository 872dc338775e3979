"""Checks that two ways to run a plugin give the same episodes, such as compiled and in plain Python."""

from dataclasses import dataclass

import numpy as np

from lsopt.engine import lockstep
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for
from lsopt.errors import LsoptError, PluginError
from lsopt.interfaces.agent import Agent, form_by_link
from lsopt.testing.subject import NotApplicable, Subject, require

STEPS = 4
_STARTS = 4
_DRAWS = 200
_STANDARD_ERRORS = 4.5  # for the largest of about a hundred differences
_HINT = (
    "Look for an integer overflow, for state that is kept outside `state`, or for a use of `lanes.width()`."
)


@dataclass(frozen=True)
class Way:
    """An agent on a device."""

    subject: Subject
    agent: Agent
    device: str

    def play(self, episodes: Episodes, steps: int = STEPS) -> dict[str, np.ndarray]:
        """All that can be kept of some short episodes."""
        subject, instances = self.subject, self.subject.instances
        evaluator = evaluator_for(self.agent, instances, subject.device(self.device))
        keep = Keep(paths=True, features_every=1, flips=steps * instances.shape.size)
        try:
            return evaluator.run(subject.parameters(self.agent), episodes, Budget(steps), keep).kept
        except LsoptError as error:
            if type(error) is not LsoptError:
                raise
            chooses = subject.plugin.kind in ("head", "search")
            fault = (
                "`choose` returned a move outside 0..p.moves-1" if chooses else "a number is NaN or infinite"
            )
            raise PluginError(f"On device {self.device}, {fault}.") from error


def _moves_by_step(kept: dict[str, np.ndarray], row: int) -> list[list[int]]:
    made = np.maximum.accumulate(kept["flips_made"][row])  # an episode may end early
    return [moves.tolist() for moves in np.split(kept["flips"][row], made)[1:-1]]


def _partings(first: Way, second: Way, starts: int, fault: str) -> list[int]:
    """For each episode whose moves part, the steps before that. Up to there, all else must agree."""
    episodes = Episodes.of(np.arange(len(first.subject.instances)), starts, 0)
    both, partings = (first.play(episodes), second.play(episodes)), []
    for row in range(len(episodes)):
        same = [
            ours == theirs for ours, theirs in zip(*(_moves_by_step(kept, row) for kept in both), strict=True)
        ]
        shared = [*same, False].index(False)
        partings += [shared] * (shared < STEPS)
        for name, length in ("values", STEPS + 1), ("features", STEPS):
            ours, theirs = (kept[name][row].reshape(length, -1)[: shared + 1] for kept in both)
            require(np.allclose(ours, theirs, rtol=1e-4, atol=1e-4), fault.format(f"the {name}"))
    return partings


def require_same_episodes(subject: Subject) -> None:
    """Rounding may change a choice now and then, and vectors may turn the same draws into other moves."""
    compiled, plain = (Way(subject, subject.agent(), device) for device in ("cpu", "debug"))
    fault = f"Compiled code and plain Python differ in {{}}. {_HINT}"
    partings = _partings(compiled, plain, _STARTS, fault)
    if len(partings) > _STARTS * len(subject.instances) // 4:
        _require_same_chances(compiled, plain, 1 + int(np.median(partings)), fault)


def _require_same_chances(first: Way, second: Way, steps: int, fault: str) -> None:
    """From one start, each move must be made about as often, and lead to about the same value."""
    episodes, moves = Episodes.of(np.arange(1), 1, 0, repeats=_DRAWS), first.subject.instances.shape.moves

    def outcomes(way: Way) -> np.ndarray:
        kept = way.play(episodes, steps)
        made = zip(kept["flips"], kept["flips_made"].max(axis=1), strict=True)
        counts = [np.bincount(flips[:count], minlength=moves) for flips, count in made]
        return np.column_stack([counts, kept["values"][:, -1] - kept["values"][:, 0]])

    ours, theirs = outcomes(first), outcomes(second)
    error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / _DRAWS)
    require(
        np.isclose(ours.mean(axis=0), theirs.mean(axis=0), 1e-4, _STANDARD_ERRORS * error + 1e-9).all(),
        fault.format(f"their moves by step {steps}, and not just by chance"),
    )


def forms_agree(subject: Subject) -> str:
    agent = subject.agent()
    by_link = form_by_link(agent) if subject.plugin.looks_ahead else None
    if by_link is None:
        raise NotApplicable("It has no form `by_link`.")
    fault = "The plugin and its form `by_link` differ in {}."
    partings = _partings(Way(subject, by_link, "debug"), Way(subject, agent, "debug"), 1, fault)
    require(not partings, fault.format("their moves"))
    return "Its form `by_link` does the same."


def lockstep_agrees(subject: Subject) -> str:
    """Many candidates run in lockstep, and a single one never does."""
    agent, instances, candidates = subject.agent(), subject.instances, lockstep.EPISODES
    if not lockstep.suits(agent, instances.shape.size, candidates, lockstep.LEAST_WORK):
        raise NotApplicable("It has no form `in_lockstep`.")
    evaluator = evaluator_for(agent, instances, subject.device("cpu"))
    if not evaluator.device.gains_from_lockstep():
        raise NotApplicable("This processor runs nothing in lockstep.")
    params = subject.parameters(agent) * np.linspace(1, 4, candidates)[:, None]
    starts = lockstep.LEAST_WORK // int(candidates * instances.steps[0] * instances.sizes[0]) + 1
    episodes, keep = Episodes.of(np.arange(1), starts, 0), Keep(paths=True)
    together = evaluator.run(params, episodes, keep=keep).kept["moves"]
    for k, candidate in enumerate(params):
        alone = evaluator.run(candidate[None], episodes, keep=keep).kept["moves"]
        require(
            (together[k::candidates] == alone).all(),
            "`forward` and its form `in_lockstep` lead to different moves.",
        )
    return "Its form `in_lockstep` takes the same moves."
