"""The arena's five skills as functions of the present state alone, to teach a learned executor.

The scripted skills remember how far they have come, so they cannot say what to do in a state that
another policy has brought about. These can, and states that look alike get the same answer.
"""

import math

import numpy as np

from robomem.core.conventions import Array
from robomem.core.errors import unknown_choice
from robomem.core.subtask import Subtask
from robomem.sim.geometry import UP, length, limited, rotation_vector
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item, Site
from robomem.skills.grasps import Grasp, grasp_from_above
from robomem.skills.motion import CAREFUL, CLOSE, CRUISE, OPEN, Hand
from robomem.skills.poses import (
    POUR_ANGLE,
    POUR_SPEED,
    STANDOFF,
    handle_ahead,
    handle_rotation,
    is_reachable,
    pour_rotations,
    release_pose,
)

VERBS = ("pick", "place", "pour", "open", "close", "rest", "wait")
# The hand comes down a funnel, whose wall rises this much for each metre that it is off the middle.
_FUNNEL_SLOPE, _FUNNEL_NECK = 4.0, 0.008
_ARRIVED = 0.009  # near enough to close or open the fingers
_SAG = 0.025  # how far under its way the hand may be and still move along it
_METRES_A_RADIAN = 0.06
# Of one finger from the middle.
_WIDE_OPEN, _SHUT_ON_NOTHING, _SHUT_ON_A_HANDLE = 0.034, 0.008, 0.017
_MOUTH_DEPTH = 0.17  # from where an item is set down in a microwave to the front of its door
_TIPPING = math.radians(25)
_BRAKING = (0.05, 0.14)  # it slows down between these distances from a goal
_HOMING = 0.28  # so slow that it is near the rest pose for a second by the time it arrives


class StateFeedbackExpert:
    """Of a scene's one arm."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._arm, self._hand = sim, sim.arm, Hand(sim, sim.arm)

    def act(self, subtask: Subtask) -> Array:
        if subtask.verb not in VERBS:
            raise unknown_choice("skill that has corrections", subtask.verb, VERBS)
        sim, verb, held = self._sim, subtask.verb, self._sim.held
        thing, target = (
            sim.items.get(n) or sim.sites.get(n) for n in (subtask.thing, subtask.target)
        )
        self._hand.grip = CLOSE if held else OPEN
        if verb == "pick" and isinstance(thing, Item) and not held and is_reachable(sim, thing):
            return self._pick(thing)
        if verb == "place" and isinstance(target, Site) and target.openness > 0.5:
            return self._place(held, target) if held and held is thing else self._leave(target)
        if verb == "pour" and held and held is thing and target:
            return self._pour(held, target)
        if verb in ("open", "close") and isinstance(thing, Site) and thing.place.door and not held:
            return self._move_door(thing, float(verb == "open"))
        return self._go_home()

    def _pick(self, item: Item) -> Array:
        grasp = grasp_from_above(self._sim, item)
        if grasp is None:
            return self._go_home()
        return self._close_on(grasp) if self._can_close_on(grasp) else self._come_down_on(grasp)

    def _place(self, item: Item, site: Site) -> Array:
        release = release_pose(self._sim, self._arm, item, site, np.zeros(3))
        is_safe = site.place.is_deep or self._sim.are_in_contact(item, site)
        if self._error(release) < _ARRIVED * (2.2 if is_safe else 1):
            self._hand.grip = OPEN
            return self._hand.towards(release.position, release.rotation, CAREFUL)
        if site.place.is_entered_from_side:
            return self._enter_from_side(release, site)
        position = release.position.copy()
        if site.place.is_deep and abs(position[1]) > 0.1:
            # Straight in from the front, so that the camera passes over no other basket.
            aside = abs(position[1] - self._arm.position[1])
            position[0] += (self._lane - position[0]) * _ramp(aside, 0.03, 0.07)
        return self._come_down_on(Grasp(position, release.rotation))

    def _enter_from_side(self, release: Grasp, site: Site) -> Array:
        depth = float((self._arm.position - release.position) @ site.front)
        way_in = _MOUTH_DEPTH * site.front + 0.03 * UP
        share = _ramp(depth, 0, _MOUTH_DEPTH)
        astray = self._error(Grasp(release.position + share * way_in, release.rotation))
        if astray > 0.06 and not self._is_inside(site):
            return self._come_down_on(Grasp(release.position + way_in, release.rotation))
        share -= 0.25 * (1 - _ramp(astray, 0.012, 0.03))
        speed = CAREFUL + (CRUISE - CAREFUL) * _ramp(depth, 0.03, 0.06)
        return self._hand.towards(
            release.position + max(share, 0) * way_in, release.rotation, speed
        )

    def _leave(self, site: Site) -> Array:
        """Get away from an item that has been set down."""
        arm = self._arm
        if site.place.is_entered_from_side and self._is_inside(site):
            height = min(arm.position[2] + 0.03, site.floor[2] + 0.075)
            out = np.append((arm.position + 0.05 * site.front)[:2], height)
            return self._hand.towards(out, arm.rotation, self._speed_to_let_go())
        if site.place.is_deep and abs(site.floor[1]) > 0.1:
            home = arm.rest_position.copy()
            home[1] += (site.floor[1] - home[1]) * _ramp(self._lane - arm.position[0], 0.02, 0.06)
            return self._go_home(home)
        return self._go_home()

    def _pour(self, bottle: Item, target: Item | Site) -> Array:
        arm = self._arm
        upright, tipped, way_back = pour_rotations(arm, bottle, target)
        over = target.top + (2 * bottle.half_size[2] + 0.02) * UP
        over[2] = max(over[2], arm.rest_position[2] - 0.05)
        aside, tip = over + way_back, _angle_between(arm.rotation, upright)
        is_tipped, left = tip > 0.9 * POUR_ANGLE, length(aside - arm.position)
        if left < 0.04 or (arm.position[2] > aside[2] - 0.03 and tip > _TIPPING):
            turns_back = left < 0.03 or not is_tipped
            return self._hand.towards(aside, upright if turns_back else tipped, POUR_SPEED)
        if is_tipped:
            return self._hand.towards(aside, tipped, POUR_SPEED)
        if tip > _TIPPING or length(over - arm.position) < 0.025:
            return self._hand.towards(over, tipped, POUR_SPEED)
        return self._come_down_on(Grasp(over, upright), neck=0.03)

    def _move_door(self, site: Site, openness: float) -> Array:
        arm, left = self._arm, abs(openness - site.openness)
        handle = Grasp(site.handle, handle_rotation(site))
        distance = length(handle.position - arm.position)
        grips = distance < 0.035 and _SHUT_ON_NOTHING < arm.fingers[0] < _SHUT_ON_A_HANDLE
        if grips and left > 0.03:
            self._hand.grip = CLOSE
            ahead = handle_ahead(site, openness + math.copysign(0.03, openness - 0.5))
            goal = ahead + 0.7 * (arm.position - handle.position)
            return self._hand.towards(goal, handle.rotation, CAREFUL)
        if left < (0.15 if openness else 0.08):
            if distance > STANDOFF - 0.015:
                return self._go_home()
            out = arm.position - STANDOFF * arm.rotation[:, 2]
            return self._hand.towards(out, arm.rotation, self._speed_to_let_go())
        if self._can_close_on(handle):
            return self._close_on(handle)
        axis = handle.rotation[:, 2]
        back = min(STANDOFF, _FUNNEL_SLOPE * max(self._astray(handle, axis) - _FUNNEL_NECK, 0))
        speed = CAREFUL + (CRUISE - CAREFUL) * _ramp(distance, 0.05, 0.09)
        return self._hand.towards(handle.position - back * axis, handle.rotation, speed)

    def _can_close_on(self, grasp: Grasp) -> bool:
        """Fingers that have begun to close go on, unless they have missed."""
        finger = self._arm.fingers[0]
        reach = _ARRIVED if finger > _WIDE_OPEN else 2 * _ARRIVED
        return bool(finger > _SHUT_ON_NOTHING and self._error(grasp) < reach)

    def _close_on(self, grasp: Grasp) -> Array:
        self._hand.grip = CLOSE
        return self._hand.towards(grasp.position, grasp.rotation, CAREFUL)

    def _come_down_on(self, goal: Grasp, neck: float = _FUNNEL_NECK) -> Array:
        """Cross at a height that clears everything, and sink as the hand lines up with the goal."""
        arm, position = self._arm, goal.position.copy()
        # A load has a margin of its own, and any higher the camera would see into baskets.
        clearance = self._hand.clearance(position) + (0 if self._sim.held else _SAG)
        safe = max(position[2], arm.rest_position[2], clearance)
        wall = _FUNNEL_SLOPE * max(self._astray(goal, UP) - neck, 0)
        if self._hand.grip == OPEN and arm.fingers[0] < _WIDE_OPEN:
            wall = max(wall, 0.04)
        position[2] = min(safe, position[2] + wall)
        # From under the funnel's wall it rises first: a slanted way would drag or knock things.
        rising = _ramp(position[2] - arm.position[2], _SAG, 2 * _SAG)
        position[:2] += rising * (arm.position - position)[:2]
        left = length(goal.position - arm.position)
        speed = CAREFUL + (CRUISE - CAREFUL) * _ramp(left, *_BRAKING)
        action = self._hand.towards(position, goal.rotation, speed)
        action[3:6] *= 1 - rising
        return action

    def _go_home(self, by: Array | None = None) -> Array:
        arm = self._arm
        home = Grasp(arm.rest_position if by is None else by, arm.rest_rotation)
        if self._hand.grip == OPEN and arm.fingers[0] < _WIDE_OPEN:
            return self._hand.towards(
                arm.position + 0.05 * UP, arm.rotation, self._speed_to_let_go()
            )
        action = self._come_down_on(home, neck=0.03)
        left = length(arm.rest_position - arm.position)
        action[:3] = limited(action[:3], _HOMING + (CRUISE - _HOMING) * _ramp(left, 0.09, 0.14))
        return action

    def _speed_to_let_go(self) -> float:
        return 0.05 + (CAREFUL - 0.05) * _ramp(self._arm.fingers[0], 0.03, 0.038)

    def _is_inside(self, site: Site) -> bool:
        depth, across, height = (self._arm.position - site.floor) @ site.rotation
        place = site.place
        return bool(abs(depth) < 0.2 and abs(across) < place.half_size[1] and height < 0.12)

    def _error(self, goal: Grasp) -> float:
        turn = _METRES_A_RADIAN * _angle_between(self._arm.rotation, goal.rotation)
        return math.hypot(length(goal.position - self._arm.position), turn)

    def _astray(self, goal: Grasp, axis: Array) -> float:
        """The error, but for its part along `axis`."""
        along = float((goal.position - self._arm.position) @ axis)
        return math.sqrt(max(self._error(goal) ** 2 - along**2, 0))

    @property
    def _lane(self) -> float:
        return float(self._arm.rest_position[0]) + 0.02


def _angle_between(first: Array, second: Array) -> float:
    return length(rotation_vector(first @ second.T))


def _ramp(value: float, low: float, high: float) -> float:
    """From 0 at `low` to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
