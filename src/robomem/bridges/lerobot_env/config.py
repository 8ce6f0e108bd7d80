"""Registers `--env.type=robomem`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.envs.configs import EnvConfig

from robomem.bridges.lerobot_env.environment import LeRobotTask
from robomem.core.conventions import (
    ACTION_SIZE,
    CAMERA_PREFIX,
    CAMERAS_BY_ARMS,
    CONTROL_HZ,
    STATE_SIZE,
)
from robomem.core.errors import InputError
from robomem.tasks.catalog import select_tasks, shared_arms
from robomem.tasks.definition import Task
from robomem.tasks.dials import parse_dials


@EnvConfig.register_subclass("robomem")
@dataclass
class RobomemEnv(EnvConfig):
    task: str | None = None  # ids or YAML files, such as 4,7; the whole suite if left out
    suite: str = "arena"
    fps: int = CONTROL_HZ
    image_size: int = 256
    max_steps: int | None = None
    dials: str | None = None  # such as delay=600,load=2

    def __post_init__(self) -> None:
        if self.fps != CONTROL_HZ:
            raise InputError(f"The tasks run at {CONTROL_HZ} steps a second, not at {self.fps}.")
        arms = shared_arms(self._tasks())
        self.features = {
            "action": PolicyFeature(FeatureType.ACTION, (arms * ACTION_SIZE,)),
            "agent_pos": PolicyFeature(FeatureType.STATE, (arms * STATE_SIZE,)),
        }
        self.features_map = {"action": "action", "agent_pos": "observation.state"}
        for camera in CAMERAS_BY_ARMS[arms]:
            shape = (self.image_size, self.image_size, 3)
            self.features[f"pixels/{camera}"] = PolicyFeature(FeatureType.VISUAL, shape)
            self.features_map[f"pixels/{camera}"] = CAMERA_PREFIX + camera

    @property
    def gym_kwargs(self) -> dict[str, Any]:
        return {"image_size": self.image_size, "max_steps": self.max_steps}

    def create_envs(
        self, n_envs: int, use_async_envs: bool = False
    ) -> dict[str, dict[int, VectorEnv]]:
        """Each task is a group of its own, so that LeRobot reports it by its id."""
        in_processes = use_async_envs and n_envs > 1
        vector = partial(AsyncVectorEnv, context="spawn") if in_processes else SyncVectorEnv
        groups: dict[str, dict[int, VectorEnv]] = {}
        for task in self._tasks():
            makers = [partial(LeRobotTask, task, **self.gym_kwargs)] * n_envs
            groups[task.id] = {0: vector(makers, autoreset_mode=AutoresetMode.SAME_STEP)}
        return groups

    def _tasks(self) -> list[Task]:
        names = [name.strip() for name in (self.task or "").split(",") if name.strip()]
        return select_tasks(self.suite, names, parse_dials(self.dials))
