"""Planners in the simulator: two that read the true state, and one that reads its cameras."""

import zlib
from typing import Protocol

import numpy as np

from robomem.core.subtask import Subtask
from robomem.policies.loop import DualLoop, PlannerCall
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


class LearnedPlanner:
    """Feeds a `DualLoop` from the simulator, drawing only the frames that its memory takes."""

    def __init__(self, loop: DualLoop) -> None:
        self._loop = loop

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env
        self._loop.reset()
        self.calls: list[PlannerCall] = []

    def subtask(self) -> str:
        loop, planner = self._loop, self._loop.planner
        seen = self._env.observe(planner.image_size, planner.cameras) if loop.wants_images else {}
        subtask = loop.step(seen)
        if loop.last_call and self.calls[-1:] != [loop.last_call]:
            self.calls.append(loop.last_call)
        return subtask
