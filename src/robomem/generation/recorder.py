"""Playing one episode under the oracle or its supervision, and recording it."""

import time
from typing import Any

from robomem.core.conventions import CONTROL_HZ
from robomem.data.store.demonstration import Demonstration, GraspTry
from robomem.generation.attempts import Attempt
from robomem.generation.drivers import DaggerDriver, Driver, SkillsDriver, stream
from robomem.generation.recording import Recording
from robomem.generation.rollouts import RolloutDriver
from robomem.generation.settings import GenerationSettings
from robomem.jobs.worker import heartbeat
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv


class PausingPlanner:
    """The oracle, late by a random time with each new subtask, while the arm holds still."""

    def __init__(self, longest_seconds: float) -> None:
        self._longest_steps = round(longest_seconds * CONTROL_HZ)

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env
        self._rng = stream("pause", env, seed)
        self.due = self._said = str(env.next_subtask())
        self._steps_left = 0

    def subtask(self) -> str:
        due = str(self._env.next_subtask())
        if due != self.due:
            self.due, self._steps_left = due, int(self._rng.integers(self._longest_steps + 1))
        if self._steps_left:
            self._steps_left -= 1
        else:
            self._said = due
        return self._said


def _driver_for(settings: GenerationSettings) -> Driver:
    if settings.agent:
        return RolloutDriver(settings.agent)
    return DaggerDriver(settings.corrections) if settings.corrections else SkillsDriver(settings)


class Recorder:
    """An attempt depends on the settings, the task and the seed alone."""

    def __init__(self, settings: GenerationSettings) -> None:
        self._planner = PausingPlanner(settings.pause)
        self._driver = _driver_for(settings)
        self._conditions, self._sensors = settings.conditions, settings.sensors or []
        self._env: TaskEnv | None = None

    def attempt(self, task: Task, seed: int) -> tuple[Attempt, Demonstration | None]:
        """Play an episode. It becomes a demonstration only if the scorer passes it."""
        start = time.process_time()
        if self._env is None or self._env.task != task:
            self._close_env()
            self._env = TaskEnv(task, cameras=False, split=self._conditions, sensors=self._sensors)
        recording, verdict = self._play(self._env, seed)
        grasps = tuple(
            GraspTry(grasp.item, grasp.attempt, grasp.succeeded) for grasp in self._driver.grasp_log
        )
        episode = recording.finish(grasps) if verdict["is_success"] else None
        attempt = Attempt(
            task=task.id,
            seed=seed,
            outcome=verdict["outcome"],
            reason=verdict["reason"],
            steps=self._env.steps,
            segments=len(episode.segments) if episode else 0,
            picks=sum(grasp.number == 1 for grasp in grasps),
            held_at_first_try=sum(grasp.number == 1 and grasp.success for grasp in grasps),
            held=sum(grasp.success for grasp in grasps),
            cpu_seconds=round(time.process_time() - start, 3),
        )
        return attempt, episode

    def close(self) -> None:
        self._close_env()
        if isinstance(self._driver, RolloutDriver):
            self._driver.close()

    def _close_env(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None

    def _play(self, env: TaskEnv, seed: int) -> tuple[Recording, dict[str, Any]]:
        observation, verdict = env.reset(seed=seed)
        self._planner.reset(env, seed)
        self._driver.reset(env, seed)
        recording = Recording(env)
        while not verdict:
            heartbeat()
            step = self._driver.step(self._planner.subtask())
            recording.add(observation, step, self._planner.due)
            observation, _, _, _, verdict = env.step(step.executed)
        return recording, verdict
