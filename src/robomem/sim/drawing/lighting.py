"""Directional lights and the shadows of one of them, by the same formulas as MuJoCo's renderer."""

from typing import NamedTuple

import mujoco

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    floats,
    gather,
    ints,
    maximum,
    prefetch,
    repeat,
    sqrt,
    store,
    where,
)
from robomem.sim.drawing.materials import EMISSION, MATERIAL_SIZE, SHININESS, SPECULAR
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    dot,
    plus,
    scaled,
    times,
    transformed,
    vector_at,
)

SHADOW_MAP_SIZE, SHADOW_MAP_METRES = 1024, 2.3
SHADOW_CELLS = SHADOW_MAP_SIZE // 16
# A point is tested this far off its surface, so that the surface does not shadow itself.
SHADOW_OFFSET = 1.3 * SHADOW_MAP_METRES / SHADOW_MAP_SIZE


class Lights(NamedTuple):
    """The last light is the sun, which casts shadows if there is a shadow map."""

    ambient: Floats  # (3,)
    lamps: Floats  # (lights, 9): the direction towards it, its diffuse colour and its specular one
    shadow_map: Floats  # (rows, columns, 16): nearness to the sun, block by block
    shadow_projection: Floats  # (12,)
    shadow_cells: Ints  # for each square of 16 x 16 texels, whether a shadow may fall in it


def light_sources(model: mujoco.MjModel) -> tuple[Floats, ...]:
    """Live views of all that `read_lights` needs."""
    head = model.vis.headlight
    lamps = model.light_dir, model.light_diffuse, model.light_specular
    return head.ambient, head.diffuse, head.specular, *lamps


@kernel
def read_lights(lights: Lights, sources: tuple[Floats, ...]) -> None:
    """The headlight comes first, and the model's first light, which casts shadows, last."""
    ambient, head_diffuse, head_specular, directions, diffuse, specular = sources
    for axis in range(3):
        lights.ambient[axis] = ambient[axis]
        lights.lamps[0, 3 + axis] = head_diffuse[axis]
        lights.lamps[0, 6 + axis] = head_specular[axis]
        for light in range(len(directions)):
            lamp = lights.lamps[-1 - light]
            lamp[axis] = -directions[light, axis]
            lamp[3 + axis], lamp[6 + axis] = diffuse[light, axis], specular[light, axis]


@inlined
def diffuse(lights: Lights, materials: Floats, geom: int, normal: Vector) -> tuple[Vector, Vector]:
    """A geom's matt colour without the sun, and what the sun adds."""
    paint = vector_at(materials, MATERIAL_SIZE * geom)
    glow = repeat(materials, MATERIAL_SIZE * geom + EMISSION)
    total, last = vector_at(lights.ambient, 0), (glow, glow, glow)
    for lamp in range(len(lights.lamps)):
        cosine = maximum(dot(normal, vector_at(lights.lamps, 9 * lamp)), 0.0)
        total, last = plus(total, last), scaled(vector_at(lights.lamps, 9 * lamp + 3), cosine)
    return times(paint, total), times(paint, last)


@inlined
def highlights(
    lights: Lights, materials: Floats, geom: int, normal: Vector, ray: Vector
) -> tuple[Vector, Vector]:
    """As `diffuse`, for Blinn's highlights. Working with a cosine's square saves a root."""
    unit = scaled(normal, 1 / sqrt(dot(normal, normal) + 1e-12))
    back = scaled(ray, -1 / sqrt(dot(ray, ray) + 1e-12))
    exponent = int(materials.flat[MATERIAL_SIZE * geom + SHININESS]) >> 1
    total = last = floats(0.0), floats(0.0), floats(0.0)
    for lamp in range(len(lights.lamps)):
        towards = vector_at(lights.lamps, 9 * lamp)
        facing = dot(unit, towards)
        cosine = where(facing > 0, maximum(facing + dot(unit, back), 0.0), 0.0)
        shine = _power(cosine * cosine / (2.00001 + 2 * dot(back, towards)), exponent)
        shine *= repeat(materials, MATERIAL_SIZE * geom + SPECULAR)
        total, last = plus(total, last), scaled(vector_at(lights.lamps, 9 * lamp + 6), shine)
    return total, last


@inlined
def _power(base: Lanes, exponent: int) -> Lanes:
    result = floats(1.0)
    while exponent:
        base = where(base < 1e-3, 0.0, base)  # which keeps slow subnormal numbers out
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


@kernel
def mark_shadows(cells: Ints, windows: Ints, geoms: Ints) -> None:
    """Mark the cells that some geoms' windows touch. Elsewhere the map need not be read."""
    for index in range(0, cells.size, 16):
        store(cells, index, 0)
    for geom in geoms:
        left, top = max(windows[geom, 0] - 1, 0) >> 2, max(windows[geom, 1] - 1, 0) >> 2
        for row in range(top, (windows[geom, 3] + 3) >> 2):
            for column in range(left, (windows[geom, 2] + 3) >> 2):
                cells[row, column] = 1


@inlined
def shadow_spot(lights: Lights, point: Vector) -> tuple[Vector, bool]:
    """Where some points lie in the shadow map and how near, and whether any may be in shadow."""
    x, y, depth = transformed(lights.shadow_projection, 0, point)
    nearness, centre = 1 / depth, (SHADOW_MAP_SIZE - 1) / 2
    x = clamp(x * nearness + centre, 0.0, SHADOW_MAP_SIZE - 2)
    y = clamp(y * nearness + centre, 0.0, SHADOW_MAP_SIZE - 2)
    column, row = ints(x), ints(y)
    is_near = bits(gather(lights.shadow_cells, (row >> 4) * SHADOW_CELLS + (column >> 4)) > 0) > 0
    if is_near:
        prefetch(lights.shadow_map, _row_offset(row) + _column_offset(column))
    return (x, y, nearness), is_near


@inlined
def unshadowed(lights: Lights, spot: Vector) -> Lanes:
    """How much of the sun reaches some spots, from the four nearest texels of the shadow map."""
    x, y, nearness = spot
    column, row = ints(x), ints(y)
    across, down = x - column, y - row
    left, right = _column_offset(column), _column_offset(column + 1)
    above, below = _row_offset(row), _row_offset(row + 1)
    top = where(gather(lights.shadow_map, above + left) > nearness, 1 - across, 0.0)
    top += where(gather(lights.shadow_map, above + right) > nearness, across, 0.0)
    bottom = where(gather(lights.shadow_map, below + left) > nearness, 1 - across, 0.0)
    bottom += where(gather(lights.shadow_map, below + right) > nearness, across, 0.0)
    return 1 - (top + (bottom - top) * down)


@inlined
def _column_offset(column: Lanes) -> Lanes:
    return (column >> 2 << 4) + (column & 3)


@inlined
def _row_offset(row: Lanes) -> Lanes:
    return (row >> 2) * (4 * SHADOW_MAP_SIZE) + ((row & 3) << 2)
