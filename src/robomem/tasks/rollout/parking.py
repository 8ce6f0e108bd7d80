"""Holding the robot still through a wait, so that it can leave itself no note in the scene."""

import math

import numpy as np

from robomem.sim.geometry import Floats
from robomem.sim.simulation import Simulation
from robomem.tasks.acts import GESTURES, PAUSES
from robomem.tasks.scoring.scorer import Scorer

_MOST_STEPS_HOME = 200  # after which a hand that has not come back is parked all the same
# A parked hand sets off once its commanded speed, smoothed over half a second, is this share of
# full speed. That is more than any correction of a hand that holds its rest pose.
_SET_OFF, _SMOOTHING = 0.3, 0.1


class Parking:
    """At each wait, puts the scene back as it stood before the robot moved, and stops the physics.

    Only the items that the plan has moved since are set down anew, where the plan has them. So
    the scene during a wait follows from the plan alone, whatever the actions were or are.

    The arm is freed when its next step falls due. If nothing announces that, a policy could find
    it out by trying to move. There the arm stays parked until it sets off, and to set off too
    soon ends the episode.
    """

    def __init__(self, sim: Simulation, scorer: Scorer, rng: np.random.Generator) -> None:
        self._sim, self._scorer, self._rng = sim, scorer, rng
        self._is_unannounced = scorer.variant.has_unannounced_steps
        self._steps_away = 0
        self._speeds = np.zeros((len(sim.arms), 3))
        self._shifts = [range(sim.robot.action_size)[arm.action][:3] for arm in sim.robot.arms]
        self._free()

    def begins(self) -> bool:
        """Park if it is time to. Call it before the demonstrator's step."""
        scorer, sim = self._scorer, self._sim
        act = scorer.variant.acts.get(scorer.position)
        if sim.is_parked or not act or act.verb not in (*PAUSES, *GESTURES):
            return False
        self._steps_away += 1
        if not scorer.has_arrived and self._steps_away < _MOST_STEPS_HOME:
            return False
        sim.park(self._pose)
        *earlier, world = scorer.variant.worlds[self._freed_at : scorer.position + 1]
        for item in sorted({before.held for before in earlier if before.held}):
            sim.move_item(sim.items[item], world.locations[item], self._rng)
        scorer.note_parking()
        self._steps_away, self._speeds[:] = 0, 0
        return True

    def holds(self, action: Floats) -> bool:
        """Whether this step's action is to have no effect. Call it after the demonstrator's."""
        if not self._sim.is_parked:
            return False
        is_due = self._scorer.position not in self._scorer.variant.acts
        sets_off = self._sets_off(action) if self._is_unannounced else is_due
        if sets_off and is_due:
            self._free()
        elif sets_off:
            self._scorer.end_for_setting_off()
        return self._sim.is_parked

    def _sets_off(self, action: Floats) -> bool:
        for speed, shift in zip(self._speeds, self._shifts, strict=True):
            speed += _SMOOTHING * (action[shift.start : shift.stop] - speed)
        return any(math.hypot(*speed) > _SET_OFF for speed in self._speeds)

    def _free(self) -> None:
        self._sim.is_parked = False
        self._pose, self._freed_at = self._sim.pose(), self._scorer.position
