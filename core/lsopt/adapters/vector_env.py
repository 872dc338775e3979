"""Any problem as a Gymnasium vector environment, for other RL libraries to train on."""

import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np

from lsopt.adapters.control import import_gymnasium
from lsopt.catalog.specs import Spec, Specs, fitting, problems_of, split_joined
from lsopt.data.instances import Instances, Split, generated
from lsopt.data.splits import SPLITS
from lsopt.engine.batch import Episodes
from lsopt.engine.budget import Budget
from lsopt.engine.episode import OUT_OF_BUDGET, TERMINATED
from lsopt.engine.selection import open_device
from lsopt.engine.steering import Steering
from lsopt.errors import InputError, LsoptError
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.options import Option

# `help(lsopt)` loads every public name, so only making an environment may need the extra.
_Base: Any = import_gymnasium().vector.VectorEnv if importlib.util.find_spec("gymnasium") else object
_COUNT = Option(None, "", minimum=1, maximum=1_000_000, type=int)
_SEED = Option(None, "", minimum=0, type=int | None)


class VectorEnv(_Base):
    """`num_envs` episodes, each on an instance drawn from a split. They reset on the step after their end.

    Over bits, an observation is [move, feature], an action flips a bit, and a reward is the rise of the
    best score met. On a control task they are the task's own. `info["score"]` is the score so far.

    Args:
        problem: A problem or its spec.
        num_envs: The number of episodes under way.
        encoder: The encoders that give the features, joined by +.
        steps: The length of an episode: a number, or a multiple such as "4N".
        split: "train", "validation" or "test".
        instances: How many instances of the split to draw from.
        debug: Whether to run as plain Python.

    Example:
        >>> env = lsopt.VectorEnv("nk:n=32,k=8", num_envs=4)
        >>> observations, info = env.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = env.step(observations[..., 0].argmax(axis=1))
    """

    def __init__(
        self,
        problem: Spec | None = None,
        num_envs: int = 16,
        *,
        encoder: Specs | None = None,
        steps: int | str | None = None,
        split: Split = "train",
        instances: int | None = None,
        debug: bool = False,
    ) -> None:
        gymnasium = import_gymnasium()
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = _COUNT.parse("num_envs", num_envs)
        if split not in SPLITS:
            raise InputError(f"The split must be one of {', '.join(SPLITS)}, not {split!r}.")
        problems = problems_of(problem)
        specs = [None] if encoder is None else split_joined(encoder)
        encoders = [fitting(Encoder, spec, problems) for spec in specs]
        drawn = generated(
            problems, split, instances if instances is None else _COUNT.parse("instances", instances)
        )
        if np.ptp(drawn.sizes) or np.ptp(drawn.moves):
            raise InputError("A vector environment needs instances of one size.")
        held = drawn if drawn.resident else Instances(drawn.__getitem__, len(drawn))
        device = open_device("debug" if debug else "cpu", 1)
        self._steering = Steering(encoders, held, self.num_envs, Budget(steps), device)
        size, count = held.shape.size, self._steering.agent.feature_count
        shape = (size, count) if isinstance(problems[0], BitProblem) else (size * count,)
        spaces, batched = gymnasium.spaces, gymnasium.vector.utils.batch_space
        self.single_observation_space = spaces.Box(-np.inf, np.inf, shape, np.float32)
        self.single_action_space = spaces.Discrete(held.shape.moves)
        self.observation_space = batched(self.single_observation_space, self.num_envs)
        self.action_space = batched(self.single_action_space, self.num_envs)
        self._started = False
        self._own_generators: dict[int, np.random.Generator] = {}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start all episodes, or those under `options["reset_mask"]`.

        Args:
            seed: One seed for all environments, or one for each, which alone then decides its episodes.
            options: May hold "reset_mask".

        Returns:
            The observations, and `info`.
        """
        self._seed(seed)
        mask = (options or {}).get("reset_mask") if self._started else None
        self._begin(np.arange(self.num_envs) if mask is None else np.flatnonzero(mask))
        self._started = True
        return self._observations(), self._info()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._started:
            raise InputError("Call reset before step.")
        steering, actions, moves = self._steering, np.asarray(actions), self.single_action_space.n
        valid = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not valid or actions.min() < 0 or actions.max() >= moves:
            raise InputError(f"Pass {self.num_envs} actions, each an integer from 0 to {moves - 1}.")
        ended, before = np.flatnonzero(self._done()), steering.scores()
        steering.step(actions)
        rewards = steering.scores() - before
        self._begin(ended)
        done = self._done()
        return self._observations(), rewards, done == TERMINATED, done == OUT_OF_BUDGET, self._info()

    def close_extras(self, **ignored: Any) -> None:
        if hasattr(self, "_steering"):  # Gymnasium also closes an object whose construction failed
            self._steering.close()

    def _seed(self, seed: Any) -> None:
        if np.ndim(seed) == 0:
            super().reset(seed=_SEED.parse("The seed", seed))
            self._own_generators = self._own_generators if seed is None else {}
        elif len(seed) != self.num_envs:
            raise InputError(f"Pass one seed, or {self.num_envs}: one for each environment.")
        else:
            seeds = {row: _SEED.parse("A seed", own) for row, own in enumerate(seed) if own is not None}
            self._own_generators |= {row: np.random.default_rng(own) for row, own in seeds.items()}

    def _begin(self, rows: np.ndarray) -> None:
        if not len(rows):
            return
        episodes = self._drawn(self.np_random, len(rows))
        for place, row in enumerate(rows.tolist() if self._own_generators else ()):
            if row in self._own_generators:
                own = self._drawn(self._own_generators[row], 1)
                for name in ("instances", "start_keys", "move_keys"):
                    getattr(episodes, name)[place] = getattr(own, name)[0]
        self._steering.begin(rows, episodes)

    def _drawn(self, generator: np.random.Generator, count: int) -> Episodes:
        which = generator.integers(len(self._steering.instances), size=count)
        return Episodes.of(which, 1, int(generator.integers(1 << 62)))

    def _done(self) -> np.ndarray:
        return self._steering.slots.read("p.done")[:, 0]

    def _observations(self) -> np.ndarray:
        features = self._steering.features()
        if not np.isfinite(features).all():
            raise LsoptError("A feature is NaN or infinite. Run `lsopt plugins check` on any new plugin.")
        return features.reshape(self.observation_space.shape)

    def _info(self) -> dict[str, Any]:
        return {"score": self._steering.scores(), "_score": np.ones(self.num_envs, bool)}
