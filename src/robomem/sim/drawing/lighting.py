"""Directional lights and the shadows of one of them, by the same formulas as MuJoCo's renderer."""

from typing import NamedTuple

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    floats,
    gather,
    ints,
    maximum,
    minimum,
    repeat,
    sqrt,
    where,
)
from robomem.sim.drawing.vectors import (
    Floats,
    Vector,
    dot,
    plus,
    scaled,
    times,
    transformed,
    vector_at,
)

# The columns of a table of materials, which has a row for each geom and starts with its colour.
OPACITY, EMISSION, SPECULAR, SHININESS, TEXTURE, REPEAT, MATERIAL_SIZE = 3, 4, 5, 6, 7, 8, 10
SHADOW_MAP_SIZE, SHADOW_MAP_METRES = 1024, 2.3
# A point is tested this far off its surface, so that the surface does not shadow itself.
_SHADOW_OFFSET = 1.3 * SHADOW_MAP_METRES / SHADOW_MAP_SIZE


class Lights(NamedTuple):
    """The last light casts shadows, if there is a shadow map."""

    ambient: Floats  # (3,)
    lamps: Floats  # (lights, 9): the direction towards it, its diffuse colour and its specular one
    shadow_map: Floats  # (rows, columns, 16): nearness to the light, block by block
    shadow_projection: Floats  # (12,)


@inlined
def lit(
    lights: Lights,
    materials: Floats,
    geom: int,
    normal: Vector,
    ray: Vector,
    point: Vector,
    used: Lanes,
) -> Vector:
    """The colour of a geom at some points, seen along some rays, before any texture."""
    row = MATERIAL_SIZE * geom
    paint, glow = vector_at(materials, row), repeat(materials, row + EMISSION)
    colour = times(paint, plus(vector_at(lights.ambient, 0), (glow, glow, glow)))
    is_shiny = materials[geom, SPECULAR] > 0 and len(lights.shadow_map) > 0
    unit, back = normal, ray
    if is_shiny:
        unit = scaled(normal, 1 / sqrt(dot(normal, normal) + 1e-12))
        back = scaled(ray, -1 / sqrt(dot(ray, ray)))
    for lamp in range(len(lights.lamps)):
        towards = vector_at(lights.lamps, 9 * lamp)
        cosine = maximum(dot(normal, towards), 0.0)
        added = scaled(times(paint, vector_at(lights.lamps, 9 * lamp + 3)), cosine)
        if is_shiny:
            shine = _highlight(unit, back, towards, int(materials[geom, SHININESS]))
            shine = where(cosine > 0, shine * repeat(materials, row + SPECULAR), 0.0)
            added = plus(added, scaled(vector_at(lights.lamps, 9 * lamp + 6), shine))
        if lamp == len(lights.lamps) - 1 and len(lights.shadow_map):
            if not bits(used & (cosine > 0)):
                break
            lifted = plus(point, scaled(normal, floats(_SHADOW_OFFSET)))
            return plus(_at_most_1(colour), scaled(added, _unshadowed(lights, lifted)))
        colour = plus(colour, added)
    return _at_most_1(colour)


@inlined
def _at_most_1(colour: Vector) -> Vector:
    return minimum(colour[0], 1.0), minimum(colour[1], 1.0), minimum(colour[2], 1.0)


@inlined
def _highlight(normal: Vector, back: Vector, towards: Vector, exponent: int) -> Lanes:
    """Blinn's highlight. It works with the cosine's square, and so needs no root."""
    half = plus(back, towards)
    cosine = maximum(dot(normal, half), 0.0)
    square, power = cosine * cosine / (dot(half, half) + 1e-12), floats(1.0)
    exponent >>= 1
    while exponent:
        square = where(square < 1e-3, 0.0, square)  # which also keeps slow subnormal numbers out
        if exponent & 1:
            power *= square
        square *= square
        exponent >>= 1
    return power


@inlined
def _unshadowed(lights: Lights, point: Vector) -> Lanes:
    """How much of the light reaches some points, from the four nearest texels of the shadow map."""
    x, y, depth = transformed(lights.shadow_projection, 0, point)
    nearness, centre = 1 / depth, (SHADOW_MAP_SIZE - 1) / 2
    x = clamp(x * nearness + centre, 0.0, SHADOW_MAP_SIZE - 2)
    y = clamp(y * nearness + centre, 0.0, SHADOW_MAP_SIZE - 2)
    column, row = ints(x), ints(y)
    across, down = x - column, y - row
    left, right = _column_offset(column), _column_offset(column + 1)
    above, below = _row_offset(row), _row_offset(row + 1)
    top = where(gather(lights.shadow_map, above + left) < nearness, 1 - across, 0.0)
    top += where(gather(lights.shadow_map, above + right) < nearness, across, 0.0)
    bottom = where(gather(lights.shadow_map, below + left) < nearness, 1 - across, 0.0)
    bottom += where(gather(lights.shadow_map, below + right) < nearness, across, 0.0)
    return top + (bottom - top) * down


@inlined
def _column_offset(column: Lanes) -> Lanes:
    return (column >> 2 << 4) + (column & 3)


@inlined
def _row_offset(row: Lanes) -> Lanes:
    return (row >> 2) * (4 * SHADOW_MAP_SIZE) + ((row & 3) << 2)
