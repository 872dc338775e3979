"""Drive NK landscapes through Gymnasium's vector interface, with a hand-written policy."""

import lsopt

envs = lsopt.VectorEnv("nk:n=32,k=8", num_envs=64, encoder="tabu", instances=64)
observations, info = envs.reset(seed=0)
start, truncated = info["score"].mean(), [False]
while not any(truncated):
    gain, recency = observations[..., 0], observations[..., 1]
    actions = (gain - 10 * (recency > 0.85)).argmax(axis=1)
    observations, rewards, terminated, truncated, info = envs.step(actions)
print(f"mean best fitness: from {start:.3f} to {info['score'].mean():.3f}")
envs.close()
