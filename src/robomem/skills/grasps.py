"""Where grasps come from.

Your own estimator is a function `(cloud, target, rng)` that returns a list of `Grasp`, best first.
`--grasps MODULE:FACTORY` names a function that returns it. `cloud.points` and `cloud.viewpoints`
have shape (n, 3), in metres in the world's frame: each point, and the camera that saw it. `target`
is a mask of the item's points. Draw from `rng` alone, so that episodes repeat. A grasp's position
lies between the finger pads, 15 mm short of their tips. An empty list is a miss, and a pick is
tried up to four times.
"""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from robomem.core.conventions import Array
from robomem.core.errors import InputError
from robomem.sim.geometry import UP, length, product, rotated, rotation_by, yaw_of
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item
from robomem.skills.motion import hand_rotation, rotation_towards

_DEPTH_METRES = 0.021  # below the item's top; the palm is 0.031 above the grip site
_WIDEST_METRES, _FUMBLE_METRES = 0.07, 0.055
# A pour shifts a bottle in the fingers by half a millimetre. Holds that differ by more hide that.
_SCATTER_METRES, _SCATTER_RADIANS = np.array([0.0045, 0, 0.0035]), math.radians(3)
# After any other pick, a perfect hold would show to a fiftieth of a millimetre where it was taken.
_LEAST_NOISE_METRES, _LEAST_NOISE_RADIANS = 0.0005, math.radians(0.5)


@dataclass(frozen=True)
class Grasp:
    """A pose of the grip site. The hand comes in along its z axis and closes along its y axis.

    Attributes:
        position: Shape (3,), in metres, in the world frame.
        rotation: Shape (3, 3). Its columns are the hand's axes in the world frame.
    """

    position: Array
    rotation: Array


@dataclass(frozen=True)
class GraspAttempt:
    item: str
    attempt: int  # from 1, within one pick
    succeeded: bool


class GraspSource(Protocol):
    def grasp(self, sim: Simulation, item: Item, rng: np.random.Generator) -> Grasp | None:
        """A grasp of the item as it lies now, or None if there is none. The hand is at rest."""

    def handle_grasp(self, ideal: Grasp, rng: np.random.Generator) -> Grasp:
        """The grasp to use on a drawer's or door's handle."""


class KnownGrasps:
    """Grasps from above, worked out from the item's true pose.

    Every grasp is then off by exactly `position_noise` metres and `angle_noise` radians, each in
    a random direction. No item is held perfectly, so that the hold tells nothing of the past.
    """

    def __init__(self, position_noise: float = 0.0, angle_noise: float = 0.0) -> None:
        if not (0 <= position_noise <= 0.05 and 0 <= angle_noise <= math.pi / 2):
            raise InputError("Grasp noise must be 0 to 50 mm and 0 to 90 degrees.")
        self._position_noise, self._angle_noise = position_noise, angle_noise

    def grasp(self, sim: Simulation, item: Item, rng: np.random.Generator) -> Grasp | None:
        ideal = grasp_from_above(sim, item)
        if ideal is None:
            return None
        if not _needs_wide_scatter(sim, item):
            metres = max(self._position_noise, _LEAST_NOISE_METRES)
            return _off_by(ideal, metres, max(self._angle_noise, _LEAST_NOISE_RADIANS), rng)
        position = ideal.position + rotated(ideal.rotation, _SCATTER_METRES * rng.uniform(-1, 1, 3))
        rotation = hand_rotation(_grasp_yaw(sim, item), _SCATTER_RADIANS * rng.uniform(-1, 1))
        return self.handle_grasp(Grasp(position, rotation), rng)

    def handle_grasp(self, ideal: Grasp, rng: np.random.Generator) -> Grasp:
        return _off_by(ideal, self._position_noise, self._angle_noise, rng)


def _off_by(ideal: Grasp, metres: float, radians: float, rng: np.random.Generator) -> Grasp:
    shift, axis = rng.normal(size=(2, 3))
    return Grasp(
        ideal.position + shift * (metres / length(shift)),
        product(rotation_by(axis * (radians / length(axis))), ideal.rotation),
    )


def grasp_from_above(sim: Simulation, item: Item) -> Grasp | None:
    """None if the item is too wide, as it lies."""
    if 2 * item.half_size[_narrowest_level_axis(item)] > _WIDEST_METRES:
        return None
    position = item.position + max(item.half_height() - _DEPTH_METRES, 0) * UP
    return Grasp(position, hand_rotation(_grasp_yaw(sim, item)))


def _narrowest_level_axis(item: Item) -> int:
    level = [axis for axis in (1, 0, 2) if abs(item.rotation[2, axis]) < 0.75]
    return min(level, key=lambda axis: item.half_size[axis])


def _grasp_yaw(sim: Simulation, item: Item) -> float:
    yaw = yaw_of(item.rotation[:, _narrowest_level_axis(item)]) % math.pi - math.pi / 2
    site = sim.site_of(item)
    if site and site.place.door:
        inward = yaw_of(rotation_towards(-site.front)[:, 0])
        return inward + math.remainder(yaw - inward, math.pi)
    return yaw


def _needs_wide_scatter(sim: Simulation, item: Item) -> bool:
    """Use shifts a bottle or a tool. After a long reach, a hold shows where it was taken."""
    reaches_far = "duster" in sim.items or len(sim.arms) > 1
    return item.grocery.is_tipped or item.grocery.shape == "brush" or reaches_far


class FumbledGrasps:
    """When it fumbles, each pick first closes on the air above its item, and has to recover."""

    def __init__(self, source: GraspSource) -> None:
        self._source, self.handle_grasp = source, source.handle_grasp
        self.reset(fumbles=False)

    def reset(self, fumbles: bool) -> None:
        self._fumbles, self._has_missed = fumbles, False

    def grasp(self, sim: Simulation, item: Item, rng: np.random.Generator) -> Grasp | None:
        grasp = self._source.grasp(sim, item, rng)
        self._has_missed = self._fumbles and not self._has_missed
        if grasp and self._has_missed:
            return Grasp(grasp.position + _FUMBLE_METRES * UP, grasp.rotation)
        return grasp
