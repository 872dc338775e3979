"""Functions, torch modules and Gymnasium environments as plugins, against the compiled evaluator."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch

import lsopt
from lsopt.data.instances import Instances
from lsopt.engine import stepwise
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.selection import evaluator_for, open_device
from lsopt_plugins.networks.deepsets import DeepSets
from support import TINY, TINY_FLAGS, agent_for, make, names, parameters

WEIGHTS = np.arange(-3.0, 7.0)


def linear(bits):
    return bits @ WEIGHTS


def torch_linear(bits):
    return bits @ bits.new_tensor(WEIGHTS)


def small_module(inputs, outputs):
    return torch.nn.Sequential(torch.nn.Linear(inputs, 4), torch.nn.Tanh(), torch.nn.Linear(4, outputs))


def roll(agent, found, params, budget=Budget(), device="cpu", features=False):
    keep = Keep("bits" in found.problems[0].provides, True, int(features))
    episodes = Episodes.of(np.arange(len(found)), 2, 7)
    return evaluator_for(agent, found, open_device(device, 1)).run(params, episodes, budget, keep)


def assert_same_episodes(ours, theirs, kept=("moves", "bits")):
    for name in kept:
        np.testing.assert_array_equal(ours.kept[name], theirs.kept[name])
    for name in ("steps", "moves", "evaluations", "terminated"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


class UncompiledDeepSets(DeepSets):
    compiled = False


def test_a_torch_network_gives_the_episodes_of_the_compiled_one(monkeypatch):
    monkeypatch.setattr(stepwise, "_WORKSPACE_BYTES", 40_000)  # several batches, the last one short
    problem = lsopt.create(lsopt.Problem, "nk")
    models = [make(f"nk:n={n},k=8", 1).problems[0].generate(np.random.default_rng(n)) for n in (12, 20, 9)]
    found = Instances.of([problem.instance(model) for model in models])
    agents = [agent_for(found, network=network) for network in (UncompiledDeepSets, DeepSets)]
    params = parameters(agents[1], found, 3, spread=0.3)
    ours, theirs = (roll(agent, found, params, Budget("1N"), features=True) for agent in agents)
    assert_same_episodes(ours, theirs, ("moves", "bits", "values", "features"))


class Pooling(torch.nn.Module):
    """Padding would change its mean, and its branch on a value keeps it from being vectorised."""

    def __init__(self):
        super().__init__()
        self.own, self.mixed = torch.nn.Linear(2, 1), torch.nn.Linear(2, 1)

    def forward(self, x):
        sign = 1 if self.own.bias.item() > 0 else -1
        return sign * torch.sin(self.own(x) + self.mixed(x.mean(1, keepdim=True)))


def test_a_module_never_sees_padding_and_is_left_unchanged():
    module = Pooling()
    before = torch.nn.utils.parameters_to_vector(module.parameters()).detach().clone()
    network = lsopt.ModuleNetwork(module).bind(2, lsopt.Shape(9, 9, np.int64))
    np.testing.assert_array_equal(network.initial(np.random.default_rng(0)), before)
    features, sizes = torch.linspace(-2, 2, 96).view(3, 2, 16), [9, 4, 9]
    scores = network.torch_forward(before, features, torch.arange(16) < torch.tensor(sizes)[:, None])
    for row, size in enumerate(sizes):
        torch.testing.assert_close(scores[row, :size], module(features[None, row, :, :size].mT)[0, :, 0])
    result = lsopt.run(network=lsopt.ModuleNetwork(module), **TINY, steps=4)
    assert not np.allclose(result.runs[0].weights, before)
    assert torch.equal(torch.nn.utils.parameters_to_vector(module.parameters()), before)
    trained = network.module(result.runs[0].weights)
    np.testing.assert_allclose(trained.own.weight.detach()[0], result.runs[0].weights[:2], rtol=1e-6)


@pytest.mark.parametrize("trainer", names(lsopt.Trainer))
def test_every_trainer_learns_a_torch_function_with_a_torch_module(trainer):
    problem = lsopt.FunctionProblem(torch_linear, n=10, library="torch")
    module = torch.nn.Linear(2, 1)
    module.weight.data = torch.tensor([[-0.01, 0.0]])  # it starts by taking the worst move
    settings = TINY | {"generations": 10, "restarts": 10, "validation_instances": 4, "steps": 6}
    result = lsopt.run(problem, network=lsopt.ModuleNetwork(module), optimizer=trainer, **settings)
    assert result.test.mean > 19  # the optimum is 21, and a random start has 7.5


def test_a_minimised_function_with_a_compiled_network_repeats_and_spares_global_generators():
    state = torch.get_rng_state()
    problem = lsopt.FunctionProblem(linear, n=10, sense="min")
    first, second = (lsopt.run(problem, optimizer="ppo-kl", **TINY, threads=count) for count in (1, 2))
    np.testing.assert_array_equal(first.runs[0].weights, second.runs[0].weights)
    lsopt.ModuleNetwork(small_module).bind(2, lsopt.Shape(9, 9, np.int64))
    assert torch.equal(state, torch.get_rng_state())
    found = lsopt.evaluate("tabu:tenure=2", problem, test_instances=2, time_limit=0.01, restarts=1)
    assert found.test.mean <= 6
    assert lsopt.evaluate("tabu:tenure=2", problem, test_instances=2).test.mean == 6


def test_two_functions_of_one_name_have_different_fingerprints():
    functions = (lambda bits: bits.sum(1), lambda bits: -bits.sum(1))
    first, second = (make([lsopt.FunctionProblem(f, n=6)], 1).fingerprints[0] for f in functions)
    assert first != second


@pytest.mark.parametrize(
    ("fitness", "words"),
    [
        (lambda bits: bits.sum(), "one number for each row"),
        (lambda bits: np.where(bits[:, 0], np.nan, 1), "is nan at the bits 1"),
        (torch_linear, "library='numpy'"),
    ],
)
def test_a_bad_function_gets_one_message(fitness, words):
    with pytest.raises(lsopt.PluginError, match=words):
        lsopt.run(lsopt.FunctionProblem(fitness, n=10), **TINY)


@pytest.mark.parametrize(
    ("network", "words"),
    [
        (
            lsopt.ModuleNetwork(torch.nn.Linear(5, 1)),
            r"must map shape \(2, 32, 2\) to \(2, 32\), but it raised",
        ),
        (lsopt.ModuleNetwork(torch.nn.Linear(2, 3)), r"returned shape \(2, 32, 3\)"),
        (lsopt.ModuleNetwork(torch.nn.Tanh()), "no parameter"),
        (torch.nn.Linear(2, 1), "Wrap it in lsopt.ModuleNetwork"),
    ],
)
def test_a_bad_module_gets_one_message(network, words):
    with pytest.raises(lsopt.InputError, match=words):
        lsopt.run(network=network, **TINY)


def test_gym_episodes_match_a_plain_gymnasium_loop(monkeypatch):
    seeds = []
    reset = gymnasium.wrappers.TimeLimit.reset
    monkeypatch.setattr(
        gymnasium.wrappers.TimeLimit,
        "reset",
        lambda env, seed: (seeds.append(seed), reset(env, seed=seed))[1],
    )
    found = make("gym:limit=15", 4)
    agent = agent_for(found, network=lsopt.ModuleNetwork(torch.nn.Linear(4, 2, bias=False)))
    weights = np.array([[0, 0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 0, 0, 0, -1, -1]], float)
    rollouts = roll(agent, found, weights, Budget(40))
    for job, seed in enumerate(seeds[:]):
        environment = gymnasium.make("CartPole-v1", max_episode_steps=15)
        observation, total, terminated, truncated = environment.reset(seed=seed)[0], 0, False, False
        while not (terminated or truncated):
            move = (weights[job % 2].reshape(2, 4) @ observation).argmax()
            observation, reward, terminated, truncated, _ = environment.step(move)
            total += reward
        assert (rollouts.scores.T.flat[job], rollouts.terminated.T.flat[job]) == (total, terminated)
    assert (rollouts.scores[0] == 15).all() and not rollouts.terminated[0].any()
    assert rollouts.terminated[1].all()


def test_an_environment_may_hand_its_seed_to_numpys_legacy_generator():
    class Legacy(gymnasium.Wrapper):
        def reset(self, seed):
            np.random.RandomState(seed)
            return super().reset(seed=seed)

    class Wrapped(lsopt.HostControlProblem):
        name = "wrapped"

        def make(self, gymnasium):
            return Legacy(gymnasium.make("CartPole-v1"))

    found = make([Wrapped()], 4)
    agent = agent_for(found, network=lsopt.ModuleNetwork(torch.nn.Linear(4, 2, bias=False)))
    assert (roll(agent, found, np.zeros((1, 8)), Budget(3), "debug").scores == 3).all()


@pytest.mark.parametrize("trainer", names(lsopt.Trainer))
def test_every_trainer_runs_on_acrobot(cli, trainer):
    flags = ["--network=mlp:hidden=8", "--head=softmax", "--steps=6", *TINY_FLAGS, "--batch=2", "--json"]
    summary = cli("run", "--problem=gym:id=Acrobot-v1", f"--optimizer={trainer}", *flags)
    assert summary["test"]["mean"] == -6  # a reward of -1 a step, and the goal is further off
    assert summary["train"]["moves"] == 6 * summary["train"]["episodes"] > 0


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Pendulum-v1", "discrete actions"),
        ("FrozenLake-v1", "vector observations"),
        ("Acrobat-v1", "Acrobot"),
    ],
)
def test_an_unsuitable_environment_is_refused(cli, name, words):
    assert words in cli("run", f"--problem=gym:id={name}", code=2).output


def test_listing_plugins_imports_no_heavy_library():
    code = "import lsopt, sys; lsopt.installed(); lsopt.ModuleNetwork; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "gymnasium", "numba"} & set(loaded.split())


def test_a_function_can_be_looked_ahead_on():
    problem = lsopt.FunctionProblem(lambda bits: bits.sum(1), n=4)
    search = "lookahead-tabu:tenure=1,any_weight=0,free_weight=0.5,breadth_weight=0"
    assert lsopt.evaluate(search, problem, test_instances=1, restarts=3, device="debug").test.mean == 4
