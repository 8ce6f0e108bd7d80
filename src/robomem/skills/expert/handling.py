"""How the expert looks for items, moves them, and works doors."""

import math

import numpy as np

from robomem.core.conventions import Array
from robomem.sim.geometry import UP, dot, length
from robomem.sim.things import Item, Site
from robomem.skills.expert.steering import (
    ARRIVED,
    FUNNEL_NECK,
    FUNNEL_SLOPE,
    SHUT_ON_NOTHING,
    Steering,
    ramp,
)
from robomem.skills.grasps import Grasp, grasp_from_above
from robomem.skills.motion import CAREFUL, CLOSE, CRUISE, OPEN
from robomem.skills.poses import STANDOFF, handle_ahead, handle_rotation, lookout, release_pose

_SHUT_ON_A_HANDLE = 0.017  # of one finger from the middle
_MOUTH_DEPTH = 0.17  # from where an item is set down in a microwave to the front of its door
_ARRIVING = 0.1


def look(hand: Steering, site: Site) -> Array:
    """From the rest pose a camera all but sees into the bin ahead, so it turns only on arrival."""
    arm, over = hand.arm, lookout(site)
    if length((over.position - arm.position)[:2]) < _ARRIVING:
        return hand.come_down_on(over, neck=0.02)
    way = over.position.copy()
    way[1] = arm.position[1] + np.clip(way[1] - arm.position[1], -_ARRIVING, _ARRIVING)
    return hand.come_down_on(Grasp(way, arm.rest_rotation), neck=0.02)


def pick(hand: Steering, item: Item, hiding_place: Site | None) -> Array:
    """Until the camera is over a `hiding_place`, the way does not depend on what lies where."""
    grasp, crossing = grasp_from_above(hand.sim, item), None
    if grasp is None:
        return hand.go_home()
    if hiding_place:
        x, y, _ = np.abs(hiding_place.local(hand.arm.position))
        crossing, (half_x, half_y) = lookout(hiding_place).position[2], hiding_place.place.half_size
        if x > half_x or y > half_y or hand.arm.position[2] > crossing + 0.015:
            return look(hand, hiding_place)
        crossing -= 0.02
    if hand.can_close_on(grasp):
        return hand.close_on(grasp)
    return hand.come_down_on(grasp, crossing=crossing)


def place(hand: Steering, item: Item, site: Site) -> Array:
    sim, arm = hand.sim, hand.arm
    # No camera shows which slot is an item's own.
    slot = min(sim.free_slots(item, site), key=lambda one: length((one - item.position)[:2]))
    release = release_pose(arm, item, site, slot, np.zeros(3))
    is_safe = site.place.is_deep or sim.are_in_contact(item, site)
    if hand.error(release) < ARRIVED * (2.2 if is_safe else 1):
        hand.grip = OPEN
        return hand.towards(release.position, release.rotation, CAREFUL)
    if site.place.is_entered_from_side:
        return _enter_from_side(hand, release, site)
    position = release.position.copy()
    if site.place.is_deep and abs(position[1]) > 0.1:
        # Straight in from the front, so that the camera passes over no other basket.
        aside = abs(position[1] - arm.position[1])
        position[0] += (_lane(hand) - position[0]) * ramp(aside, 0.03, 0.07)
    return hand.come_down_on(Grasp(position, release.rotation))


def leave(hand: Steering, site: Site) -> Array:
    """Get away from an item that has been set down."""
    arm = hand.arm
    if site.place.is_entered_from_side and _is_inside(hand, site):
        height = min(arm.position[2] + 0.03, site.floor[2] + 0.075)
        out = np.append((arm.position + 0.05 * site.front)[:2], height)
        return hand.towards(out, arm.rotation, hand.speed_to_let_go)
    if site.place.is_deep and abs(site.floor[1]) > 0.1:
        home = arm.rest_position.copy()
        home[1] += (site.floor[1] - home[1]) * ramp(_lane(hand) - arm.position[0], 0.02, 0.06)
        return hand.go_home(home)
    return hand.go_home()


def move_door(hand: Steering, site: Site, openness: float) -> Array:
    """Open (1) or close (0) a drawer or door by its handle."""
    arm, left = hand.arm, abs(openness - site.openness)
    handle = Grasp(site.handle, handle_rotation(site))
    distance = length(handle.position - arm.position)
    grips = distance < 0.035 and SHUT_ON_NOTHING < arm.fingers[0] < _SHUT_ON_A_HANDLE
    if grips and left > 0.03:
        hand.grip = CLOSE
        ahead = handle_ahead(site, openness + math.copysign(0.03, openness - 0.5))
        goal = ahead + 0.7 * (arm.position - handle.position)
        return hand.towards(goal, handle.rotation, CAREFUL)
    if left < (0.15 if openness else 0.08):
        if distance > STANDOFF - 0.015:
            return hand.go_home()
        out = arm.position - STANDOFF * arm.rotation[:, 2]
        return hand.towards(out, arm.rotation, hand.speed_to_let_go)
    if hand.can_close_on(handle):
        return hand.close_on(handle)
    axis = handle.rotation[:, 2]
    back = min(STANDOFF, FUNNEL_SLOPE * max(hand.lateral_error(handle, axis) - FUNNEL_NECK, 0))
    speed = CAREFUL + (CRUISE - CAREFUL) * ramp(distance, 0.05, 0.09)
    return hand.towards(handle.position - back * axis, handle.rotation, speed)


def _enter_from_side(hand: Steering, release: Grasp, site: Site) -> Array:
    depth = dot(hand.arm.position - release.position, site.front)
    way_in = _MOUTH_DEPTH * site.front + 0.03 * UP
    share = ramp(depth, 0, _MOUTH_DEPTH)
    lateral_error = hand.error(Grasp(release.position + share * way_in, release.rotation))
    if lateral_error > 0.06 and not _is_inside(hand, site):
        return hand.come_down_on(Grasp(release.position + way_in, release.rotation))
    share -= 0.25 * (1 - ramp(lateral_error, 0.012, 0.03))
    speed = CAREFUL + (CRUISE - CAREFUL) * ramp(depth, 0.03, 0.06)
    return hand.towards(release.position + max(share, 0) * way_in, release.rotation, speed)


def _is_inside(hand: Steering, site: Site) -> bool:
    depth, across, height = site.local(hand.arm.position)
    return bool(abs(depth) < 0.2 and abs(across) < site.place.half_size[1] and height < 0.12)


def _lane(hand: Steering) -> float:
    return float(hand.arm.rest_position[0]) + 0.02
