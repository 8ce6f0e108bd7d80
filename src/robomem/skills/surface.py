"""An object's whole surface, with normals, from the part of it that cameras saw."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from robomem.core.conventions import Array
from robomem.sim.geometry import product
from robomem.skills.point_cloud import PointCloud

_SPACING = 0.005
_ASSUMED_HEIGHT = 0.035
_NEIGHBOURS = 12
_BEARINGS = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_COMPASS = np.array([(math.cos(bearing), math.sin(bearing)) for bearing in _BEARINGS])


@dataclass(frozen=True)
class Surface:
    points: Array  # (n, 3), about evenly spread
    normals: Array  # (n, 3), outwards


def complete_surface(seen: PointCloud, rng: np.random.Generator) -> Surface:
    """Cameras above a table see tops and near sides. The rest is taken to be solid beneath them.

    So the section at each height is the outline of all that was seen at or above it. That is
    exact for boxes, tubs and bottles that stand, and too full under an overhang.
    """
    hidden, hidden_outwards = _walls_beneath(seen.points, rng)
    order = rng.permutation(len(seen.points))
    points = np.concatenate((seen.points[order], hidden))
    outwards = np.concatenate(((seen.viewpoints - seen.points)[order], hidden_outwards))
    kept = _one_per_voxel(points)  # what was seen comes first, and so wins
    return Surface(points[kept], _normals(points[kept], outwards[kept]))


def _walls_beneath(seen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Points round each section's outline, and for each a direction that leads outside."""
    points, outwards = [np.empty((0, 3))], [np.empty((0, 3))]
    seen = seen[np.argsort(-seen[:, 2], kind="stable")]
    # The farthest point in each direction is a corner of the convex outline.
    extents = product(_COMPASS, seen[:, :2].T)
    top, bottom = seen[0, 2], seen[-1, 2]
    if top - bottom < _ASSUMED_HEIGHT / 2:  # seen from straight above, as in a bin
        bottom = top - _ASSUMED_HEIGHT
    for height in np.arange(top - _SPACING, bottom, -_SPACING):
        above = np.count_nonzero(seen[:, 2] >= height)
        corners = seen[extents[:, :above].argmax(axis=1), :2]
        outline = _spread_along(corners, rng)
        points.append(np.column_stack((outline, np.full(len(outline), height))))
        outwards.append(points[-1] - [*corners.mean(axis=0), height])
    return np.concatenate(points), np.concatenate(outwards)


def _spread_along(corners: Array, rng: np.random.Generator) -> Array:
    loop = np.concatenate((corners, corners[:1]))
    travelled = np.concatenate(([0], np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()))
    stops = np.arange(rng.uniform(0, _SPACING), travelled[-1], _SPACING)
    return np.column_stack([np.interp(stops, travelled, loop[:, axis]) for axis in (0, 1)])


def _one_per_voxel(points: Array) -> NDArray[np.intp]:
    """The indices of the first point in each cube of a grid."""
    cells = ((points - points.min(axis=0)) / _SPACING).astype(np.intp)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    return np.unique(keys, return_index=True)[1]


def _normals(points: Array, outwards: Array) -> Array:
    """The direction in which each point's neighbours spread least."""
    nearest = KDTree(points).query(points, k=range(1, min(_NEIGHBOURS, len(points)) + 1))[1]
    patches = points[nearest]
    patches -= patches.mean(axis=1, keepdims=True)
    scatters = (patches[..., None] * patches[..., None, :]).sum(axis=1) / _SPACING**2
    axes, spreads, quaternion = np.empty((len(points), 9)), np.empty(3), np.empty(4)
    for found, scatter in zip(axes, scatters.reshape(-1, 9), strict=True):
        mujoco.mju_eig3(spreads, found, quaternion, scatter)  # as columns, the widest first
    normals = axes[:, 2::3]
    return np.where((normals * outwards).sum(axis=1, keepdims=True) < 0, -normals, normals)
