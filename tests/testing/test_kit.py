"""The conformance kit passes every registered plugin, and names the fault of broken ones."""

import inspect
import random

import numpy as np
import pytest
import torch

import lsopt
from lsopt import lanes
from lsopt_plugins.encoders.lookahead import Lookahead
from lsopt_plugins.encoders.raw import Raw
from lsopt_plugins.formats.landscapes import NK as NKFormat
from lsopt_plugins.heads.softmax import Softmax
from lsopt_plugins.heads.sweep import Sweep
from lsopt_plugins.networks.deepsets import DeepSets
from lsopt_plugins.networks.oscillator import Oscillator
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


class NonsensePairs(NK):
    def update_pairs(self, p, i):
        lsopt.add_to_pair(p, i, (i + 1) % p.n, 123_456)


class StalePairs(NK):
    def update_pairs(self, p, i):
        pass


class EmptyPairs(NK):
    def fill_pairs(self, p):
        pass


class MissingLinks(NK):
    def structure(self, instance):
        pairs = instance.data["links"].reshape(instance.size, -1)[:, :2]
        return lsopt.Structure.of_terms(instance.size, 2 * np.arange(instance.size + 1), pairs.ravel())


class OneWayLinks(NK):
    def structure(self, instance):
        return lsopt.Structure(np.arange(instance.size + 1), np.roll(np.arange(instance.size), 1))


class ViolationsPerBit(NK):
    def violations(self, instance, bits):
        return np.zeros_like(bits)


class LowBound(NK):
    def bound(self, instance):
        return 1.0  # a score, where a value is meant


class UnknownSolver(NK):
    def solvers(self, instance):
        return ("anealing",)


def suite(problem, **method):
    grid = {"problems": [problem], "methods": [method]}
    return type("Planted", (lsopt.Suite,), {"name": "planted", "grid": lambda self: grid})


def search(choose):
    return type("Planted", (lsopt.LocalSearch,), {"name": "planted", "choose": choose})


def forgets_its_queue(self, p, s):
    lsopt.queue_restart(p)
    return 0


def queues_too_far(self, p, s):
    lsopt.queue_flip(p, p.n)
    return lsopt.QUEUED


def flips_by_itself(self, p, s):
    p.bits[0] ^= 1
    return lsopt.STAY


class OddBlocks(Sweep):
    def block_size(self, p):
        return 20


class LatePhase(Sweep):
    def begin_sweep(self, p, s):
        return p.step[0]


class NanRule(Oscillator):
    def forward_block(self, w, s, x, scores, first, count, stride):
        scores[count - 1] = np.nan


class OtherGain(Raw):
    shared_features = ("gain",)

    def encode(self, p, s, i):
        return (2 * lsopt.gain(p, i),)


class OtherByLink(Lookahead):
    def by_link(self):
        return Lookahead(lately=0).by_link()


class OtherTemperature(Softmax):
    def softmax_temperature(self):
        return 2.0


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
    (NonsensePairs(n=10, k=2), "pairs", "Wrong pair from `update_pairs`: after step 1"),
    (StalePairs(n=10, k=2), "pairs", "Wrong pair from `update_pairs`"),
    (EmptyPairs(n=10, k=2), "pairs", "Wrong pair from `fill_pairs`: at the start"),
    (MissingLinks(n=10, k=2), "structure", "but they are not linked"),
    (OneWayLinks(n=10, k=2), "structure", "at both of its ends"),
    (ViolationsPerBit(n=10, k=2), "claims", "one whole number"),
    (LowBound(n=10, k=2), "claims", "`bound` is 1.0"),
    (UnknownSolver(n=10, k=2), "claims", "Did you mean 'annealing'"),
    (suite("nkk", method="tabu"), "cells", "Unknown problem 'nkk'"),
    (suite("nk", method="tabuu"), "cells", "'tabuu'"),
    (suite("cartpole", encoder="tabu"), "cells", "has no meaning on problem cartpole"),
    (search(forgets_its_queue), "steps", "does not return lsopt.QUEUED"),
    (search(queues_too_far), "steps", "queues a bit outside"),
    (search(flips_by_itself), "steps", "changes p.bits"),
    (OddBlocks, "sweeps", "must be a multiple of 16"),
    (LatePhase, "sweeps", "must return 0 to 1"),
    (NanRule, "sweeps", "A score is NaN"),
    (OtherGain, "shared features", "that feature of raw is another one"),
    (OtherByLink, "by link", "differ in the features"),
    (OtherTemperature, "distribution", "is not the softmax"),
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


class LaneBound(lsopt.LocalSearch):
    """A random move, which the same draw picks otherwise in vectors. `share` narrows the choice."""

    name = "lane-bound"
    parameters = ("share",)
    share: float = lsopt.option(0.0, "How much the number of lanes narrows the choice.")

    def grid(self, size):
        return np.array([[self.share]])

    def choose(self, p, s):
        among = p.n if lanes.width() == 1 else max(1, int(p.n * (1 - p.params[0])))
        lsopt.queue_flip(p, (lsopt.below(p, among) + lanes.width()) % p.n)
        return lsopt.QUEUED


@pytest.mark.parametrize(("share", "passes"), [(0, True), (0.9, False), (1, False)])
def test_compiled_moves_may_differ_from_plain_ones_only_by_chance(share, passes):
    report = lsopt.testing.check(LaneBound(share=share), devices=["cpu"], speed=False)
    assert report.passed == passes, str(report)
    assert passes or "differ in their moves by step 1" in report.findings[-1].detail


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
