"""A task under the names that LeRobot's evaluation reads."""

import multiprocessing
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from robomem.core.conventions import STATE_KEY, Image, Observation
from robomem.core.errors import InputError
from robomem.core.observations import images_in
from robomem.core.robot_spec import RobotSpec
from robomem.evaluation.episode import CurrentEnv
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv
from robomem.tasks.gym.spaces import numbers_space

STATE = "agent_pos"  # LeRobot calls it `observation.state`, and puts `observation.` before the rest
JOINTS = "joint_state"


def vector_sizes(robot: RobotSpec) -> dict[str, int]:
    """The size of each vector in an observation: all that a policy can learn from an export."""
    joints = sum(len(arm.rest_joints) for arm in robot.arms)
    return {STATE: robot.state_size, JOINTS: joints, **robot.sensors}


class LeRobotTask(gymnasium.Env[Observation, Any]):
    """Its scene is built at the first reset, because LeRobot makes every task's batch at once.

    `workers_freeze_prompt` says that LeRobot reads a worker process's prompt only at a reset.
    """

    metadata = TaskEnv.metadata | {"render_modes": ["rgb_array"]}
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
        self._robot = robot = task.robot
        self.task, self.task_description = task.id, ""
        self._max_episode_steps = max_steps or task.max_steps
        image = spaces.Box(0, 255, (image_size, image_size, 3), np.uint8)
        pixels = spaces.Dict(dict.fromkeys(robot.cameras, image))
        vectors = {name: numbers_space((size,)) for name, size in vector_sizes(robot).items()}
        self.observation_space = spaces.Dict({"pixels": pixels, **vectors})
        self.action_space = spaces.Box(-1, 1, (robot.action_size,), np.float32)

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
        return self._envs.of(self._task).sim.render(self._robot.cameras[0], self._image_size)

    def close(self) -> None:
        self._envs.close()

    def _observe(self) -> Observation:
        env = self._envs.of(self._task)
        seen, self.task_description = env.observe(self._image_size, self._robot.cameras), env.prompt
        joints = np.concatenate([arm.joints for arm in env.sim.arms])
        rows = {STATE: seen[STATE_KEY], JOINTS: joints, **env.sensor_rows(self._robot.sensors)}
        vectors = {name: row.astype(np.float32) for name, row in rows.items()}
        return {"pixels": images_in(seen), **vectors}
