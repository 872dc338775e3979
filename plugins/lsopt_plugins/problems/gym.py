"""Gymnasium environments (Towers et al. 2024), stepped in Python."""

from typing import Any

import lsopt


class Gym(lsopt.HostControlProblem):
    """Any Gymnasium environment with vector observations and discrete actions. Needs the gym extra."""

    name = "gym"
    id: str = lsopt.option("CartPole-v1", "The environment's id. With module:id, the module registers it.")
    limit: int | None = lsopt.option(
        None, "The steps after which an episode is truncated; auto is the environment's, or 1000.", minimum=1
    )

    def imports(self) -> list[str]:
        return self.id.split(":")[:-1]

    def make(self, gymnasium: Any) -> Any:
        try:
            return gymnasium.make(self.id, max_episode_steps=self.limit, disable_env_checker=True)
        except (gymnasium.error.Error, ImportError) as error:
            raise lsopt.InputError(f"Gymnasium cannot make {self.id!r}: {error}") from error
