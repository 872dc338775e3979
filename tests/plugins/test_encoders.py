"""Every feature against a plain reimplementation, along real trajectories."""

import numpy as np
import pytest

import lsopt
from lsopt.catalog.specs import split_joined
from lsopt_plugins.encoders.tabu import Tabu
from support import agent_for, feature_gains, features_of, make, parameters, roll, states

ALL = "tabu+raw+ranked+zscore+context+history+lookahead"


def signed_ranks(gains):
    gains = gains.round(6)
    better, worse = gains[gains > 0], gains[gains < 0]
    return [(better <= g).mean() if g > 0 else -(worse >= g).mean() if g < 0 else 0 for g in gains]


def expected_features(instance, visited, moves, t):
    n, bits = instance.size, visited[t]
    gains = feature_gains(instance, bits)
    values = instance.problem.scores(instance, visited[: t + 1]) / instance.unit * instance.gain_scale
    ages, uses = np.full(n, t + 1000.0 * n), np.zeros(n)
    for step, move in enumerate(moves[:t]):
        since = step - (t - ages[move])
        uses[move] = 1 + uses[move] * n / (n + since)
        ages[move] = t - 1 - step
    uses *= n / (n + ages)
    seconds = np.array([feature_gains(instance, bits ^ flip) for flip in np.eye(n, dtype=np.int8)])
    np.fill_diagonal(seconds, -np.inf)
    rivals = (np.maximum(0, 1 - 1.5 * (seconds.max(axis=1, keepdims=True) - seconds) / 8) ** 8).sum(axis=1)
    gap = values.max() - values[-1]
    return {
        "gain": gains,
        "recency": 1 - np.minimum(ages, n) / n,
        "rank": signed_ranks(gains),
        "zscore": (gains - gains.mean()) / gains.std(),
        "progress": t / len(moves),
        "fitness": (values[-1] - values[0]) / n,
        "last_gain": values[-1] - values[-2] if t else 0,
        "gap": 2 * gap / (gap + 4),
        "beats_best": gains > gap + 1e-9,
        "fresh": 3 / (3 + ages),
        "recent": n / (n + 10 * ages),
        "remembered": n / (n + ages),
        "frequency": uses / (uses + 2),
        "follow_up": seconds.max(axis=1),
        "free_follow_up": seconds[:, ages >= 3].max(axis=1),
        "breadth": 4 * (rivals**0.25 - 1) - 1,
    }


@pytest.mark.parametrize(
    ("problem", "device"),
    [
        ("nk:n=19+nk:n=9", "cpu"),
        ("maxcut:n=18,degree=3+qubo:n=11", "cpu"),
        ("maxsat:n=7,ratio=5,weighted=true,hard=0.2+maxsat:n=6,k=4", "debug"),
        ("pubo:n=7+pubo:n=6,order=4", "debug"),
    ],
)
def test_features_follow_their_definitions(problem, device):
    found = make(problem)
    agent = agent_for(found, encoder=ALL, network="deepsets:hidden=2", head="softmax")
    rollouts = roll(agent, found, steps=24, features=True, device=device)
    for row in range(2):
        instance = found[row]
        visited, recorded = states(rollouts, row, instance.size), features_of(rollouts, agent, found, row)
        for t in (0, 1, 2, 9, 23):
            expected = expected_features(instance, visited, rollouts.kept["moves"][row], t)
            assert agent.encoders.features == list(expected)
            for (name, value), seen in zip(expected.items(), recorded[t], strict=True):
                np.testing.assert_allclose(seen[: instance.size], value, atol=2e-5, err_msg=f"{name} at {t}")


def test_ranks_of_a_large_instance_with_many_ties():
    found = make("maxcut:n=300,degree=5", 1)
    agent = agent_for(found, encoder="ranked+raw", network="deepsets:hidden=2", head="softmax")
    for ranks, gains in features_of(roll(agent, found, steps=60, features=True), agent, found, 0)[:, :, :300]:
        np.testing.assert_allclose(ranks, signed_ranks(gains), atol=1e-6)


class Doubled(Tabu):
    name = "doubled"

    def encode(self, p, s, i):
        return 2 * lsopt.gain(p, i), 0


@pytest.mark.parametrize(
    ("encoders", "names"),
    [
        ("raw+tabu", ["gain", "recency"]),
        ("history+history", ["fresh", "recent", "remembered", "frequency"]),
        (
            "lookahead:lately=1+lookahead:lately=9",
            ["follow_up", "free_follow_up", "breadth", "free_follow_up#2"],
        ),
        ([Doubled, "raw", "tabu"], ["gain", "recency", "gain#2", "recency#2"]),
    ],
)
def test_joined_encoders_lose_no_feature_and_repeat_none(encoders, names):
    found = make("nk:n=11,k=2", 1)

    def features(encoder):
        agent = agent_for(found, encoder=encoder, network="deepsets:hidden=1", head="softmax")
        blind = np.zeros_like(parameters(agent, found))  # so that all take the same moves
        rollouts = roll(agent, found, blind, steps=9, features=True, device="debug")
        return agent.encoders.features, features_of(rollouts, agent, found, 0).swapaxes(0, 1)

    joined, columns = features(encoders)
    assert joined == names
    apart = [column.tobytes() for encoder in split_joined(encoders) for column in features(encoder)[1]]
    assert [column.tobytes() for column in columns] == list(dict.fromkeys(apart))
