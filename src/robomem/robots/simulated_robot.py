"""The simulator behind LeRobot's `Robot` interface, to rehearse a run without hardware."""

from collections.abc import Mapping
from typing import Any, NoReturn

from robomem.agent.agent import Agent
from robomem.agent.views import IMAGE_SIZE
from robomem.core.conventions import STATE_KEY
from robomem.core.errors import InputError
from robomem.core.observations import images_in
from robomem.evaluation.episode import CurrentEnv
from robomem.robots.robot_file import Limits, RobotFile
from robomem.tasks.catalog import shared_robot
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

SIMULATED = "simulated"


class SimulatedRobot:
    """Each command advances it by one step, and none does once its scorer has ended the episode."""

    env: TaskEnv

    def __init__(self, tasks: Mapping[str, Task]) -> None:
        self.spec = spec = shared_robot(tasks.values())
        self._tasks, self._image_size, self._envs = tasks, IMAGE_SIZE, CurrentEnv()
        self.file = RobotFile(
            format=1,
            factory=SIMULATED,
            fps=spec.fps,
            cameras={name: name for name in spec.cameras},
            state=list(spec.state),
            actions=dict.fromkeys(spec.actions, Limits(low=-1, high=1, hold=0)),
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

    def equip_for(self, agent: Agent) -> None:
        """Draw at the largest size that a part asks for, and add the sensors that they ask for."""
        self._image_size = agent.image_size
        sensors = {
            name: [f"{name}.{index}" for index in range(self.spec.sensors[name])]
            for name in agent.sensors
        }
        self.file = self.file.model_copy(update={"sensors": sensors})

    def set_up(self, task: str, trial: int) -> None:
        """What an operator does to a real table."""
        self.env, self.has_ended = self._envs.of(self._tasks[task]), False
        self.env.reset(seed=trial)
        self.get_observation()  # the first drawing is slow

    def connect(self, calibrate: bool = True) -> None:
        self.is_connected = True

    def get_observation(self) -> dict[str, Any]:
        seen = self.env.observe(self._image_size, list(self.file.cameras))
        numbers = dict(zip(self.file.state, seen[STATE_KEY].tolist(), strict=True))
        for name, row in self.env.sensor_rows(self.file.sensors).items():
            numbers.update(zip(self.file.sensors[name], row.tolist(), strict=True))
        return numbers | images_in(seen)

    def send_action(self, action: dict[str, float]) -> dict[str, float]:
        if not self.has_ended:
            *_, ending = self.env.step([action[name] for name in self.file.actions])
            self.has_ended = bool(ending)
        return action

    def disconnect(self) -> None:
        self._envs.close()
        self.is_connected = False
