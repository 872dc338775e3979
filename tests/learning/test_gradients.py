"""The policy gradient against the exact one, on a case small enough to enumerate."""

import itertools
import types

import numpy as np
import pytest
import torch

import lsopt
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.selection import open_device
from lsopt.learning import task as task_module
from lsopt.learning.gradients import ShardedDifferentiator
from lsopt.learning.task import TrainingTask
from lsopt.results.result import Cost
from lsopt_plugins.heads.softmax import Softmax
from lsopt_plugins.trainers import _advantages, ppo, reinforce
from lsopt_plugins.trainers._adam import Adam
from support import agent_for, feature_gains, make, parameters

N, STEPS = 3, 3


@pytest.fixture(scope="module")
def case():
    found = make(f"nk:n={N},k=1", 1)
    agent = agent_for(found, head="softmax")
    weights = torch.tensor(parameters(agent, found, spread=0.5)[0], requires_grad=True)
    instance, expected_return = found[0], 0
    for start, moves in itertools.product(
        itertools.product((0, 1), repeat=N), itertools.product(range(N), repeat=STEPS)
    ):
        visited, ages, chance = [np.array(start, np.int8)], np.full(N, N), 2.0**-N
        for move in moves:
            features = torch.tensor(np.array([[feature_gains(instance, visited[-1]), 1 - ages / N]]))
            scores = agent.network.torch_forward(weights, features, torch.ones(1, N, dtype=torch.float64))
            chance = chance * scores[0].softmax(0)[move]
            ages = np.where(np.arange(N) == move, 0, np.minimum(ages + 1, N))
            visited.append(visited[-1] ^ (np.arange(N) == move))
        expected_return += chance * instance.problem.scores(instance, np.array(visited)).max()
    exact = torch.autograd.grad(expected_return, weights)[0]
    task = TrainingTask(
        Evaluator(agent, found, open_device()), Budget(STEPS), lsopt.Plan(1, 150_000), 0, Cost()
    )
    return task, weights.detach(), float(expected_return.detach()), exact


def assert_close(estimate, exact, tolerance):
    assert (estimate - exact).norm() < tolerance * exact.norm()


@pytest.mark.parametrize("memory", [1 << 30, 1 << 20])
def test_reinforce_estimates_the_exact_gradient_also_from_a_sample_of_steps(case, memory, monkeypatch):
    monkeypatch.setattr(task_module, "RECORDING_BYTES", memory)
    task, weights, expected_return, exact = case
    recording = task.record(weights.numpy())
    assert recording.every == (1 if memory > 1 << 25 else STEPS)
    assert float(recording.returns.mean()) == pytest.approx(expected_return, abs=2e-3)
    advantage = (recording.returns - expected_return)[recording.episode].float()
    assert_close(
        reinforce.policy_gradient(task, recording, advantage, weights), exact, 0.05 * recording.every
    )


@pytest.mark.parametrize("credit", ["critic", "shared"])
def test_per_step_credit_keeps_the_direction(case, credit):
    task, weights, _, exact = case
    recording = task.record(weights.numpy(), repeats=4)
    if credit == "critic":
        advantage, explained = _advantages.against_critic(recording, {}, 1.0, 4)
        assert explained > 0.3
    else:
        advantage = _advantages.against_siblings(recording, 4)
    estimate = reinforce.policy_gradient(task, recording, advantage.float(), weights)
    assert_close(estimate / estimate.norm(), exact / exact.norm(), 0.05)


@pytest.mark.parametrize(
    "trainer", [ppo.PpoKl(epochs=1), ppo.PpoClip(epochs=1), ppo.PpoKl(preset="paper", epochs=1)], ids=repr
)
def test_the_first_ppo_update_follows_the_policy_gradient(case, trainer):
    task, weights, expected_return, exact = case
    recording = task.record(weights.numpy())
    adam, steps = Adam(weights.numpy(), {}, 0.01, "cpu"), []
    adam.ascend = steps.append
    trainer.improve(
        task, {"beta": 5.0}, recording, (recording.returns - expected_return)[recording.episode].float(), adam
    )
    assert_close(steps[0] * STEPS, exact, 0.15)


@pytest.mark.parametrize(
    "terms", [None, {}, {"penalty": 3.0}, {"clip": 0.1}, {"penalty": 500.0, "clip": 0.3}]
)
def test_the_compiled_surrogate_has_the_gradient_that_autograd_finds(terms):
    found = make("nk:n=19,k=1+nk:n=5,k=1")
    agent = agent_for(found, head="softmax")
    task = TrainingTask(Evaluator(agent, found, open_device()), Budget(9), lsopt.Plan(1, 300), 0, Cost())
    before = torch.tensor(parameters(agent, found, spread=0.5)[0])
    recording, rng = task.record(before.numpy()), np.random.default_rng(0)
    agent.head.temperature = 0.7
    decisions = torch.tensor(rng.permutation(len(recording)))
    advantage = torch.tensor(rng.normal(size=len(decisions))).float()
    old = None if terms is None else task.differentiator.log_probabilities(before, recording, decisions)
    arguments = before + torch.tensor(rng.normal(0, 0.1, len(before))), recording, decisions, advantage, old
    compiled = task.differentiator.surrogate_gradient(*arguments, **terms or {})
    in_torch = ShardedDifferentiator(agent, found.shape, open_device("debug"))
    assert_close(compiled, in_torch.surrogate_gradient(*arguments, **terms or {}), 2e-3)
    agent.head.softmax_temperature = lambda: None  # the same kernels of the network, under autograd's loss
    assert_close(compiled, task.differentiator.surrogate_gradient(*arguments, **terms or {}), 2e-5)


def test_a_head_with_another_distribution_is_not_taken_for_a_softmax():
    class Flat(Softmax):
        def log_probabilities(self, scores, mask):
            return (0 * scores).log_softmax(-1)

    assert (Softmax(temperature=2).softmax_temperature(), Flat().softmax_temperature()) == (2, None)


@pytest.mark.parametrize(
    ("preset", "problem", "validation", "expected"),
    [
        ("paper", "nk", None, 0.5),
        ("paper", "cartpole", None, 30),
        ("default", "nk", None, 30),
        ("paper", "nk", 7, 7),
    ],
)
def test_episode_credit_starts_from_one_half_only_as_published(preset, problem, validation, expected):
    task = types.SimpleNamespace(problems=[lsopt.create(lsopt.Problem, problem)], validation=validation)
    recording = types.SimpleNamespace(returns=torch.tensor([20.0, 40.0]))
    assert reinforce.Reinforce(preset=preset, credit="episode").expected_return(task, recording) == expected


def test_beta_moves_toward_the_target_within_bounds():
    trainer, memory = ppo.PpoKl(preset="paper"), {"beta": 0.5}
    assert [trainer.adapt(memory, kl)["beta"] for kl in (1e-5, 1e-4, 1e-3, 1e-3)] == [0.25, 0.25, 0.5, 1.0]
    assert max(trainer.adapt(memory, 1.0)["beta"] for _ in range(2000)) == 1e6


def test_discounted_sums_equal_the_plain_recurrence():
    terms = torch.tensor(np.random.default_rng(0).normal(size=(2, 37)))
    expected = [[sum(0.9**k * row[t + k] for k in range(37 - t)) for t in range(37)] for row in terms.numpy()]
    np.testing.assert_allclose(_advantages._discounted(terms, 0.9), expected)


def test_adam_equals_torchs_across_a_checkpoint():
    rng = np.random.default_rng(0)
    params, state = rng.normal(size=5), {}
    reference = torch.tensor(params, requires_grad=True)
    optimizer = torch.optim.Adam([reference], lr=0.1, maximize=True)
    for gradient in torch.tensor(rng.normal(size=(20, 5))):
        adam = Adam(params, state, 0.1, "cpu")
        adam.ascend(gradient)
        params, state = adam.numbers()
        reference.grad = gradient
        optimizer.step()
    np.testing.assert_allclose(params, reference.detach())
