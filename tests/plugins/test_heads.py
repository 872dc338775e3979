import numpy as np
import pytest
import torch
from scipy import stats

from support import agent_for, features_of, make, parameters, roll


@pytest.mark.parametrize(("size", "head"), [(9, "softmax"), (37, "softmax"), (37, "softmax:temperature=0.5")])
def test_softmax_draws_from_its_distribution(size, head):
    found = make(f"nk:n={size}", 1)
    agent = agent_for(found, head=head)
    weights = parameters(agent, found, spread=0.7)[0]
    rollouts = roll(agent, found, weights, steps=1, repeats=100_000, features=True)
    features = torch.tensor(features_of(rollouts, agent, found, 0))
    mask = torch.arange(found.shape.stride)[None] < size
    scores = agent.network.torch_forward(torch.tensor(weights).float(), features, mask)
    expected = (scores[0, :size].double() / agent.head.temperature).softmax(0).numpy()
    np.testing.assert_allclose(
        agent.head.log_probabilities(scores, mask).exp()[0, :size], expected, atol=1e-6
    )
    assert expected.max() > 1.5 * expected.min()
    counts = np.bincount(rollouts.kept["moves"][:, 0], minlength=size)
    assert stats.chisquare(counts, expected * counts.sum()).pvalue > 1e-3


def test_softmax_of_huge_scores_is_greedy():
    found = make("nk:n=37")
    greedy, sampling = agent_for(found), agent_for(found, head="softmax")
    weights = parameters(greedy, found, spread=0.3)[0]
    weights[-11:] *= 1e12
    moves = [roll(agent, found, weights, steps=10).kept["moves"] for agent in (greedy, sampling)]
    np.testing.assert_array_equal(*moves)


def test_argmax_breaks_ties_evenly():
    found = make("nk:n=37", 1)
    rollouts = roll(agent_for(found), found, np.zeros(166), steps=50, repeats=400)
    counts = np.bincount(rollouts.kept["moves"].ravel())
    assert len(counts) == 37
    assert stats.chisquare(counts).pvalue > 1e-3
