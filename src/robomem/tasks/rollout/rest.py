"""Telling when a step would change nothing, so that a long wait needs no physics."""

import numpy as np

from robomem.sim.geometry import Floats
from robomem.sim.simulation import Simulation

DEAD_BAND = 1e-3  # of an action: 13 micrometres a step
_STILL_SPEED = 1e-3  # in metres or radians a second
_SETTLING_STEPS = 25  # longer than anything that a scorer counts


class RestDetector:
    """A scene is at rest once nothing has moved or been asked to move for a while.

    It stays so until an action leaves the dead band or changes a gripper, or `disturb` is called.
    """

    def __init__(self, sim: Simulation) -> None:
        self._velocities = sim.data.qvel
        self._grippers, self._motions = sim.robot.grippers, sim.robot.motions
        self._grips: list[int] = []
        self._still_steps = 0

    def disturb(self) -> None:
        self._still_steps = 0

    def lasts(self, action: Floats) -> bool:
        """Whether this step's physics can be skipped. Call it before every step."""
        grips = [(action[index] > 0) - (action[index] < 0) for index in self._grippers]
        is_still = (
            grips == self._grips
            and all(abs(action[index]) <= DEAD_BAND for index in self._motions)
            and np.abs(self._velocities).max() <= _STILL_SPEED
        )
        self._grips, self._still_steps = grips, self._still_steps + 1 if is_still else 0
        return self._still_steps > _SETTLING_STEPS
