"""A task under the names that LeRobot's evaluation reads."""

import multiprocessing
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from robomem.core.conventions import (
    ACTION_SIZE,
    CAMERA_KEYS,
    CAMERAS_BY_ARMS,
    STATE_KEY,
    STATE_SIZE,
    Image,
    Observation,
)
from robomem.core.errors import InputError
from robomem.evaluation.episode import CurrentEnv
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv


class LeRobotTask(gymnasium.Env[Observation, Any]):
    """Its scene is built at the first reset, because LeRobot makes every task's batch at once.

    `workers_freeze_prompt` says that LeRobot reads a worker process's prompt only at a reset.
    """

    metadata = TaskEnv.metadata
    render_mode = "rgb_array"

    def __init__(
        self,
        task: Task,
        image_size: int,
        max_steps: int | None,
        workers_freeze_prompt: bool = False,
    ) -> None:
        self._is_frozen = workers_freeze_prompt and multiprocessing.parent_process() is not None
        self._task, self._image_size, self._envs = task, image_size, CurrentEnv(max_steps)
        self._cameras = CAMERAS_BY_ARMS[task.arms]
        self.task, self.task_description = task.id, ""
        self._max_episode_steps = max_steps or task.max_steps
        image = spaces.Box(0, 255, (image_size, image_size, 3), np.uint8)
        state = spaces.Box(-2 * np.pi, 2 * np.pi, (task.arms * STATE_SIZE,), np.float32)
        pixels = spaces.Dict(dict.fromkeys(self._cameras, image))
        self.observation_space = spaces.Dict({"pixels": pixels, "agent_pos": state})
        self.action_space = spaces.Box(-1, 1, (task.arms * ACTION_SIZE,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        env = self._envs.of(self._task)
        env.reset(seed=seed)
        if self._is_frozen and len(env.episode.prompts) > 1:
            raise InputError(
                f"The prompt of task {self.task} changes during an episode, and LeRobot would keep "
                "showing the first. Give --eval.use_async_envs=false."
            )
        return self._observe(), {"is_success": False}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        _, reward, terminated, truncated, info = self._envs.of(self._task).step(action)
        return self._observe(), reward, terminated, truncated, {"is_success": False} | info

    def render(self) -> Image:
        return self._envs.of(self._task).sim.render("scene", self._image_size)

    def close(self) -> None:
        self._envs.close()

    def _observe(self) -> Observation:
        env = self._envs.of(self._task)
        seen, self.task_description = env.observe(self._image_size, self._cameras), env.prompt
        pixels = {name: seen[CAMERA_KEYS[name]] for name in self._cameras}
        return {"pixels": pixels, "agent_pos": seen[STATE_KEY]}
