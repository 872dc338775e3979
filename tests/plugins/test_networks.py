import numpy as np
import pytest
import torch

from lsopt.engine.selection import open_device
from lsopt.interfaces.agent import Shape
from lsopt.learning import passes
from lsopt_plugins.networks.deepsets import DeepSets
from support import agent_for, features_of, make, parameters, roll

SHAPE = Shape(37, 37, np.int32)
ACTIVATIONS = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "relu": lambda x: np.maximum(x, 0),
    "leaky-relu": lambda x: np.where(x > 0, x, 0.01 * x),
}


def plain_deepsets(network, weights, x):
    weights = list(weights)
    sizes = (*network.hidden, 1)
    for depth, outs in enumerate(sizes):

        def take(rows, outs=outs):
            return np.reshape([weights.pop(0) for _ in range(rows * outs)], (rows, outs))

        x = x @ take(x.shape[1]) + (x.mean(0) @ take(x.shape[1]) if network.remix else 0) + take(1)
        x = ACTIVATIONS[network.activation](x) if depth < len(network.hidden) else x
    assert not weights
    return x[:, 0]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"remix": False, "activation": "sigmoid", "hidden": "3"},
        {"activation": "relu", "hidden": "20x3"},
        {"activation": "leaky-relu", "hidden": "2x1x3"},
    ],
    ids=str,
)
def test_compiled_deepsets_equals_torch_and_the_formula(options):
    network = DeepSets(**options).bind(2, SHAPE)
    rng = np.random.default_rng(0)
    weights = torch.tensor(rng.normal(0, 0.7, len(network.initial(rng))))
    features = torch.tensor(rng.normal(0, 2, (4, 2, SHAPE.stride)), dtype=torch.float32)
    rows, sizes = torch.tensor([3, 0, 1, 2]), torch.tensor([37, 16, 1, 21])
    slopes = torch.tensor(rng.normal(size=(4, SHAPE.stride))) * (torch.arange(SHAPE.stride) < sizes[:, None])

    compiled, compiled_pull = passes.CompiledPasses(network, SHAPE, open_device())(
        weights, features, rows, sizes
    )
    automatic, automatic_pull = passes.autograd_passes(network, weights, features, rows, sizes)
    for i, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        expected = plain_deepsets(network, weights.numpy(), features[row, :, :size].T.numpy())
        np.testing.assert_allclose(automatic[i, :size].detach(), expected, atol=1e-4)
        np.testing.assert_allclose(compiled[i, :size].detach(), expected, atol=5e-4)
    expected = automatic_pull((automatic * slopes).sum())
    np.testing.assert_allclose(
        compiled_pull((compiled * slopes).sum()), expected, atol=5e-4 * expected.abs().max()
    )


def test_the_published_network_has_166_parameters():
    assert len(DeepSets().bind(2, SHAPE).initial(np.random.default_rng(0))) == 166


@pytest.mark.parametrize(
    ("problem", "network"), [("nk:n=37+nk:n=20", None), ("cartpole", None), ("cartpole", "mlp:hidden=19x7")]
)
def test_episodes_choose_the_move_that_torch_scores_highest(problem, network):
    found = make(problem, 4)
    agent = agent_for(found, network=network)
    weights = parameters(agent, found, spread=0.5)[0]
    rollouts = roll(agent, found, weights, steps=30, features=True)
    for row in range(4):
        steps = rollouts.steps[0, row]
        features = torch.tensor(features_of(rollouts, agent, found, row)[:steps])
        mask = (torch.arange(found.shape.stride) < found.sizes[row]).expand(steps, -1)
        scores = agent.network.torch_forward(torch.tensor(weights).float(), features, mask)[
            :, : found.moves[row]
        ]
        taken = scores[np.arange(steps), rollouts.kept["moves"][row, :steps]]
        assert (scores.max(1).values - taken).max() < 1e-3 < scores.std(1).mean()
