"""The Gymnasium vector environment."""

import runpy
import sys

import gymnasium
import numpy as np
import pytest

import lsopt

WEIGHTS = np.array([3.0, -1, 4, -1, 5, -9])


def test_rewards_are_the_rises_of_the_best_score_and_features_are_the_gains():
    problem = lsopt.FunctionProblem(lambda bits: bits @ WEIGHTS, n=6)
    envs = lsopt.VectorEnv(problem, 3, steps=5, debug=True)
    observations, info = envs.reset(seed=0)
    assert observations in envs.observation_space and observations.shape == (3, 6, 2)
    bits = (observations[..., 0] * WEIGHTS < 0).astype(int)
    best, rng = bits @ WEIGHTS, np.random.default_rng(0)
    np.testing.assert_allclose(info["score"], best)
    for step in range(5):
        actions = rng.integers(6, size=3)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        bits[range(3), actions] ^= 1
        np.testing.assert_allclose(rewards, np.maximum(bits @ WEIGHTS - best, 0))
        best = np.maximum(best, bits @ WEIGHTS)
        gains = observations[..., 0] / np.abs(observations[..., :1, 0]) * WEIGHTS[0]
        np.testing.assert_allclose(gains, (1 - 2 * bits) * WEIGHTS, rtol=1e-5)
        assert (observations[range(3), actions, 1] == 1).all()
        assert not terminated.any() and truncated.all() == (step == 4)
    observations, rewards, _, truncated, _ = envs.step(actions)
    assert not (rewards.any() or truncated.any() or observations[..., 1].any())


def test_cartpole_follows_gymnasium_through_staggered_resets():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(lsopt.VectorEnv("cartpole", 5, debug=True))
    oracle, rng = gymnasium.make("CartPole-v1").unwrapped, np.random.default_rng(0)
    before, ended, lengths = envs.reset(seed=1)[0], np.zeros(5, bool), []
    for _ in range(60):
        actions = rng.integers(2, size=5)
        after, rewards, terminated, _, info = envs.step(actions)
        assert (np.abs(after[ended]) <= 0.05).all() and (rewards == ~ended).all()
        for i in np.flatnonzero(~ended):
            oracle.state, oracle.steps_beyond_terminated = before[i].astype(float), None
            expected, _, fallen, *_ = oracle.step(actions[i])
            np.testing.assert_allclose(after[i], expected, atol=1e-5)
            assert terminated[i] == fallen
        lengths += list(info["episode"]["l"][terminated]) if terminated.any() else []
        before, ended = after, terminated
    assert len(set(lengths)) > 2


def test_a_seed_decides_the_episodes_on_either_device():
    seen = []
    for seed, debug in (3, False), (3, True), (4, True):
        envs = lsopt.VectorEnv("nk", 2, instances=5, steps=2, debug=debug)
        seen.append([envs.reset(seed=seed)[0], *(envs.step([0, 7])[0] for _ in range(4))])
        kept = envs.reset(options={"reset_mask": np.array([False, True])})[0]
        assert (kept == seen[-1][-1]).all(axis=(1, 2)).tolist() == [True, False]
        envs.close()
    np.testing.assert_allclose(seen[0], seen[1], atol=1e-6)
    assert not np.allclose(seen[1], seen[2])


def test_bad_use_is_refused():
    with pytest.raises(lsopt.InputError, match="one size"):
        lsopt.VectorEnv("nk:n=9+nk:n=10", instances=2)
    envs = lsopt.VectorEnv("nk:n=4,k=1", 2, instances=1, debug=True)
    with pytest.raises(lsopt.InputError, match="reset before step"):
        envs.step([0, 0])
    envs.reset()
    for actions in [0, 4], [-1, 0], [0], [0.5, 1]:
        with pytest.raises(lsopt.InputError, match="2 actions, each an integer from 0 to 3"):
            envs.step(actions)


def test_without_gymnasium_the_name_loads_and_only_its_use_is_refused(monkeypatch):
    source = sys.modules[lsopt.VectorEnv.__module__].__file__
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    kind = runpy.run_path(source)["VectorEnv"]
    with pytest.raises(lsopt.InputError, match="needs Gymnasium"):
        kind("nk")


def test_each_environment_follows_its_own_seed():
    def two_episodes(seeds):
        env = lsopt.VectorEnv("nk:n=8,k=2", len(seeds), steps=1, instances=5, debug=True)
        first, actions = env.reset(seed=seeds)[0], np.zeros(len(seeds), int)
        env.step(actions)
        return np.stack([first, env.step(actions)[0]], axis=1)

    pair, triple = two_episodes([1, 2]), two_episodes(np.array([2, 3, 1]))
    np.testing.assert_array_equal(pair, triple[[2, 0]])
    assert not np.array_equal(*pair)
    with pytest.raises(lsopt.InputError, match="one for each"):
        lsopt.VectorEnv("nk:n=8,k=2", 3, instances=5, debug=True).reset(seed=[1, 2])
