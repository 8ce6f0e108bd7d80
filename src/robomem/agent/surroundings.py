"""What a driver supplies to an agent: a clock, a robot's shape and perhaps the true state."""

import math
from dataclasses import dataclass
from typing import Protocol, Self

from robomem.agent.clock import Clock
from robomem.core.conventions import ACTION_SIZE, CAMERAS_BY_ARMS, CONTROL_HZ, STATE_SIZE
from robomem.core.errors import InputError
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv
from robomem.tasks.evidence import EvidenceTracker


class TrueState(Protocol):
    """What a part is handed if it has the method `use_true_state`. Its score then says so.

    Both attributes are those of the present episode, from the part's `reset` on.
    """

    @property
    def env(self) -> TaskEnv: ...

    @property
    def evidence(self) -> EvidenceTracker: ...


@dataclass(frozen=True)
class Surroundings:
    control_hz: float = CONTROL_HZ
    clock: Clock | None = None  # without one, time stands still while a part thinks
    planner_timeout: float | None = None  # seconds without a good reply, before the robot is held
    cameras: tuple[str, ...] | None = None  # all that there are, if that is known
    true_state: TrueState | None = None
    sensors: tuple[str, ...] | None = None  # all that there are, if that is known

    def __post_init__(self) -> None:
        if not 0 < self.control_hz < math.inf:
            raise InputError(f"control_hz must be above 0, not {self.control_hz}.")


@dataclass(frozen=True)
class Embodiment:
    """The robot that an agent must fit, in a task or a robot file."""

    name: str
    cameras: tuple[str, ...]
    state_size: int
    action_size: int
    fps: float
    suite: str
    is_simulated: bool = False
    split: str = "standard"

    @classmethod
    def of_task(cls, task: Task, split: str = "standard") -> Self:
        sizes = task.arms * STATE_SIZE, task.arms * ACTION_SIZE
        cameras = CAMERAS_BY_ARMS[task.arms]
        return cls(
            f"task {task.id}",
            cameras,
            *sizes,
            CONTROL_HZ,
            task.suite,
            is_simulated=True,
            split=split,
        )
