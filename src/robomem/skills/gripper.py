"""The room that the open gripper needs, as boxes in the frame of a grasp."""

import numpy as np

from robomem.core.conventions import Array
from robomem.sim.geometry import product, rotated
from robomem.sim.panda import FINGER_TRAVEL, FINGERTIP, GRIP_SITE, PALM
from robomem.skills.grasps import Grasp

OPENING = 2 * FINGER_TRAVEL
_MARGIN = 0.002
_FINGER_HALF_WIDTH, _FINGER_THICKNESS = 0.01, 0.011
_PALM_HALF_THICKNESS, _PALM_HALF_WIDTH = 0.032, 0.104
_WRIST_RADIUS, _WRIST = 0.055, -0.026 - GRIP_SITE
_PALM, _TIP = PALM - GRIP_SITE, FINGERTIP - GRIP_SITE
# The hand comes in along z, so each box reaches back over the way that it has come.
_WAY_IN = -0.2
REACH = -_WAY_IN + _WRIST_RADIUS

# Lowest and highest |x|, |y| and z of the fingers, the palm and the wrist.
_LOW = np.array([[0, FINGER_TRAVEL, _WAY_IN], [0, 0, _WAY_IN], [0, 0, _WAY_IN]]) - _MARGIN
_HIGH = _MARGIN + np.array(
    [
        [_FINGER_HALF_WIDTH, FINGER_TRAVEL + _FINGER_THICKNESS, _TIP],
        [_PALM_HALF_THICKNESS, _PALM_HALF_WIDTH, _PALM],
        [_WRIST_RADIUS, _WRIST_RADIUS, _WRIST],
    ]
)


def collides(grasp: Grasp, points: Array) -> bool:
    """Whether the open hand meets any of the points on its way to the grasp."""
    local = product(grasp.rotation.T, points.T) - rotated(grasp.rotation.T, grasp.position)[:, None]
    np.abs(local[:2], out=local[:2])
    near = local[:, (local < _HIGH.max(axis=0)[:, None]).all(axis=0)].T[:, None]
    return bool(((near > _LOW) & (near < _HIGH)).all(axis=2).any())
