"""What a camera could see, found with single rays, which cost far less than a rendering."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.sim.geometry import length
from robomem.sim.shapes import SEEN_GROUPS

_SEEN = np.array(SEEN_GROUPS, np.uint8)


def in_frame(points: Array, eye: Array, rotation: Array, field_of_view: float) -> NDArray[np.bool_]:
    seen = (points - eye) @ rotation
    edge = -seen[..., 2:] * math.tan(math.radians(field_of_view) / 2)
    return np.asarray((np.abs(seen[..., :2]) < edge).all(axis=-1))


def clear_distance(model: mujoco.MjModel, data: mujoco.MjData, eye: Array, point: Array) -> float:
    """How far the eye sees towards a point before something is in the way."""
    direction = (point - eye) / length(point - eye)
    hit = mujoco.mj_ray(model, data, eye, direction, _SEEN, True, -1, None)
    return math.inf if hit < 0 else float(hit)
