"""Where each geom falls in a camera's image, and which part of the image has to be drawn again.

A pose is 12 numbers: a rotation by rows, and then a position. A camera's pose is followed by its
focal length in pixels. A projection has the same form as a pose. It takes a point to (X, Y, Z),
where Z is the depth, and (X / Z, Y / Z) is the offset right and down from the image's centre.

A window is (left, top, right, bottom), counted in blocks of 4 x 4 pixels, without the last two.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    bits,
    clamp,
    floats,
    ints,
    lane_numbers,
    largest,
    maximum,
    where,
)
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    minus,
    plus,
    scaled,
    transformed,
    vector_at,
)

Window: TypeAlias = tuple[int, int, int, int]

NEAR, FAR = 0.01, 10.0  # metres; only what lies between them is drawn
# How far, in metres, filtering and the offset along the normal can spread a shadow.
_SHADOW_MARGIN = 0.012


class View(NamedTuple):
    """What a camera saw when it last drew."""

    camera: Floats  # (13,)
    projection: Floats  # (12,): of the world
    poses: Floats  # (geoms, 12)
    projections: Floats  # (geoms, 12)
    windows: Ints  # (geoms, 4)
    lowest: Floats  # (16,): the heights of the lowest points that it has shown


def blank_view(geoms: int) -> View:
    """Its camera is NaN, which equals no other, so that the first frame is drawn whole."""
    return View(
        camera=np.full(13, np.nan, np.float32),
        projection=np.zeros(12, np.float32),
        poses=np.zeros((geoms, 12), np.float32),
        projections=np.zeros((geoms, 12), np.float32),
        windows=np.zeros((geoms, 4), np.int32),
        lowest=np.zeros(16, np.float32),
    )


@kernel
def project(
    view: View,
    camera: NDArray[np.float64],
    rotations: NDArray[np.float64],
    positions: NDArray[np.float64],
    bounds: Floats,
    geoms: Ints,
    light: Floats,
    size: int,
) -> Window:
    """Bring a view up to date for some geoms, and return the window in which it has changed.

    `light` is the direction towards the light that casts shadows, or zero.
    """
    has_moved = False
    for index in range(13):
        has_moved |= view.camera[index] != np.float32(camera[index])
        view.camera[index] = camera[index]
    for row in range(3):
        scale = (1.0 * view.camera[12], -1.0 * view.camera[12], -1.0)[row]
        shift = 0.0
        for column in range(3):
            view.projection[3 * row + column] = scale * view.camera[3 * column + row]
            shift -= np.float64(view.projection[3 * row + column]) * view.camera[9 + column]
        view.projection[9 + row] = shift
    blocks = (size + 3) // 4
    changed = (0, 0, blocks, blocks) if has_moved else (blocks, blocks, 0, 0)
    lowest = np.inf
    for lane in range(16):
        lowest = min(lowest, view.lowest[lane])
        if has_moved:
            view.lowest[lane] = np.inf
    for geom in geoms:
        is_same = not has_moved
        for index in range(12):
            number = rotations[geom, index] if index < 9 else positions[geom, index - 9]
            is_same &= view.poses[geom, index] == np.float32(number)
        if is_same:
            continue
        for is_new in range(2):
            if is_new:
                _place(view, geom, rotations, positions)
                window = _window(view, _box_corners(view, geom, bounds, 0.0), size)
                for side in range(4):
                    view.windows[geom, side] = window[side]
            if not has_moved:
                points = _box_corners(view, geom, bounds, _SHADOW_MARGIN if light[2] else 0.0)
                if light[2]:
                    points = _with_shadow(points, light, lowest - _SHADOW_MARGIN)
                changed = _union(changed, _window(view, points, size))
    return changed


@kernel
def sort_by_depth(geoms: Ints, projections: Floats) -> None:
    """Put the nearest first. It is an insertion sort, since the last frame's order nearly holds."""
    for count in range(1, len(geoms)):
        geom, place = geoms[count], count
        while place and projections[geoms[place - 1], 11] > projections[geom, 11]:
            geoms[place] = geoms[place - 1]
            place -= 1
        geoms[place] = geom


@inlined
def _place(
    view: View, geom: int, rotations: NDArray[np.float64], positions: NDArray[np.float64]
) -> None:
    for index in range(12):
        view.poses[geom, index] = (
            rotations[geom, index] if index < 9 else positions[geom, index - 9]
        )
    for row in range(3):
        x, y, z = 0.0, 0.0, 0.0
        shift = np.float64(view.projection[9 + row])
        for inner in range(3):
            factor = np.float64(view.projection[3 * row + inner])
            x += factor * view.poses[geom, 3 * inner]
            y += factor * view.poses[geom, 3 * inner + 1]
            z += factor * view.poses[geom, 3 * inner + 2]
            shift += factor * view.poses[geom, 9 + inner]
        view.projections[geom, 3 * row] = x
        view.projections[geom, 3 * row + 1] = y
        view.projections[geom, 3 * row + 2] = z
        view.projections[geom, 9 + row] = shift


@inlined
def _box_corners(view: View, geom: int, bounds: Floats, margin: float) -> Vector:
    """The corners of a geom's bounding box in the world, twice over."""
    pad, lanes = (floats(margin), floats(margin), floats(margin)), lane_numbers()
    low, high = minus(vector_at(bounds, 6 * geom), pad), plus(vector_at(bounds, 6 * geom + 3), pad)
    corners = (
        where(lanes & 1 == 0, low[0], high[0]),
        where(lanes & 2 == 0, low[1], high[1]),
        where(lanes & 4 == 0, low[2], high[2]),
    )
    return transformed(view.poses, 12 * geom, corners)


@inlined
def _with_shadow(corners: Vector, light: Floats, lowest: float) -> Vector:
    """Move the second eight corners away from the light, until they are below all that is seen."""
    towards = vector_at(light, 0)
    distance = clamp((corners[2] - lowest) / maximum(towards[2], 1e-6), 0.0, 100.0)
    return minus(corners, scaled(towards, where(lane_numbers() < 8, 0.0, distance)))


@inlined
def _window(view: View, points: Vector, size: int) -> Window:
    """A window that holds all of the convex hull of some points in the world."""
    x, y, z = transformed(view.projection, 0, points)
    blocks, edge = (size + 3) // 4, z * (size / 2 + 1)
    is_outside = bits(z >= NEAR) == 0 or bits(x < edge) == 0 or bits(y < edge) == 0
    if is_outside or bits(x + edge > 0) == 0 or bits(y + edge > 0) == 0:
        return blocks, blocks, 0, 0
    if bits(z < NEAR):
        return 0, 0, blocks, blocks
    x, y = (x / z + size / 2) * 0.25, (y / z + size / 2) * 0.25
    return (
        -largest(0 - ints(clamp(x - 0.02, 0.0, blocks))),
        -largest(0 - ints(clamp(y - 0.02, 0.0, blocks))),
        largest(ints(clamp(x + 1.02, 0.0, blocks))),
        largest(ints(clamp(y + 1.02, 0.0, blocks))),
    )


@inlined
def _union(a: Window, b: Window) -> Window:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
