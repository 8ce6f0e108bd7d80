"""The two planners that read the true state: the upper bound, and the memoryless baseline."""

import zlib
from typing import Protocol

import numpy as np

from robomem.core.subtask import Subtask
from robomem.tasks.decisions import Moment
from robomem.tasks.env import TaskEnv


class Planner(Protocol):
    def reset(self, env: TaskEnv, seed: int) -> None: ...

    def subtask(self) -> str: ...


class OraclePlanner:
    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env

    def subtask(self) -> str:
        return str(self._env.next_subtask())


class BlindPlanner:
    """The oracle, except that a seeded coin makes each memory decision."""

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env
        coin = np.random.default_rng([zlib.crc32(f"blind {env.task.id}".encode()), seed])
        self._guesses: dict[int, Subtask] = {}
        for position in env.episode.decisions:
            options = env.decisions.options(Moment(env.episode.variant, position))
            self._guesses[position] = options[coin.integers(len(options))]

    def subtask(self) -> str:
        right, position = self._env.next_subtask(), self._env.scorer.position
        if position in self._guesses and right == self._env.episode.plan[position]:
            guess = self._guesses[position]
            return str(right if guess == right.motion else guess)
        return str(right)
