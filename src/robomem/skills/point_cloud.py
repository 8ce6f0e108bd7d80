"""Depth images as points in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.sim.geometry import product

Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class PointCloud:
    """In metres, in the world's frame, with z up."""

    points: Array  # (n, 3)
    viewpoints: Array  # (n, 3): the camera that saw each point, which tells outside from inside

    @classmethod
    def from_depth(
        cls, depth: Array, keep: Mask, position: Array, rotation: Array, field_of_view: float
    ) -> Self:
        """The kept pixels of an upright depth image, row by row.

        The camera looks along its -z with +y up, and `field_of_view` is vertical, in degrees.
        """
        height, width = depth.shape
        pitch = 2 * math.tan(math.radians(field_of_view) / 2) / height
        rows, columns = np.nonzero(keep)
        distance = depth[keep]
        right = (columns - (width - 1) / 2) * pitch * distance
        up = ((height - 1) / 2 - rows) * pitch * distance
        points = product(rotation, np.stack((right, up, -distance))).T + position
        return cls(points, np.broadcast_to(position, points.shape))

    @classmethod
    def joined(cls, clouds: Sequence["PointCloud"]) -> Self:
        points = np.concatenate([cloud.points for cloud in clouds])
        return cls(points, np.concatenate([cloud.viewpoints for cloud in clouds]))
