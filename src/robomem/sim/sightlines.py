"""What a camera could see, found with single rays, which cost far less than a rendering."""

import math
from collections.abc import Iterable

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.geometry import Floats, length
from robomem.sim.shapes import SEEN_GROUPS

_SEEN = np.array(SEEN_GROUPS, np.uint8)


def in_frame(
    points: Iterable[Floats], eye: Array, rotation: Array, field_of_view: float
) -> list[Floats]:
    """Those of the points that lie in a camera's square picture."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    (eye_x, eye_y, eye_z), slope = eye.tolist(), math.tan(math.radians(field_of_view) / 2)
    inside = []
    for point in points:
        x, y, z = point[0] - eye_x, point[1] - eye_y, point[2] - eye_z
        edge = -slope * (c * x + f * y + i * z)
        if -edge < a * x + d * y + g * z < edge and -edge < b * x + e * y + h * z < edge:
            inside.append(point)
    return inside


def clear_distance(model: mujoco.MjModel, data: mujoco.MjData, eye: Array, point: Array) -> float:
    """How far the eye sees towards a point before something is in the way."""
    direction = point - eye
    direction /= length(direction)
    hit = mujoco.mj_ray(model, data, eye, direction, _SEEN, True, -1, None)
    return math.inf if hit < 0 else float(hit)
