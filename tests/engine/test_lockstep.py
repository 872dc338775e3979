"""Sixteen episodes in lockstep take the very moves that each takes alone."""

import copy

import numpy as np
import pytest

import lsopt
import lsopt.testing
from lsopt.engine import lockstep
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.devices import Device
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import open_device
from lsopt_plugins.networks._deepsets_lockstep import LockstepLayer
from lsopt_plugins.networks.deepsets import DeepSets
from support import agent_for, make, parameters


class LastBits(lsopt.Head):
    """Its move depends on how every score was rounded, and some of its steps make none."""

    name = "last-bits"

    def choose(self, p, s, scores):
        total = 0
        for i in range(p.n):
            total += int(abs(scores[i]) * 2.0**40) % 1009
        return total % (p.n + 1) - 1


@pytest.fixture(autouse=True)
def on_any_processor(monkeypatch):
    monkeypatch.setattr(Device, "gains_from_lockstep", lambda device: device.name == "cpu")


def both_ways(monkeypatch, found, agent, budget):
    """A batch that fills two jobs and part of a third, and that batch without lockstep."""
    params, episodes = parameters(agent, found, 6, 0.5), Episodes.of(np.array([1, 0, 1]), 2, 7)
    ran, program = [], lockstep.Lockstep.program
    monkeypatch.setattr(lockstep.Lockstep, "program", lambda *given: ran.append(True) or program(*given))
    for least, programs in ((np.inf, 0), (0, 1)):
        monkeypatch.setattr(lockstep, "LEAST_WORK", least)
        yield Evaluator(agent, found, open_device("cpu", 2)).run(
            params, episodes, budget, Keep(True, True, 1)
        )
        assert len(ran) == programs


@pytest.mark.parametrize(
    ("sizes", "method"),
    [
        ((37, 9), {"head": "softmax"}),
        ((37,), {"head": LastBits, "encoder": "raw", "network": "deepsets:hidden=11x2"}),
    ],
)
def test_lockstep_changes_no_episode(sizes, method, monkeypatch):
    for size in sizes:
        found = make(f"nk:n={size}")
        # With a budget in work, the episodes end at different steps.
        budget = Budget(60, work=120.0 * size + 2000)
        with monkeypatch.context() as patch:
            alone, together = both_ways(patch, found, agent_for(found, **method), budget)
        for name, value in vars(alone).items():
            if name != "seconds":
                np.testing.assert_equal(vars(together)[name], value, err_msg=name)
        assert size < 16 or len(np.unique(alone.steps)) > 1


def test_a_subclass_with_its_own_forward_inherits_no_other_form_of_it():
    class Renamed(DeepSets):
        name = "renamed"

    class Changed(DeepSets):
        name = "changed"

        def forward(self, w, s, x, scores, n, stride):
            for i in range(n):
                scores[i] = w[0] * x[i]

    for method in ("backward", "in_lockstep"):
        assert Renamed().defines(method)
        assert not Changed().defines(method)


def test_the_kit_notices_a_form_that_scores_otherwise():
    class Forgetful(DeepSets):
        name = "forgetful"

        def in_lockstep(self):
            twin = copy.copy(self.first)
            twin.remix = False
            return LockstepLayer(twin)

    failed = [
        finding
        for finding in lsopt.testing.check(Forgetful, devices=["cpu"]).findings
        if finding.status == "failed"
    ]
    assert [finding.check for finding in failed] == ["lockstep"]
