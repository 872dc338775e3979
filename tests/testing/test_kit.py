"""The conformance kit passes every registered plugin, and names the fault of broken ones."""

import inspect
import random

import numpy as np
import pytest
import torch

import lsopt
from lsopt_plugins.encoders.raw import Raw
from lsopt_plugins.formats.landscapes import NK as NKFormat
from lsopt_plugins.heads.softmax import Softmax
from lsopt_plugins.networks.deepsets import DeepSets
from lsopt_plugins.problems.nk import NK


def quick(plugin):
    return lsopt.testing.check(plugin, devices=(), speed=False)


@pytest.mark.parametrize("plugin", lsopt.installed().select(), ids=lambda p: f"{p.kind}-{p.name}")
def test_every_registered_plugin_conforms(plugin):
    report = quick(plugin)
    assert {finding.status for finding in report.findings} <= {"passed", "skipped"}, str(report)


@pytest.mark.parametrize(
    "plugin",
    [
        lsopt.FunctionProblem(lambda bits: np.sin(bits @ np.arange(6.0)), n=6, sense="min"),
        lsopt.ModuleNetwork(torch.nn.Linear),
    ],
    ids=repr,
)
def test_uncompiled_plugins_conform(plugin):
    lsopt.testing.assert_conforms(plugin, devices=())


class WrongUpdate(NK):
    def flip(self, p, i):
        p.gains[i] = -p.gains[i]


class WrongStart(NK):
    def reset(self, p):
        return NK.reset(self, p) + 100_000


class UnseededInstances(NK):
    def generate(self, rng):
        return super().generate(np.random.default_rng())


class RareGlobalDraw(Softmax):
    def choose(self, p, s, scores):
        explore = np.random.random() < 1e-9  # fault
        return 0 if explore else lsopt.argbest(p, scores)


class GlobalSearch(lsopt.LocalSearch):
    name = "global"

    def choose(self, p, s):
        return random.randrange(p.n)  # fault


class LateNan(Raw):
    features = ("gain", "ratio")

    def encode(self, p, s, i):
        return lsopt.gain(p, i), np.float32(p.step[0] - 9) / np.float32(p.step[0] - 9)


class Position(Raw):
    features = ("gain", "place")

    def encode(self, p, s, i):
        return lsopt.gain(p, i), i / p.n


class OutOfRange(Softmax):
    def choose(self, p, s, scores):
        return p.moves


class OtherDistribution(Softmax):
    def choose(self, p, s, scores):
        return lsopt.sample_softmax(p, scores, 0.25)


class FirstGood(lsopt.Head):
    name = "first-good"

    def choose(self, p, s, scores):
        return next((i for i in range(p.moves) if scores[i] > 0), 0)


class NotRelative(FirstGood):
    relative = True


class OtherTwin(DeepSets):
    def torch_forward(self, w, features, mask):
        return super().torch_forward(w, features, torch.ones_like(mask))


class Running(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x).cumsum(1)


class Forgetful(lsopt.Trainer):
    name = "forgetful"

    def initialise(self, task):
        self.velocity = 0
        return {"policy": task.initial()}

    def step(self, task, memory):
        self.velocity = getattr(self, "velocity", 0) + task.rng.normal(size=len(memory["policy"]))
        memory["policy"] = memory["policy"] + self.velocity


class TorchNoise(lsopt.Trainer):
    name = "torch-noise"

    def step(self, task, memory):
        memory["policy"] = torch.randn(len(memory["policy"])).numpy()  # fault


class Diverging(lsopt.Trainer):
    name = "diverging"

    def step(self, task, memory):
        memory["policy"] = memory["policy"] + np.inf


class Crashing(NKFormat):
    def read(self, text):
        return [int(text.content)]


class Lossy(NKFormat):
    def write(self, model):
        return super().write(type(model)(model.links, model.tables.round(1)))


BROKEN = [
    (WrongUpdate, "gains", "Wrong gain from `flip`: after step 1"),
    (WrongStart, "gains", "Wrong value from `reset`"),
    (UnseededInstances, "instances", "the instances of two runs with the same seed differ"),
    (RareGlobalDraw, "repeatability", "line {}, draws from the global generator of np.random"),
    (GlobalSearch, "repeatability", "line {}, draws from the global generator of random"),
    (TorchNoise, "repeatability", "line {}, draws from the global generator of torch"),
    (LateNan, "finite outputs", "Feature 'ratio' is NaN for move 0, after step 9"),
    (Position, "equivariance", "feature 'place' depends on the order"),
    (OutOfRange, "repeatability", "a move outside"),
    (OtherDistribution, "distribution", "but `log_probabilities` says"),
    (FirstGood, "equivariance", "depends on the order of the moves"),
    (NotRelative, "distribution", "It sets `relative`"),
    (OtherTwin, "torch twin", "`forward` and `torch_forward` differ"),
    (lsopt.ModuleNetwork(Running), "equivariance", "scores depend on the order"),
    (Forgetful, "resume", "A resumed run differs"),
    (Diverging, "repeatability", "NaN or infinite parameters"),
    (Crashing, "bad input", "raises ValueError"),
    (Lossy, "round trip", "other objectives"),
]


def marked_line(plugin):
    lines, first = inspect.getsourcelines(plugin)
    return first + next(i for i, line in enumerate(lines) if line.endswith("# fault\n"))


@pytest.mark.parametrize(("plugin", "check", "words"), BROKEN)
def test_a_broken_plugin_fails_with_its_fault(plugin, check, words):
    report = quick(plugin)
    last = report.findings[-1]
    assert (report.passed, last.check) == (False, check), str(report)
    assert (words.format(marked_line(plugin)) if "{}" in words else words) in last.detail


def test_assert_conforms_raises_the_report_and_a_declared_asymmetry_passes():
    with pytest.raises(AssertionError, match="equivariance: failed"):
        lsopt.testing.assert_conforms(Position, devices=())
    lsopt.testing.assert_conforms(type("Meant", (Position,), {"equivariant": False}), devices=())


class Widening(Raw):
    """Half the gain."""

    def encode(self, p, s, i):
        exact = np.float32(p.gains[i] * 0.5)
        return (lsopt.gain(p, i) * 0.5 + exact * np.float32(0),)  # fault


def test_the_kit_points_at_the_line_that_widens_float32():
    report = lsopt.testing.check(Widening, devices=["cpu"], speed=False)
    (advice,) = (finding for finding in report.findings if finding.status == "advice")
    assert report.passed and advice.check == "float32"
    assert advice.detail.count(__file__) == 1 and f"line {marked_line(Widening)}:" in advice.detail


def test_the_command_reports_each_namesake_and_exits_by_the_verdict(cli, monkeypatch):
    reports = cli("plugins", "check", "nk", "--quick", "--json")["reports"]
    assert {report["kind"] for report in reports} == {"format", "problem"}
    monkeypatch.setattr(NK, "flip", WrongUpdate.flip)
    assert "Wrong gain" in cli("plugins", "check", "nk:n=9,k=2", "--kind=problem", code=1).output
    assert "Did you mean 'tabu'" in cli("plugins", "check", "tabuu", code=2).output
