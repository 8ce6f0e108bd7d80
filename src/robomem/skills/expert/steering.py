"""The moves that the expert's skills are made of. Each gives one step's action."""

import math

from robomem.core.conventions import Array
from robomem.sim.geometry import UP, dot, length, limited, turn_between
from robomem.sim.things import Item
from robomem.skills.grasps import Grasp
from robomem.skills.motion import CAREFUL, CLOSE, CRUISE, OPEN, Hand

# The hand comes down a funnel, whose wall rises this much for each metre that it is off the middle.
FUNNEL_SLOPE, FUNNEL_NECK = 4.0, 0.008
ARRIVED = 0.009  # near enough to close or open the fingers
# Of one finger from the middle.
_WIDE_OPEN, SHUT_ON_NOTHING = 0.034, 0.008
_SAG = 0.025  # how far under its way the hand may be and still move along it
_METRES_A_RADIAN = 0.06
_BRAKING = (0.05, 0.14)  # it slows down between these distances from a goal
_HOMING = 0.28  # so slow that it is near the rest pose for a second by the time it arrives


class Steering(Hand):
    def keep_hold(self) -> Item | None:
        """Begin a step with the fingers shut on what they hold, or else open."""
        held = self.sim.held_by(self.arm)
        self.grip = CLOSE if held else OPEN
        return held

    def can_close_on(self, grasp: Grasp) -> bool:
        """Fingers that have begun to close go on, unless they have missed."""
        finger = self.arm.fingers[0]
        reach = ARRIVED if finger > _WIDE_OPEN else 2 * ARRIVED
        return bool(finger > SHUT_ON_NOTHING and self.error(grasp) < reach)

    def close_on(self, grasp: Grasp) -> Array:
        self.grip = CLOSE
        return self.towards(grasp.position, grasp.rotation, CAREFUL)

    def come_down_on(
        self, goal: Grasp, neck: float = FUNNEL_NECK, crossing: float | None = None
    ) -> Array:
        """Cross at a height that clears everything, and sink as the hand lines up with the goal.

        `crossing` is that height, for a caller who knows better.
        """
        arm, position = self.arm, goal.position.copy()
        wall = FUNNEL_SLOPE * max(self.lateral_error(goal, UP) - neck, 0)
        if self._is_letting_go:
            wall = max(wall, 0.04)
        position[2] = min(crossing or self.safe_height(position), position[2] + wall)
        # From under the funnel's wall it rises first: a slanted way would drag or knock things.
        rising = ramp(position[2] - arm.position[2], _SAG, 2 * _SAG)
        position[:2] += rising * (arm.position - position)[:2]
        left = length(goal.position - arm.position)
        speed = CAREFUL + (CRUISE - CAREFUL) * ramp(left, *_BRAKING)
        action = self.towards(position, goal.rotation, speed)
        action[3:6] *= 1 - rising
        return action

    def safe_height(self, goal: Array) -> float:
        # A load has a margin of its own, and any higher the camera would see into baskets.
        clearance = self.clearance(goal) + (0 if self.sim.held_by(self.arm) else _SAG)
        return float(max(goal[2], self.arm.rest_position[2], clearance))

    def go_home(self, by: Array | None = None) -> Array:
        arm = self.arm
        if self._is_letting_go:
            return self.towards(arm.position + 0.05 * UP, arm.rotation, self.speed_to_let_go)
        home = Grasp(arm.rest_position if by is None else by, arm.rest_rotation)
        action = self.come_down_on(home, neck=0.03)
        speed = _HOMING + (CRUISE - _HOMING) * ramp(arm.distance_from_rest, 0.09, 0.14)
        action[:3] = limited(action[0], action[1], action[2], speed)
        return action

    @property
    def speed_to_let_go(self) -> float:
        return 0.05 + (CAREFUL - 0.05) * ramp(self.arm.fingers[0], 0.03, 0.038)

    def error(self, goal: Grasp) -> float:
        """In metres, with a turn counted as the way that the fingertips go."""
        turn = _METRES_A_RADIAN * angle_between(self.arm.rotation, goal.rotation)
        return math.hypot(length(goal.position - self.arm.position), turn)

    def lateral_error(self, goal: Grasp, axis: Array) -> float:
        """The error, but for its part along `axis`."""
        along = dot(goal.position - self.arm.position, axis)
        return math.sqrt(max(self.error(goal) ** 2 - along**2, 0))

    @property
    def _is_letting_go(self) -> bool:
        return bool(self.grip == OPEN and self.arm.fingers[0] < _WIDE_OPEN)


def angle_between(first: Array, second: Array) -> float:
    return math.hypot(*turn_between(first, second))


def ramp(value: float, low: float, high: float) -> float:
    """From 0 at `low` to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
