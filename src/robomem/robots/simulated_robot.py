"""The simulator behind LeRobot's `Robot` interface, to rehearse a run without hardware."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from robomem.agent.views import IMAGE_SIZE, View
from robomem.core.conventions import CAMERA_KEYS, CAMERAS_BY_ARMS, CONTROL_HZ, SIDES, STATE_KEY
from robomem.core.errors import InputError
from robomem.evaluation.episode import CurrentEnv
from robomem.robots.robot_file import Limits, RobotFile
from robomem.tasks.catalog import shared_arms
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

SIMULATED = "simulated"
_STATE = ("x", "y", "z", "rx", "ry", "rz", "finger_1", "finger_2")
_ACTIONS = ("dx", "dy", "dz", "drx", "dry", "drz", "gripper")


class SimulatedRobot:
    """Each command advances it by one step, and none does once its scorer has ended the episode."""

    env: TaskEnv

    def __init__(self, tasks: Mapping[str, Task]) -> None:
        arms = shared_arms(tasks.values())
        self._tasks, self._image_size, self._envs = tasks, IMAGE_SIZE, CurrentEnv()
        prefixes = [f"{side}_" for side in SIDES] if arms == 2 else [""]
        self.file = RobotFile(
            format=1,
            factory=SIMULATED,
            fps=CONTROL_HZ,
            cameras={name: name for name in CAMERAS_BY_ARMS[arms]},
            state=[prefix + name for prefix in prefixes for name in _STATE],
            actions={
                prefix + name: Limits(low=-1, high=1, hold=0)
                for prefix in prefixes
                for name in _ACTIONS
            },
            frozen_after=None,  # its cameras have no noise
        )
        self.action_features = dict.fromkeys(self.file.actions, float)
        self.is_connected = self.has_ended = False

    @property
    def observation_features(self) -> dict[str, Any]:
        images = dict.fromkeys(self.file.cameras, (self._image_size, self._image_size, 3))
        return {**dict.fromkeys(self.file.state, float), **images}

    @property
    def evidence(self) -> NoReturn:
        raise InputError("The evidence is tracked in `robomem eval`, and not on a robot.")

    def draw_for(self, views: Iterable[View]) -> None:
        """Draw at the largest size that a part asks for."""
        self._image_size = max((one.image_size or IMAGE_SIZE for one in views), default=IMAGE_SIZE)

    def set_up(self, task: str, trial: int) -> None:
        """What an operator does to a real table."""
        self.env, self.has_ended = self._envs.of(self._tasks[task]), False
        self.env.reset(seed=trial)
        self.get_observation()  # the first drawing is slow

    def connect(self, calibrate: bool = True) -> None:
        self.is_connected = True

    def get_observation(self) -> dict[str, Any]:
        seen = self.env.observe(self._image_size, list(self.file.cameras))
        state = dict(zip(self.file.state, seen[STATE_KEY].tolist(), strict=True))
        return state | {name: seen[CAMERA_KEYS[name]] for name in self.file.cameras}

    def send_action(self, action: dict[str, float]) -> dict[str, float]:
        if not self.has_ended:
            *_, ending = self.env.step([action[name] for name in self.file.actions])
            self.has_ended = bool(ending)
        return action

    def disconnect(self) -> None:
        self._envs.close()
        self.is_connected = False
