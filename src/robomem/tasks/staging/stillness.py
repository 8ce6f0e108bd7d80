"""Telling when a step would change nothing, so that a long wait needs no physics."""

import numpy as np

from robomem.core.conventions import ACTION_SIZE, Array
from robomem.sim.simulation import Simulation

DEAD_BAND = 1e-3  # of an action: 13 micrometres a step
_STILL_SPEED = 1e-3  # in metres or radians a second
_SETTLING_STEPS = 25  # longer than anything that a scorer counts


class Stillness:
    """A scene is at rest once nothing has moved or been asked to move for a while.

    It stays so until an action leaves the dead band or changes a gripper, or `disturb` is called.
    """

    def __init__(self, sim: Simulation) -> None:
        self._velocities = sim.data.qvel
        self._grips = np.empty(0)
        self._still_steps = 0

    def disturb(self) -> None:
        self._still_steps = 0

    def lasts(self, action: Array) -> bool:
        """Whether this step's physics can be skipped. Call it before every step."""
        arms = action.reshape(-1, ACTION_SIZE)
        grips = np.sign(arms[:, -1])
        is_still = (
            np.abs(arms[:, :-1]).max() <= DEAD_BAND
            and np.array_equal(grips, self._grips)
            and np.abs(self._velocities).max() <= _STILL_SPEED
        )
        self._grips, self._still_steps = grips, self._still_steps + 1 if is_still else 0
        return self._still_steps > _SETTLING_STEPS
