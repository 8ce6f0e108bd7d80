"""Finds the nearest triangle at each sample of an image. Nothing is shaded here.

Triangles are set up 16 at a time, and filled in blocks of 4 x 4 samples. Their edges are planes
through the camera, so a triangle that reaches behind the camera needs no clipping. Depth is kept
as its inverse, called nearness, which is linear across the image of a triangle.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    absolute,
    bits,
    clamp,
    floats,
    floor,
    ints,
    lane_numbers,
    load,
    lowest_bit,
    maximum,
    minimum,
    repeat,
    store,
    where,
)
from robomem.sim.drawing.projection import NEAR, View, Window
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    aligned,
    cross,
    dot,
    minus,
    plus,
    scaled,
    transformed,
)

if TYPE_CHECKING:
    from robomem.sim.drawing.triangles import Triangles

# Each geom counts as nearer than the last by this share, so that coplanar faces do not flicker.
_TIE_BREAK = 2.0**-21
_SMALL = 12  # blocks; a triangle that spans more is first tested against whole blocks
_SLACK = 0.002  # of a sample, for rounding in a triangle's bounding box


class Samples(NamedTuple):
    """An image's samples, block by block. A shadow map has no `ids`."""

    nearness: Floats  # (rows, columns, 16)
    ids: Ints  # (rows, columns, 16): the triangle at each sample, or -1
    hidden: Floats  # (rows, columns + 16): whatever is less near than this is hidden in that block
    planes: Floats  # (12, 16): of the triangles in hand, their three edges and their nearness
    boxes: Ints  # (4, 16): their first and last blocks across and down


def blank_samples(blocks: int, with_ids: bool = True) -> Samples:
    return Samples(
        aligned((blocks, blocks, 16)),
        aligned((blocks * with_ids, blocks, 16), np.int32),
        aligned((blocks, blocks + 16)),
        aligned((12, 16)),
        aligned((4, 16), np.int32),
    )


@kernel
def rasterise(
    samples: Samples,
    edges: Floats,
    triangles: "Triangles",
    view: View,
    geoms: Ints,
    window: Window,
    size: int,
    factor: int,
    far: float,
) -> None:
    """Draw some geoms in a window of an image, which has `factor` samples along a pixel's side.

    A `far` of 0 draws them among what is there already, which loses its ids. Each triangle that is
    drawn leaves its edges in its row of `edges`, for shading.
    """
    left, top, right, bottom = window
    area = left * factor, top * factor, right * factor, bottom * factor
    _clear(samples, area, far)
    centre = (size * factor - 1) / 2
    for geom in geoms:
        seen = view.windows[geom]
        if seen[0] >= right or seen[1] >= bottom or seen[2] <= left or seen[3] <= top:
            continue
        bias = 1 + _TIE_BREAK * geom if len(samples.ids) else 1.0
        for group in range(triangles.starts[geom], triangles.starts[geom + 1]):
            a = _corner(triangles.corners, 144 * group, view.projections, geom, factor)
            b = _corner(triangles.corners, 144 * group + 48, view.projections, geom, factor)
            c = _corner(triangles.corners, 144 * group + 96, view.projections, geom, factor)
            waiting = _set_up(samples, a, b, c, area, centre, bias)
            while waiting:
                lane = lowest_bit(waiting)
                waiting &= waiting - 1
                _fill(samples, lane, 16 * group + lane, centre)
                if len(samples.ids):
                    for index in range(9):
                        edges[16 * group + lane, index] = samples.planes[index, lane]


@inlined
def _clear(samples: Samples, area: Window, far: float) -> None:
    for row in range(area[1], area[3]):
        for column in range(area[0], area[2]):
            block = 16 * (row * samples.nearness.shape[1] + column)
            if far:
                store(samples.nearness, block, 1 / far)
                samples.hidden[row, column] = 0
            if len(samples.ids):
                store(samples.ids, block, -1)


@inlined
def _corner(corners: Floats, index: int, projections: Floats, geom: int, factor: int) -> Vector:
    point = load(corners, index), load(corners, index + 16), load(corners, index + 32)
    x, y, z = transformed(projections, 12 * geom, point)
    return x * factor, y * factor, z


@inlined
def _set_up(
    samples: Samples, a: Vector, b: Vector, c: Vector, area: Window, centre: float, bias: float
) -> int:
    """Store the planes and boxes of 16 triangles. Returns a bit for each that may show."""
    normal = cross(minus(b, a), minus(c, a))
    volume = dot(normal, a)
    wanted = bits((volume < 0) & (maximum(a[2], maximum(b[2], c[2])) >= NEAR))
    if not wanted:
        return 0
    is_cut = minimum(a[2], minimum(b[2], c[2])) < NEAR
    depths = a[2], b[2], c[2]
    inverses = 1 / a[2], 1 / b[2], 1 / c[2]
    left, right = _span((a[0], b[0], c[0]), depths, inverses, is_cut, area[0], area[2], centre)
    top, bottom = _span((a[1], b[1], c[1]), depths, inverses, is_cut, area[1], area[3], centre)
    wanted &= bits((left <= right) & (top <= bottom))
    if not wanted:
        return 0
    for index, side in enumerate((left, right, top, bottom)):
        store(samples.boxes, 16 * index, side >> 2)
    _store_plane(samples.planes, 0, _edge(b, c))
    _store_plane(samples.planes, 48, _edge(c, a))
    _store_plane(samples.planes, 96, _edge(a, b))
    _store_plane(samples.planes, 144, scaled(normal, bias / volume))
    return wanted


@inlined
def _span(
    along: Vector,
    depths: Vector,
    inverses: Vector,
    is_cut: Lanes,
    start: int,
    stop: int,
    centre: float,
) -> tuple[Lanes, Lanes]:
    """The first and last sample that triangles may cover along one axis, within some blocks."""
    first, last = 4.0 * start, 4.0 * stop - 1
    a, b, c = along[0] * inverses[0], along[1] * inverses[1], along[2] * inverses[2]
    low = minimum(a, minimum(b, c)) + (centre - _SLACK)
    high = maximum(a, maximum(b, c)) + (centre + _SLACK)
    if bits(is_cut):  # such a triangle may be anywhere, unless it is wholly to one side
        a, b, c = minus(along, scaled(depths, floats(last + 1 - centre)))
        low = where(is_cut, where(minimum(a, minimum(b, c)) > 0, last + 1, first), low)
        a, b, c = minus(along, scaled(depths, floats(first - 1 - centre)))
        high = where(is_cut, where(maximum(a, maximum(b, c)) < 0, first - 1, last), high)
    return 0 - ints(floor(0 - clamp(low, first, last + 1))), ints(
        floor(clamp(high, first - 1, last))
    )


@inlined
def _edge(start: Vector, end: Vector) -> Vector:
    """A plane that is positive inside the triangle.

    In this form it is precise for a short edge, and the triangle on the other side gets its exact
    negative, so that no sample falls between the two.
    """
    return cross(minus(end, start), plus(start, end))


@inlined
def _store_plane(planes: Floats, index: int, plane: Vector) -> None:
    store(planes, index, plane[0])
    store(planes, index + 16, plane[1])
    store(planes, index + 32, plane[2])


@inlined
def _plane(planes: Floats, index: int) -> Vector:
    return repeat(planes, index), repeat(planes, index + 16), repeat(planes, index + 32)


@inlined
def at(plane: Vector, x: Lanes, y: Lanes) -> Lanes:
    return plane[0] * x + (plane[1] * y + plane[2])


@inlined
def _fill(samples: Samples, lane: int, triangle: int, centre: float) -> None:
    a, b = _plane(samples.planes, lane), _plane(samples.planes, 48 + lane)
    c, surface = _plane(samples.planes, 96 + lane), _plane(samples.planes, 144 + lane)
    left, right = samples.boxes[0, lane], samples.boxes[1, lane] + 1
    top, bottom = samples.boxes[2, lane], samples.boxes[3, lane] + 1
    is_large = (right - left) * (bottom - top) > _SMALL
    across, down = (lane_numbers() & 3) - centre, (lane_numbers() >> 2) - centre
    for row in range(top, bottom):
        y = down + 4 * row
        for start in range(left, right, 16):
            blocks = (1 << min(right - start, 16)) - 1
            if is_large:
                blocks &= _open_blocks(
                    samples.hidden, (a, b, c, surface), row, start, right, centre
                )
            while blocks:
                column = start + lowest_bit(blocks)
                blocks &= blocks - 1
                x = across + 4 * column
                block = 16 * (row * samples.nearness.shape[1] + column)
                new, old = at(surface, x, y), load(samples.nearness, block)
                inside = minimum(at(a, x, y), minimum(at(b, x, y), at(c, x, y)))
                wins = (inside >= 0) & (new > old) & (new <= 1 / NEAR)
                store(samples.nearness, block, where(wins, new, old))
                if len(samples.ids):
                    store(samples.ids, block, where(wins, triangle, load(samples.ids, block)))


@inlined
def _range(plane: Vector, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The least and most of a plane in the blocks round some points, with room for rounding."""
    middle, spread = at(plane, x, y), (absolute(plane[0]) + absolute(plane[1])) * 1.6
    return middle - spread, middle + spread


@inlined
def _open_blocks(
    hidden: Floats, planes: tuple[Vector, ...], row: int, start: int, stop: int, centre: float
) -> int:
    """A bit for each of 16 blocks where a triangle may show. Notes those that it covers."""
    columns = lane_numbers() + start
    x, y = 4 * columns + (1.5 - centre), floats(4 * row + 1.5 - centre)
    a, b, c = _range(planes[0], x, y), _range(planes[1], x, y), _range(planes[2], x, y)
    furthest, nearest = _range(planes[3], x, y)
    index = row * hidden.shape[1] + start
    limit = load(hidden, index)
    covers = (minimum(a[0], minimum(b[0], c[0])) > 0) & (nearest < 0.99 / NEAR) & (columns < stop)
    store(hidden, index, where(covers, maximum(limit, furthest * 0.99999), limit))
    return bits((minimum(a[1], minimum(b[1], c[1])) >= 0) & (nearest >= limit))
