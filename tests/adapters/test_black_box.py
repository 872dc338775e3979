"""On a fitness function, only what a method looks at is computed, and every real call is counted."""

import functools
import time

import numpy as np
import pytest

import lsopt
from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from support import TINY, agent_for, make, names, parameters

N, BUDGET = 24, 200
ONE_EPISODE = {"test_instances": 1, "restarts": 1, "device": "debug"}


class Counting:
    """A rugged function that counts the rows that it is given."""

    def __init__(self, size=N):
        self.couplings = np.random.default_rng(0).normal(size=(size, size))
        self.calls = 0
        self.problem = lsopt.FunctionProblem(self, n=size, name="counting")
        assert self.calls <= 64
        self.calls = 0

    def __call__(self, bits):
        self.calls += len(bits)
        return ((bits @ self.couplings) * bits).sum(axis=1)


def roll(agent, found, params, budget, device="debug", starts=1):
    episodes = Episodes.of(np.arange(len(found)), starts, 7)
    return evaluator_for(agent, found, open_device(device, 1)).run(params, episodes, budget, Keep(True))


def calls_of(size=N, **method):
    """The real calls of one episode beside that for its start, and the evaluations that it reports."""
    function = Counting(size)
    found = make([function.problem], 1)
    agent = agent_for(found, **method)
    rollouts = roll(agent, found, parameters(agent, found), Budget(evaluations=BUDGET))
    calls = function.calls - 1
    assert rollouts.scores[0] == pytest.approx(function(rollouts.kept["bits"][:, :size]))
    return calls, rollouts.evaluations.sum()


@pytest.mark.parametrize("search", names(lsopt.LocalSearch))
def test_every_search_keeps_its_budget_of_real_calls(search):
    plugin = lsopt.create(lsopt.LocalSearch, search)
    size = 10 if plugin.looks_ahead else N
    calls, reported = calls_of(size, optimizer=search)
    assert BUDGET - 55 < calls == reported <= BUDGET


@pytest.mark.parametrize(
    "parts",
    [{"encoder": name} for name in names(lsopt.Encoder)] + [{"head": name} for name in names(lsopt.Head)],
    ids=str,
)
def test_every_encoder_and_head_keeps_its_budget_of_real_calls(parts):
    calls, reported = calls_of(12, **parts)
    assert calls == reported <= BUDGET and calls


@pytest.mark.parametrize("method", ["one-plus-one-ea", "iterated-local-search:kick=3"])
def test_a_test_adds_only_the_start_and_the_final_check(method):
    function = Counting(100)
    result = lsopt.evaluate(method, function.problem, evaluations=BUDGET, test_instances=2, restarts=3)
    assert 6 * (BUDGET - 10) < result.runs[0].test.evaluations == function.calls - 6 * 2 <= 6 * BUDGET


@pytest.mark.parametrize("policy", names(lsopt.ShippedPolicy))
def test_every_shipped_policy_keeps_its_budget_of_real_calls(policy):
    function = Counting(10)
    try:
        result = lsopt.evaluate(policy, function.problem, evaluations=BUDGET, **ONE_EPISODE)
    except lsopt.InputError as refusal:  # such as that of a policy for clauses
        assert function.calls == 0 and "counting" in str(refusal)
    else:
        assert 0 < result.runs[0].test.evaluations == function.calls - 2 <= BUDGET


def test_the_clock_cuts_a_long_step_short(monkeypatch):
    """On a flat function, a step of first improvement reads every gain."""
    calls = []
    problem = lsopt.FunctionProblem(lambda bits: (calls.append(len(bits)), np.zeros(len(bits)))[1], n=100)
    monkeypatch.setattr(time, "perf_counter", lambda: float(len(calls)))
    result = lsopt.evaluate("first-improvement", problem, time_limit=20, **ONE_EPISODE)
    assert result.runs[0].test.evaluations == 19


def test_a_method_that_cannot_afford_one_step_is_refused():
    for method in (
        "nk-best",
        "general",
        "lookahead-tabu:tenure=1,any_weight=0,free_weight=0,breadth_weight=0",
    ):
        function = Counting(BUDGET + 1)
        with pytest.raises(lsopt.InputError, match="one step on a function of 201 bits takes"):
            lsopt.evaluate(method, function.problem, evaluations=BUDGET, test_instances=1, device="debug")
        assert function.calls == 0


class Nosy(lsopt.LocalSearch):
    """Reads gains in each of its three methods, draws as it goes, and claims to look at nothing."""

    name = "nosy"

    def state(self, shape):
        return {"total": (np.float64, 1)}

    def start(self, p, s):
        s.total[0] = p.gains[1]

    def choose(self, p, s):
        s.total[0] += p.gains[lsopt.below(p, p.n)]
        return int(abs(s.total[0])) % p.n

    def moved(self, p, s, move):
        s.total[0] += p.gains[(move + 1) % p.n]


class Idle(lsopt.LocalSearch):
    name = "idle"

    def choose(self, p, s):
        return lsopt.STAY if p.step[0] else int(p.gains[0] > 0)


def test_calls_are_counted_whatever_a_search_claims_and_an_idle_one_ends():
    assert calls_of(optimizer=Nosy) == (BUDGET, BUDGET)
    assert calls_of(optimizer=Idle)[0] in (1, 2)


@pytest.mark.parametrize(
    ("method", "device"),
    [
        ("tabu", "cpu"),
        ("annealing", "cpu"),
        ("iterated-local-search", "cpu"),
        ("one-plus-one-ea", "cpu"),
        ("first-improvement", "debug"),
        ("one-comma-lambda", "debug"),
        ("lookahead-tabu:breadth_weight=0", "debug"),
        (Nosy, "debug"),
    ],
)
def test_a_function_gives_the_episodes_of_the_compiled_problem(method, device):
    compiled = make("nk:n=8,k=2", 3)
    problem = lsopt.FunctionProblem(lambda bits: bits.sum(axis=1), n=8)

    def millionths(instance, bits):
        return np.rint(instance.problem.objective(instance, bits) / instance.unit)

    given = Instances.of([problem.instance(functools.partial(millionths, compiled[i])) for i in range(3)])
    agent = agent_for(compiled, method)
    params, episodes = parameters(agent, compiled), Episodes.of(np.arange(3), 2, 7)
    ours, theirs = (
        evaluator_for(agent, found, open_device(where, 1)).run(params, episodes, Budget(12), Keep(True, True))
        for found, where in ((given, device), (compiled, "debug"))
    )
    for name in ("moves", "bits", "values", "scores"):
        np.testing.assert_array_equal(ours.kept[name], theirs.kept[name])
    if method in ("tabu", "first-improvement", "one-comma-lambda"):
        np.testing.assert_array_equal(ours.evaluations, theirs.evaluations)


def test_training_keeps_the_budget_too():
    result = lsopt.run(Counting().problem, evaluations=100, **TINY)
    assert result.train.evaluations == 96 * result.train.episodes


@pytest.mark.parametrize(("function", "variant"), [("OneMax", 1), ("2", 7), ("leadingones", 60)])
def test_the_ea_reaches_the_optimum_that_ioh_states(function, variant):
    ioh = pytest.importorskip("ioh")
    spec = f"ioh-pbo:function={function},n=12,variant={variant}"
    result = lsopt.evaluate("one-plus-one-ea", spec, evaluations=600, test_instances=1, restarts=3)
    theirs = ioh.get_problem(1 if function == "OneMax" else 2, variant, 12, ioh.ProblemClass.PBO)
    assert result.scores == pytest.approx(theirs.optimum.y)
    assert (
        result.problems[0].generate(None).model.state.evaluations
        == 4 * 13 + result.runs[0].test.evaluations + 6
    )


@pytest.mark.parametrize(
    ("options", "words"), [("function=OneMin", "OneMax"), ("function=NQueens,n=10", "n=10")]
)
def test_a_function_that_ioh_lacks_gets_one_message(cli, options, words):
    pytest.importorskip("ioh")
    assert words in cli("eval", "one-plus-one-ea", f"--problem=ioh-pbo:{options}", code=2).output
