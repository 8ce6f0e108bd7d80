"""Turns rasterised samples into patches, which are what is shaded.

A patch is one geom's part in a block of 4 x 4 pixels. So a pixel is shaded once for each geom in
it, with the mean normal of that geom's samples, and each geom counts by its share of the samples.
That smooths edges and creases at little cost.
"""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import (
    Lanes,
    clamp,
    floats,
    largest,
    maximum,
    repeat,
    store,
    where,
)
from robomem.sim.drawing.materials import MATERIAL_SIZE, TEXTURE
from robomem.sim.drawing.samples import at, plane_at
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    aligned,
    plus,
    scaled,
    store_vector,
    vector_at,
)

if TYPE_CHECKING:
    from robomem.sim.drawing.triangles import Triangles

Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each sample of a pixel
Scene: TypeAlias = tuple[
    "Triangles", Floats, Floats
]  # with the triangles' planes and the materials
Block: TypeAlias = tuple[int, Lanes, Lanes]  # its place in the canvas, and its pixels' x and y

# Where a patch's values start, in lanes of 16. SHARE is one number, and each of the rest is three.
SHARE = 0  # of each pixel
NORMAL = 16  # in the geom's frame
SPOT = 64  # texture coordinates, and the square of their rate of change
POINT = 112  # x, y and nearness, each times the share, and later the point in the world
COLOUR = 160
SUNLIGHT = 208  # what the light that casts shadows would add
PATCH_SIZE = 256
# Patches are shaded in batches, one stage after another. A stage is a short loop, so the processor
# overlaps its turns, and a batch fits in the fastest cache.
BATCH = 24


class Patches(NamedTuple):
    values: Floats  # (patches, PATCH_SIZE)
    geoms: Ints
    pixels: Ints  # where each one's block starts in the canvas
    notes: Ints  # what one stage tells the next


def blank_patches() -> Patches:
    most = BATCH + 4 * 16  # the last block can have a geom for each sample
    return Patches(aligned((most, PATCH_SIZE)), *np.zeros((3, most), np.int32))


@inlined
def add_whole_patch(
    patches: Patches, count: int, scene: Scene, block: Block, triangle: int, nearness: Lanes
) -> None:
    """Add the patch of a block that shows one triangle alone, after the first `count`."""
    (triangles, planes, materials), (pixel, x, y) = scene, block
    geom, start = triangles.geoms.flat[triangle >> 4], PATCH_SIZE * count
    is_textured = bool(materials.flat[MATERIAL_SIZE * geom + TEXTURE] >= 0)
    normal, spot = _interpolated(triangles.attributes, planes, triangle, x, y, is_textured)
    store(patches.values, start + SHARE, 1.0)
    store_vector(patches.values, start + NORMAL, normal, 16)
    store_vector(patches.values, start + SPOT, spot, 16)
    store_vector(patches.values, start + POINT, (x, y, nearness), 16)
    patches.geoms[count], patches.pixels[count] = geom, pixel


@inlined
def add_patches(
    patches: Patches, count: int, scene: Scene, block: Block, ids: Four, nearness: Four
) -> int:
    """Add any block's patches after the first `count`, and return how many there then are.

    Triangles are taken from the highest id down, which keeps each geom's together.
    """
    (triangles, planes, materials), (pixel, x, y) = scene, block
    triangle = _highest(ids)
    while triangle >= 0:
        geom = triangles.geoms.flat[triangle >> 4]
        first, start = 16 * int(triangles.starts.flat[geom]), PATCH_SIZE * count
        is_textured = bool(materials.flat[MATERIAL_SIZE * geom + TEXTURE] >= 0)
        store_vector(patches.values, start + POINT, _middle(ids, nearness, first, x, y), 16)
        share = floats(0.0)
        normal = spot = share, share, share
        while triangle >= first:
            ids, part = _struck_out(ids, triangle)
            own, place = _interpolated(triangles.attributes, planes, triangle, x, y, is_textured)
            wins = part + part > share
            u, v = where(wins, place[0], spot[0]), where(wins, place[1], spot[1])
            spot = u, v, where(wins, place[2], spot[2])
            normal, share = plus(normal, scaled(own, part)), share + part
            triangle = _highest(ids)
        store(patches.values, start + SHARE, share)
        store_vector(patches.values, start + NORMAL, scaled(normal, 1 / maximum(share, 0.25)), 16)
        store_vector(patches.values, start + SPOT, spot, 16)
        patches.geoms[count], patches.pixels[count] = geom, pixel
        count += 1
    return count


@inlined
def _highest(ids: Four) -> int:
    return largest(maximum(maximum(ids[0], ids[1]), maximum(ids[2], ids[3])))


@inlined
def _struck_out(ids: Four, triangle: int) -> tuple[Four, Lanes]:
    """The ids without a triangle's, and the share of each pixel that it had."""
    a, b, c, d = ids[0] == triangle, ids[1] == triangle, ids[2] == triangle, ids[3] == triangle
    above = where(a, 0.25, 0.0) + where(b, 0.25, 0.0)
    below = where(c, 0.25, 0.0) + where(d, 0.25, 0.0)
    left = where(a, -1, ids[0]), where(b, -1, ids[1]), where(c, -1, ids[2]), where(d, -1, ids[3])
    return left, above + below


@inlined
def _middle(ids: Four, nearness: Four, first: int, x: Lanes, y: Lanes) -> Vector:
    """The sums of x, y and nearness over each pixel's samples whose ids reach `first`, over 4."""
    a, b = where(ids[0] >= first, 0.25, 0.0), where(ids[1] >= first, 0.25, 0.0)
    c, d = where(ids[2] >= first, 0.25, 0.0), where(ids[3] >= first, 0.25, 0.0)
    share = (a + b) + (c + d)
    right, down = x * share + ((b + d) - (a + c)) * 0.5, y * share + ((c + d) - (a + b)) * 0.5
    return right, down, (a * nearness[0] + b * nearness[1]) + (c * nearness[2] + d * nearness[3])


@inlined
def _interpolated(
    attributes: Floats, planes: Floats, triangle: int, x: Lanes, y: Lanes, is_textured: bool
) -> tuple[Vector, Vector]:
    """A triangle's normal and its spot on a texture, at some pixels."""
    row, edges = 16 * triangle, 192 * (triangle >> 4) + (triangle & 15)
    second, third = plane_at(planes, edges + 48, 16), plane_at(planes, edges + 96, 16)
    whole = plus(plane_at(planes, edges, 16), plus(second, third))
    scale = 1 / at(whole, x, y)
    # The centre of a pixel can lie a little outside a triangle that has one of its samples.
    s = clamp(at(second, x, y) * scale, -0.25, 1.25)
    t = clamp(at(third, x, y) * scale, -0.25, 1.25)
    normal = plus(vector_at(attributes, row), scaled(vector_at(attributes, row + 3), s))
    normal = plus(normal, scaled(vector_at(attributes, row + 6), t))
    if not is_textured:
        return normal, (s, s, s)
    u = repeat(attributes, row + 9) + _change(attributes, row + 9, s, t)
    v = repeat(attributes, row + 10) + _change(attributes, row + 10, s, t)
    across = _rate(attributes, row, second[0] - s * whole[0], third[0] - t * whole[0])
    down = _rate(attributes, row, second[1] - s * whole[1], third[1] - t * whole[1])
    return normal, (u, v, maximum(across, down) * scale * scale)


@inlined
def _change(attributes: Floats, index: int, s: Lanes, t: Lanes) -> Lanes:
    """How much a texture coordinate changes with the weights of the second and third corners."""
    return repeat(attributes, index + 2) * s + repeat(attributes, index + 4) * t


@inlined
def _rate(attributes: Floats, row: int, s: Lanes, t: Lanes) -> Lanes:
    u, v = _change(attributes, row + 9, s, t), _change(attributes, row + 10, s, t)
    return u * u + v * v
