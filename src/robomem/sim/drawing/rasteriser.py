"""Finds the nearest triangle at each sample of an image. Nothing is shaded here.

Triangles are set up 16 at a time, and filled a block at a time. Their edges are planes through
the camera, so a triangle that reaches behind the camera needs no clipping. The result does not
depend on the order of the triangles, nor on the window that is drawn.
"""

from typing import TYPE_CHECKING, TypeAlias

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
    store,
    where,
)
from robomem.sim.drawing.projection import NEAR, View, Window
from robomem.sim.drawing.samples import (
    EMPTY,
    SPLIT,
    Samples,
    at,
    block_plane,
    plane_at,
    positions,
    split,
)
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    cross,
    dot,
    load_vector,
    minus,
    plus,
    scaled,
    store_vector,
    transformed,
)

if TYPE_CHECKING:
    from robomem.sim.drawing.triangles import Triangles

Planes: TypeAlias = tuple[Vector, Vector, Vector, Vector]  # a triangle's edges and its nearness

# Each geom counts as nearer than the last by this share, so that coplanar faces do not flicker.
_TIE_BREAK = 2.0**-21
_SLACK = 0.002  # of a sample, for rounding in a triangle's bounding box


@kernel
def rasterise(
    samples: Samples,
    planes: Floats,
    boxes: Ints,
    triangles: "Triangles",
    view: View,
    geoms: Ints,
    window: Window,
    size: int,
    factor: int,
    far: float,
) -> None:
    """Draw some geoms in a window of an image, which has `factor` samples along a pixel's side.

    A `far` of 0 draws them among what is there already, which loses its ids. Each group of
    triangles leaves its edges in `planes`, of shape (groups, 12, 16). `boxes` is scratch space.
    """
    left, top, right, bottom = window
    area = left * factor, top * factor, right * factor, bottom * factor
    centre, has_ids = (size * factor - 1) / 2, len(samples.ids) > 0
    _clear(samples, area, far)
    for geom in geoms:
        seen = view.windows[geom]
        if seen[0] >= right or seen[1] >= bottom or seen[2] <= left or seen[3] <= top:
            continue
        bias = 1 + _TIE_BREAK * geom * has_ids
        for group in range(triangles.starts[geom], triangles.starts[geom + 1]):
            a = _corner(triangles.corners, 144 * group, view.projections, geom, factor)
            b = _corner(triangles.corners, 144 * group + 48, view.projections, geom, factor)
            c = _corner(triangles.corners, 144 * group + 96, view.projections, geom, factor)
            start = 192 * group * has_ids  # without ids, nothing reads the planes later
            waiting = _set_up(planes, start, boxes, (a, b, c), area, centre, bias)
            if waiting:
                _fill_group(samples, planes, start, boxes, waiting, 16 * group, centre)


@kernel
def split_all(samples: Samples, window: Window, size: int) -> None:
    """Fill in every sample of a window, for a reader who knows nothing of whole blocks."""
    for row in range(window[1], window[3]):
        for column in range(window[0], window[2]):
            split(samples, row, column, (size - 1) / 2)


@inlined
def _clear(samples: Samples, area: Window, far: float) -> None:
    stride = samples.owners.shape[1]
    for row in range(area[1], area[3]):
        if far:
            for column in range(area[0], area[2], 16):
                store(samples.owners, row * stride + column, EMPTY)
                background = floats(0.0), floats(0.0), floats(1 / far)
                store_vector(samples.planes, 3 * row * stride + column, background, stride)
        else:
            for column in range(area[0], area[2]):
                if samples.owners[row, column] == SPLIT:
                    store(samples.ids, 16 * (row * samples.ids.shape[1] + column), EMPTY)
                else:
                    samples.owners[row, column] = EMPTY


@inlined
def _corner(corners: Floats, index: int, projections: Floats, geom: int, factor: int) -> Vector:
    x, y, z = transformed(projections, 12 * geom, load_vector(corners, index, 16))
    return x * factor, y * factor, z


@inlined
def _set_up(
    planes: Floats,
    start: int,
    boxes: Ints,
    corners: tuple[Vector, Vector, Vector],
    area: Window,
    centre: float,
    bias: float,
) -> int:
    """Store the planes and boxes of 16 triangles. Returns a bit for each that may show."""
    a, b, c = corners
    normal = cross(minus(b, a), minus(c, a))
    volume = dot(normal, a)
    wanted = bits((volume < 0) & (maximum(a[2], maximum(b[2], c[2])) >= NEAR))
    if not wanted:
        return 0
    depths = a[2], b[2], c[2]
    left, right = _span((a[0], b[0], c[0]), depths, area[0], area[2], centre)
    top, bottom = _span((a[1], b[1], c[1]), depths, area[1], area[3], centre)
    wanted &= bits((left <= right) & (top <= bottom))
    if not wanted:
        return 0
    store(boxes, 0, left >> 2)
    store(boxes, 16, top >> 2)
    store(boxes, 32, (right >> 2) - (left >> 2))
    store(boxes, 48, (bottom >> 2) - (top >> 2))
    store_vector(planes, start, _edge(b, c), 16)
    store_vector(planes, start + 48, _edge(c, a), 16)
    store_vector(planes, start + 96, _edge(a, b), 16)
    store_vector(planes, start + 144, scaled(normal, bias / volume), 16)
    return wanted


@inlined
def _span(
    along: Vector, depths: Vector, start: int, stop: int, centre: float
) -> tuple[Lanes, Lanes]:
    """The first and last sample that triangles may cover along one axis, within some blocks."""
    first, last = 4.0 * start, 4.0 * stop - 1
    a, b, c = along[0] * (1 / depths[0]), along[1] * (1 / depths[1]), along[2] * (1 / depths[2])
    low = minimum(a, minimum(b, c)) + (centre - _SLACK)
    high = maximum(a, maximum(b, c)) + (centre + _SLACK)
    is_cut = minimum(depths[0], minimum(depths[1], depths[2])) < NEAR
    if bits(is_cut):  # such a triangle may be anywhere, unless it is wholly to one side
        a, b, c = minus(along, scaled(depths, floats(last + 1 - centre)))
        low = where(is_cut, where(minimum(a, minimum(b, c)) > 0, last + 1, first), low)
        a, b, c = minus(along, scaled(depths, floats(first - 1 - centre)))
        high = where(is_cut, where(maximum(a, maximum(b, c)) < 0, first - 1, last), high)
    low, high = clamp(low, first, last + 1), clamp(high, first - 1, last)
    return 0 - ints(floor(0 - low)), ints(floor(high))


@inlined
def _edge(start: Vector, end: Vector) -> Vector:
    """A plane that is positive inside the triangle.

    In this form it is precise for a short edge, and the triangle on the other side gets its exact
    negative, so that no sample falls between the two.
    """
    return cross(minus(end, start), plus(start, end))


@inlined
def _planes(planes: Floats, index: int) -> Planes:
    a, b = plane_at(planes, index, 16), plane_at(planes, index + 48, 16)
    return a, b, plane_at(planes, index + 96, 16), plane_at(planes, index + 144, 16)


@inlined
def _fill_group(
    samples: Samples,
    planes: Floats,
    start: int,
    boxes: Ints,
    waiting: int,
    first: int,
    centre: float,
) -> None:
    """Small triangles share one loop over a row of their blocks, which saves most branches."""
    wide, high = load(boxes, 32), load(boxes, 48)
    small = waiting & bits((wide < 4) & (high < 8))
    spans = 2**16 - 1 | bits(wide > 0) << 16 | bits(wide > 1) << 32 | bits(wide > 2) << 48
    large, down = waiting - small, 0
    while small:
        blocks = small * 0x0001_0001_0001_0001 & spans
        while blocks:
            lane, across = lowest_bit(blocks) & 15, lowest_bit(blocks) >> 4
            blocks &= blocks - 1
            row, column = boxes.flat[16 + lane] + down, boxes.flat[lane] + across
            _fill_block(samples, _planes(planes, start + lane), first + lane, row, column, centre)
        small &= bits(high > down)
        down += 1
    while large:
        lane = lowest_bit(large)
        large &= large - 1
        own, left, top = _planes(planes, start + lane), boxes[0, lane], boxes[1, lane]
        stop = left + boxes[2, lane] + 1
        for row in range(top, top + boxes[3, lane] + 1):
            for column in range(left, stop, 16):
                blocks = _cover_blocks(samples, own, first + lane, row, column, stop, centre)
                while blocks:
                    across = lowest_bit(blocks)
                    blocks &= blocks - 1
                    _fill_block(samples, own, first + lane, row, column + across, centre)


@inlined
def _fill_block(
    samples: Samples, planes: Planes, triangle: int, row: int, column: int, centre: float
) -> None:
    x, y = positions(row, column, centre)
    inside = minimum(at(planes[0], x, y), minimum(at(planes[1], x, y), at(planes[2], x, y)))
    new = at(planes[3], x, y)
    wins = (inside >= 0) & (new <= 1 / NEAR)
    is_whole = samples.owners.flat[row * samples.owners.shape[1] + column] != SPLIT
    if is_whole and not bits(wins & (new >= at(block_plane(samples, row, column), x, y))):
        return
    start = split(samples, row, column, centre)
    old = load(samples.nearness, start)
    wins &= new >= old
    store(samples.nearness, start, where(wins, new, old))
    if len(samples.ids):
        ids = load(samples.ids, start)
        store(samples.ids, start, where(wins & ((new > old) | (ids < triangle)), triangle, ids))


@inlined
def _range(plane: Vector, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The least and most of a plane in the blocks round some points, with room for rounding."""
    middle, spread = at(plane, x, y), (absolute(plane[0]) + absolute(plane[1])) * 1.6
    return middle - spread, middle + spread


@inlined
def _cover_blocks(
    samples: Samples, planes: Planes, triangle: int, row: int, start: int, stop: int, centre: float
) -> int:
    """Of 16 blocks in a row, give a triangle those where it hides all else.

    Returns a bit for each of the others in which it may show.
    """
    columns = lane_numbers() + start
    x, y = 4 * columns + (1.5 - centre), floats(4 * row + 1.5 - centre)
    a, b, c = _range(planes[0], x, y), _range(planes[1], x, y), _range(planes[2], x, y)
    touches = (minimum(a[1], minimum(b[1], c[1])) >= 0) & (columns < stop)
    if not bits(touches):
        return 0
    stride = samples.owners.shape[1]
    index = 3 * row * stride + start
    new, old = planes[3], load_vector(samples.planes, index, stride)
    (furthest, nearest), lead = _range(new, x, y), _range(minus(new, old), x, y)
    rounding = 1e-4 * nearest
    covers = touches & (minimum(a[0], minimum(b[0], c[0])) > 0) & (nearest < 0.99 / NEAR)
    covers &= (lead[0] > rounding) & (nearest > 0)
    kept = (
        where(covers, new[0], old[0]),
        where(covers, new[1], old[1]),
        where(covers, new[2], old[2]),
    )
    store_vector(samples.planes, index, kept, stride)
    owners = load(samples.owners, row * stride + start)
    takes = covers & (owners > SPLIT)
    store(samples.owners, row * stride + start, where(takes, triangle, owners))
    return bits(touches & (lead[1] + rounding >= 0) & (furthest < 1.01 / NEAR)) - bits(takes)
