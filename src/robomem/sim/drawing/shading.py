"""Colours the pixels of an image whose samples have been rasterised, 4 x 4 pixels at a time.

A pixel is shaded once for each geom in it, with the mean normal of that geom's samples, and each
geom counts by its share of the samples. That smooths edges and creases at little cost.
"""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    float_bits,
    floats,
    gather,
    ints,
    lane_numbers,
    largest,
    load,
    load_samples,
    maximum,
    minimum,
    repeat,
    store,
    store_block,
    where,
)
from robomem.sim.drawing.lighting import MATERIAL_SIZE, OPACITY, REPEAT, TEXTURE, Lights, lit
from robomem.sim.drawing.projection import View, Window
from robomem.sim.drawing.rasteriser import Samples, at
from robomem.sim.drawing.textures import Textures, sample
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    plus,
    rotated,
    scaled,
    times,
    vector_at,
)

if TYPE_CHECKING:
    from robomem.sim.drawing.triangles import Triangles

Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each sample of a pixel

_ALL_LANES = 2**16 - 1
# With four samples a pixel, this mipmap level above a sample's own looks most like their mean.
_SMOOTH_DETAIL = 0.3


class Canvas(NamedTuple):
    """An image row by row, with a margin on the right and below."""

    colours: Ints  # red in the lowest byte
    nearness: Floats  # with `margin` on every side. It is empty if nothing will read it
    margin: int


@kernel
def shade(
    canvas: Canvas,
    samples: Samples,
    edges: Floats,
    triangles: "Triangles",
    materials: Floats,
    textures: Textures,
    lights: Lights,
    view: View,
    window: Window,
    size: int,
    factor: int,
    is_layer: bool,
) -> None:
    """A layer is blended over what the canvas has, by its opacity. Anything else replaces it."""
    width, stride = canvas.colours.shape[1], 16 * samples.ids.shape[1]
    across, down = lane_numbers() & 3, lane_numbers() >> 2
    has_shadows = len(lights.shadow_map) > 0
    # Most of a plain scene is flat faces, each of one colour, which is worked out once in a row.
    flat_triangle, flat_colour = -2, ints(0)
    for row in range(window[1], window[3]):
        y = (down + (4 * row - (size - 1) / 2)) * factor
        for column in range(window[0], window[2]):
            block, pixel = factor * (row * stride + 16 * column), 4 * (row * width + column)
            first = load(samples.ids, block)
            if bits(first == flat_triangle) == _ALL_LANES:
                store_block(canvas.colours, pixel, width, flat_colour)
                continue
            ids = first, first, first, first
            nearness = floats(1.0), floats(1.0), floats(1.0), floats(1.0)
            if factor == 2:
                ids = load_samples(samples.ids, block, stride)
                nearness = load_samples(samples.nearness, block, stride)
                if not is_layer:
                    _keep_nearness(canvas, row, column, nearness[0])
            x = (across + (4 * column - (size - 1) / 2)) * factor
            colour, covered = (floats(0.0), floats(0.0), floats(0.0)), floats(0.0)
            triangle = top_triangle = _highest(ids)
            while triangle >= 0:
                geom = triangles.geoms[triangle >> 4]
                start = 16 * triangles.starts[geom]
                ray, point = _points(view, ids, nearness, start, x, y, has_shadows)
                ids, triangle, share, normal, spot = _interpolated(
                    triangles.attributes, edges, materials, geom, start, ids, triangle, x, y
                )
                used = share > 0
                normal = rotated(view.poses, 12 * geom, normal)
                seen = lit(lights, materials, geom, normal, ray, point, used)
                if materials[geom, TEXTURE] >= 0:
                    seen = times(seen, _texture(textures, materials, geom, spot, used, factor))
                if has_shadows:
                    lowest = load(view.lowest, 0)
                    store(view.lowest, 0, where(used, minimum(point[2], lowest), lowest))
                share *= repeat(materials, MATERIAL_SIZE * geom + OPACITY)
                colour, covered = plus(colour, _weighted(seen, share)), covered + share
            if is_layer:
                behind = gather(canvas.colours, pixel + down * width + across)
                colour = plus(colour, scaled(_unpacked(behind), 1 - covered))
            packed = _packed(colour)
            store_block(canvas.colours, pixel, width, packed)
            is_whole = factor == 1 and not is_layer and bits(first == top_triangle) == _ALL_LANES
            if is_whole and (top_triangle < 0 or _is_flat(triangles, materials, top_triangle)):
                flat_triangle, flat_colour = top_triangle, packed


@inlined
def _is_flat(triangles: "Triangles", materials: Floats, triangle: int) -> bool:
    is_plain = materials[triangles.geoms[triangle >> 4], TEXTURE] < 0
    return is_plain and triangles.attributes[triangle, 15] > 0


@inlined
def _keep_nearness(canvas: Canvas, row: int, column: int, nearness: Lanes) -> None:
    width = canvas.nearness.shape[1]
    index = (4 * row + canvas.margin) * width + 4 * column + canvas.margin
    store_block(canvas.nearness, index, width, nearness)


@inlined
def _highest(ids: Four) -> int:
    return largest(maximum(maximum(ids[0], ids[1]), maximum(ids[2], ids[3])))


@inlined
def _points(
    view: View, ids: Four, nearness: Four, start: int, x: Lanes, y: Lanes, is_needed: bool
) -> tuple[Vector, Vector]:
    """In the world, the ray to each pixel and the middle of its samples whose ids reach `start`."""
    if not is_needed:
        return (x, x, x), (x, x, x)
    a, b = where(ids[0] >= start, 1.0, 0.0), where(ids[1] >= start, 1.0, 0.0)
    c, d = where(ids[2] >= start, 1.0, 0.0), where(ids[3] >= start, 1.0, 0.0)
    count, scale = a + b + c + d, 0.5 / view.camera[12]
    right = (x * count + (b + d - a - c) * 0.5) * scale
    up = (y * count + (c + d - a - b) * 0.5) * -scale
    ray = rotated(view.camera, 0, (right, up, 0 - count))
    depth = 1 / (a * nearness[0] + b * nearness[1] + c * nearness[2] + d * nearness[3])
    return ray, plus(vector_at(view.camera, 9), scaled(ray, depth))


@inlined
def _interpolated(
    attributes: Floats,
    edges: Floats,
    materials: Floats,
    geom: int,
    start: int,
    ids: Four,
    triangle: int,
    x: Lanes,
    y: Lanes,
) -> tuple[Four, int, Lanes, Vector, Vector]:
    """Go through one geom's triangles in a block, from the highest id down, and strike them out.

    Returns the ids that are left, the highest of them, and for each pixel the geom's share of it,
    its normal, and its texture coordinates with the square of their rate of change.
    """
    share = u = v = rate = floats(0.0)
    normal = share, share, share
    is_textured = materials[geom, TEXTURE] >= 0
    while triangle >= start:
        a, b, c, d = ids[0] == triangle, ids[1] == triangle, ids[2] == triangle, ids[3] == triangle
        part = where(a, 0.25, 0.0) + where(b, 0.25, 0.0) + where(c, 0.25, 0.0) + where(d, 0.25, 0.0)
        ids = where(a, -1, ids[0]), where(b, -1, ids[1]), where(c, -1, ids[2]), where(d, -1, ids[3])
        row = 16 * triangle
        own = vector_at(attributes, row)
        if is_textured or not attributes[triangle, 15]:
            second, third = vector_at(edges, 9 * triangle + 3), vector_at(edges, 9 * triangle + 6)
            whole = plus(vector_at(edges, 9 * triangle), plus(second, third))
            scale = 1 / at(whole, x, y)
            # The centre of a pixel can lie a little outside a triangle that has one of its samples.
            s = clamp(at(second, x, y) * scale, -0.25, 1.25)
            t = clamp(at(third, x, y) * scale, -0.25, 1.25)
            own = plus(own, scaled(vector_at(attributes, row + 3), s))
            own = plus(own, scaled(vector_at(attributes, row + 6), t))
            if is_textured:
                wins = part > share * 0.5
                u = where(wins, _mixed(attributes, row + 9, s, t) + repeat(attributes, row + 9), u)
                v = where(
                    wins, _mixed(attributes, row + 10, s, t) + repeat(attributes, row + 10), v
                )
                along_x = _rate(attributes, row, second[0] - s * whole[0], third[0] - t * whole[0])
                along_y = _rate(attributes, row, second[1] - s * whole[1], third[1] - t * whole[1])
                rate = where(wins, maximum(along_x, along_y) * scale * scale, rate)
        normal, share = plus(normal, scaled(own, part)), share + part
        triangle = _highest(ids)
    return ids, triangle, share, scaled(normal, 1 / maximum(share, 0.25)), (u, v, rate)


@inlined
def _mixed(attributes: Floats, index: int, s: Lanes, t: Lanes) -> Lanes:
    """How much a texture coordinate changes with the weights of the second and third corners."""
    return repeat(attributes, index + 2) * s + repeat(attributes, index + 4) * t


@inlined
def _rate(attributes: Floats, row: int, s: Lanes, t: Lanes) -> Lanes:
    u, v = _mixed(attributes, row + 9, s, t), _mixed(attributes, row + 10, s, t)
    return u * u + v * v


@inlined
def _texture(
    textures: Textures, materials: Floats, geom: int, spot: Vector, used: Lanes, factor: int
) -> Vector:
    texture, repeats = (
        int(materials[geom, TEXTURE]),
        repeat(materials, MATERIAL_SIZE * geom + REPEAT),
    )
    texels = repeats * textures.levels[texture, 0, 1]
    # A float's bits are nearly its logarithm, and need no library that could differ.
    detail = (floats(float_bits(spot[2] * texels * texels)) * 2.0**-23 - 127) * 0.5
    detail += _SMOOTH_DETAIL * (factor - 1)
    return sample(textures, texture, spot[0] * repeats, spot[1] * repeats, detail, used)


@inlined
def _weighted(colour: Vector, share: Lanes) -> Vector:
    """Clamping also clears the NaNs of pixels that have no share."""
    red, green, blue = (
        clamp(colour[0], 0.0, 1.0),
        clamp(colour[1], 0.0, 1.0),
        clamp(colour[2], 0.0, 1.0),
    )
    return scaled((red, green, blue), share)


@inlined
def _packed(colour: Vector) -> Lanes:
    red, green, blue = colour
    return ints(red * 255 + 0.5) | ints(green * 255 + 0.5) << 8 | ints(blue * 255 + 0.5) << 16


@inlined
def _unpacked(packed: Lanes) -> Vector:
    channels = floats(packed & 255), floats(packed >> 8 & 255), floats(packed >> 16 & 255)
    return scaled(channels, floats(1 / 255))
