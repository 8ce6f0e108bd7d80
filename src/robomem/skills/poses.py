"""Where the hand goes in each skill, for the scripted skills and the expert alike."""

import math
from typing import NamedTuple

import numpy as np

from robomem.core.conventions import Array
from robomem.sim.arm import Arm
from robomem.sim.geometry import UP, product, rotated, rotation_by, yaw_of
from robomem.sim.grains import DIP_METRES
from robomem.sim.simulation import Simulation
from robomem.sim.things import SLOT_JITTER, YAW_JITTER, Item, Site
from robomem.skills.grasps import Grasp
from robomem.skills.motion import hand_rotation, rotation_towards

STANDOFF = 0.07
POUR_ANGLE = math.radians(85)
POUR_SPEED = 0.2  # a quicker turn shifts the bottle in the fingers, which would count the pours
WIPE_SPEED = 0.25
TIP_ANGLE, TIP_SPEED = math.radians(72), 0.35  # of a scoop
_HALF_STROKE, _PRESS = np.array([0, 0.035, 0]), 0.001
_AFTER_TIPPING = np.array([-0.075, 0, 0.11])  # from the bowl, clear of the cameras' view of it
_LOOKOUT = np.array([-0.05, 0, 0.19])  # from a bin's floor; the camera is ahead of the hand
_HANDLE_LEAN, _DOOR_TOP_LEAN = math.radians(55), math.radians(20)
_SIDE_ENTRY_LEAN = math.radians(50)


def is_reachable(sim: Simulation, item: Item, hiding_place: Site | None = None) -> bool:
    site = sim.site_of(item)
    if hiding_place or (site and site.place.is_opaque):
        return site is hiding_place
    if item.is_off_scene or sim.cover_at(item.position) not in (None, item):
        return False
    if site is None:
        return True
    return site.openness > 0.5 and not site.place.is_deep and not site.place.is_entered_from_side


def lookout(site: Site) -> Grasp:
    """Where the wrist camera sees all of a bin."""
    return Grasp(site.slot(len(site.place.slots) // 2) + _LOOKOUT, hand_rotation(0))


def handle_rotation(site: Site) -> Array:
    """A hinged door's tab turns as it opens, and the hand turns part of the way with it."""
    assert site.place.door
    share = site.openness if site.place.door.hinged else 1.0
    lean = _DOOR_TOP_LEAN + share * (_HANDLE_LEAN - _DOOR_TOP_LEAN)
    return rotation_towards(-site.front, lean)


def handle_ahead(site: Site, openness: float) -> Array:
    """Where the handle will be a little further on its way to `openness`."""
    door = site.place.door
    assert door
    ahead = door.travel * min(max(openness - site.openness, -0.1), 0.1)
    if not door.hinged:
        return site.handle + ahead * site.front
    turn = rotation_by(0.6 * ahead * site.rotation[:, 1])
    return site.door_origin + rotated(turn, site.handle - site.door_origin)


def levelled(arm: Arm, item: Item, rotation: Array) -> Array:
    """The hand's rotation nearest to `rotation` at which the held item lies flat."""
    axes = product(rotation, arm.rotation.T, item.rotation)
    nearest = axes[:, np.abs(axes[2]).argmax()]
    return product(rotation_by(np.cross(nearest * np.sign(nearest[2]), UP)), rotation)


def release_pose(arm: Arm, item: Item, site: Site, slot: Array, jitter: Array) -> Grasp:
    """Where to let go of the held item. `jitter` moves it in x, y and yaw, each from -1 to 1."""
    place = site.place
    in_hand = product(arm.rotation.T, item.rotation)
    offset = rotated(arm.rotation.T, item.position - arm.position)
    if place.door:
        rotation = rotation_towards(-site.front)
    else:  # square with the table, as spawned items are
        twist = yaw_of(product(hand_rotation(0), in_hand)[:, 0])
        rotation = hand_rotation(YAW_JITTER * jitter[2] - math.remainder(twist, math.pi))
    rotation = levelled(arm, item, rotation)
    if place.is_entered_from_side:
        rotation = product(rotation_by(_SIDE_ENTRY_LEAN * site.rotation[:, 1]), rotation)

    centre = slot.copy()
    centre[:2] += SLOT_JITTER * jitter[:2]
    centre[2] += item.half_height(product(rotation, in_hand)) + 0.002
    position = centre - rotated(rotation, offset)
    if place.is_deep:  # the palm does not fit, so the item drops the rest of the way
        position[2] = max(position[2], site.floor[2] + place.depth - 0.015)
    return Grasp(position, rotation)


def pour_rotations(arm: Arm, bottle: Item, target: Item | Site) -> tuple[Array, Array, Array]:
    """Upright, tipped, and the shift from where the bottle tips to where it comes upright."""
    upright = levelled(arm, bottle, hand_rotation(0))
    # The bottle's foot swings outwards, so the arm stays over the middle of the table.
    outwards = math.copysign(1, target.top[1] - arm.base[1])
    tipped = product(rotation_by([outwards * POUR_ANGLE, 0, 0]), upright)
    return upright, tipped, np.array([0, outwards * 0.04, 0.09])


class ToolPoses:
    """The hand's poses that put a held tool's foot at a point."""

    def __init__(self, arm: Arm, tool: Item) -> None:
        self.upright = levelled(arm, tool, hand_rotation(0))
        self._foot_in_hand = rotated(arm.rotation.T, tool.foot - arm.position)

    def at(self, foot: Array, turn: Array | None = None) -> tuple[Array, Array]:
        """Position and rotation, with the tool upright or turned from there."""
        rotation = self.upright if turn is None else product(turn, self.upright)
        return foot - rotated(rotation, self._foot_in_hand), rotation


def stroke_ends(target: Item | Site) -> tuple[Array, Array]:
    """Of one wipe across the middle of it."""
    return target.top - _HALF_STROKE - _PRESS * UP, target.top + _HALF_STROKE - _PRESS * UP


class ScoopPath(NamedTuple):
    """The points that a scoop's foot passes, and its turn over the bowl."""

    dip: Array
    over: Array
    tip: Array
    end: Array


def scoop_path(jar: Site, bowl: Site) -> ScoopPath:
    return ScoopPath(
        dip=jar.floor + 0.6 * DIP_METRES * UP,
        over=bowl.top + 0.06 * UP,
        tip=rotation_by([math.copysign(TIP_ANGLE, bowl.top[1]), 0, 0]),
        end=bowl.top + _AFTER_TIPPING,
    )
