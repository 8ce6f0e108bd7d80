"""Planners in the simulator: two that read the true state, and one that reads its cameras."""

import zlib
from typing import Protocol

import numpy as np

from robomem.core.subtask import Subtask
from robomem.policies.loop import DualLoop, PlannerCall
from robomem.tasks.decisions import PlanStep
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
        self._coin = coin = np.random.default_rng(
            [zlib.crc32(f"blind {env.task.id}".encode()), seed]
        )
        self._guesses: dict[int, Subtask] = {}
        self._late_guesses: dict[int, Subtask] = {}
        for position in env.episode.decisions:
            options = env.decisions.options(PlanStep(env.episode.variant, position))
            self._guesses[position] = options[coin.integers(len(options))]

    def subtask(self) -> str:
        right, position = self._env.next_subtask(), self._env.scorer.position
        if not self._env.scorer.is_on_plan:
            return str(self._guess_off_plan(right, position))
        if position in self._guesses and right == self._env.episode.plan[position]:
            guess = self._guesses[position]
            return str(right if guess == right.motion else guess)
        return str(right)

    def _guess_off_plan(self, right: Subtask, position: int) -> Subtask:
        """After a mistake that was forgiven, it chooses as at a decision that offers `right`."""
        env = self._env
        if env.scorer.has_arrived and position not in self._late_guesses:
            moments = (PlanStep(env.episode.variant, at) for at in env.episode.decisions)
            offers = map(env.decisions.options, moments)
            options = next((one for one in offers if right.motion in one), [right])
            self._late_guesses[position] = options[self._coin.integers(len(options))]
        return self._late_guesses.get(position, right)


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
