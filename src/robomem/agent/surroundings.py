"""What a driver supplies to an agent: a clock, its sensors' names and perhaps the true state."""

import math
from dataclasses import dataclass
from typing import Protocol

from robomem.agent.clock import Clock
from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError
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
