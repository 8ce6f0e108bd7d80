"""Policies that know nothing. Whatever they score, the scorer gave away."""

import numpy as np

from robomem.core.conventions import ACTION_SIZE, Array
from robomem.tasks.env import TaskEnv


class IdlePolicy:
    """Holds still with the gripper open."""

    subtask = ""

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._arms = env.task.arms

    def act(self) -> Array:
        return np.tile([0.0] * (ACTION_SIZE - 1) + [-1.0], self._arms)

    def close(self) -> None:
        pass


class RandomPolicy:
    """Draws every action uniformly."""

    subtask = ""

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._random = np.random.default_rng([seed, *f"random {env.task.id}".encode()])
        self._size = env.action_size

    def act(self) -> Array:
        return self._random.uniform(-1.0, 1.0, self._size)

    def close(self) -> None:
        pass
