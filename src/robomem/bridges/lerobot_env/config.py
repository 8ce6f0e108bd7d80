"""Registers `--env.type=robomem`, with LeRobot 0.6 and 0.7."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymnasium.vector import VectorEnv
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.envs.configs import EnvConfig

from robomem.bridges.lerobot_env import envhub
from robomem.bridges.lerobot_env.environment import STATE, vector_sizes
from robomem.core.conventions import CAMERA_PREFIX, CONTROL_HZ
from robomem.core.errors import InputError
from robomem.tasks.catalog import shared_robot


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
        robot = shared_robot(envhub.named_tasks(self.task, self.suite, self.dials).values())
        self.features = {"action": PolicyFeature(FeatureType.ACTION, (robot.action_size,))}
        self.features_map = {"action": "action"}
        for name, size in vector_sizes(robot).items():
            self.features[name] = PolicyFeature(FeatureType.STATE, (size,))
            self.features_map[name] = f"observation.{'state' if name == STATE else name}"
        for camera in robot.cameras:
            shape = (self.image_size, self.image_size, 3)
            self.features[f"pixels/{camera}"] = PolicyFeature(FeatureType.VISUAL, shape)
            self.features_map[f"pixels/{camera}"] = CAMERA_PREFIX + camera

    @property
    def gym_kwargs(self) -> dict[str, Any]:
        names = ("task", "suite", "dials", "image_size", "max_steps")
        return {name: getattr(self, name) for name in names}

    def sim_settings(self) -> dict[str, Any]:
        """LeRobot 0.7 takes others' simulators as EnvHub files. This one is robomem's own."""
        file = Path(envhub.__file__)
        source = {"hub_path": f"{file.parent}:{file.name}", "trust_remote_code": True}
        options = self.gym_kwargs | {"workers_freeze_prompt": True}
        return {
            "type": "envhub",
            "task": self.task,
            "fps": self.fps,
            "control_mode": "delta",
            "semantics": "robomem-delta-v1",
            "kwargs": source | {"make_env_kwargs": options},
        }

    if not hasattr(EnvConfig, "sim_settings"):  # LeRobot 0.7 refuses a config with this method

        def create_envs(
            self, n_envs: int, use_async_envs: bool = False
        ) -> dict[str, dict[int, VectorEnv]]:
            tasks = envhub.named_tasks(self.task, self.suite, self.dials)
            groups = envhub.make_env(n_envs, use_async_envs, **self.gym_kwargs)
            return {tasks[name].id: group for name, group in groups.items()}
