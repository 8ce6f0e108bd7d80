"""Colours the pixels of an image whose samples have been rasterised."""

from typing import TYPE_CHECKING, NamedTuple

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    floats,
    floor,
    gather,
    ints,
    lane_numbers,
    load,
    load_samples,
    minimum,
    repeat,
    store,
    store_block,
    where,
)
from robomem.sim.drawing.lighting import (
    SHADOW_OFFSET,
    Lights,
    diffuse,
    highlights,
    shadow_spot,
    unshadowed,
)
from robomem.sim.drawing.materials import MATERIAL_SIZE, OPACITY, REPEAT, SPECULAR, TEXTURE
from robomem.sim.drawing.patches import (
    BATCH,
    COLOUR,
    NORMAL,
    PATCH_SIZE,
    POINT,
    SHARE,
    SPOT,
    SUNLIGHT,
    Four,
    Patches,
    add_patches,
    add_whole_patch,
)
from robomem.sim.drawing.projection import View, Window
from robomem.sim.drawing.samples import SPLIT, Samples, at, plane_at, positions, split
from robomem.sim.drawing.textures import Textures, fetch_early, level_of, sample
from robomem.sim.drawing.vectors import (
    Floats,
    Ints,
    Vector,
    load_vector,
    plus,
    rotated,
    scaled,
    store_vector,
    times,
    vector_at,
)

if TYPE_CHECKING:
    from robomem.sim.drawing.triangles import Triangles

# With four samples a pixel, this mipmap level above a sample's own looks most like their mean.
_SMOOTH_DETAIL = 0.3


class Canvas(NamedTuple):
    """An image row by row, with columns to spare."""

    colours: Ints  # red in the lowest byte
    nearness: Floats  # with `margin` on every side. It is empty if nothing will read it
    margin: int


@kernel
def colour_faces(
    faces: Ints, triangles: "Triangles", materials: Floats, lights: Lights, view: View, geoms: Ints
) -> None:
    """Store the one colour of each triangle in view, or -1 if its colour varies.

    At fast detail most are flat and have no texture, and their pixels then need no shading. The
    first 16 entries of `faces` are for the background.
    """
    for geom in geoms:
        if view.windows[geom, 0] >= view.windows[geom, 2]:
            continue
        is_plain = materials[geom, TEXTURE] < 0
        for group in range(triangles.starts[geom], triangles.starts[geom + 1]):
            normal = load_vector(triangles.flat_normals, 48 * group, 16)
            shade, sun = diffuse(lights, materials, geom, rotated(view.poses, 12 * geom, normal))
            is_flat = normal[0] == normal[0]  # the others are NaN
            colours = where(is_flat, _packed(_clamped(plus(shade, sun))), -1)
            store(faces, 16 * group + 16, colours if is_plain else ints(-1))


@kernel
def shade(
    canvas: Canvas,
    patches: Patches,
    samples: Samples,
    planes: Floats,
    faces: Ints,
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
    left, top, right, bottom = window
    width, is_full, count = canvas.colours.shape[1], factor == 2, 0
    scene = triangles, planes, materials
    for row in range(top, bottom):
        for column in range(left, right):
            pixel = 4 * (row * width + column)
            colours = ints(-1) if is_full or is_layer else _of_faces(samples, faces, row, column)
            if not bits(colours < 0):
                store_block(canvas.colours, pixel, width, colours)
            else:
                x, y = positions(row, column, (size - 1) / 2)
                block = pixel, x * factor, y * factor
                owner, before = _owner(samples, row, column, is_full), count
                if owner >= 0:
                    surface = plane_at(planes, 192 * (owner >> 4) + (owner & 15) + 144, 16)
                    nearness = at(surface, block[1], block[2])
                    add_whole_patch(patches, count, scene, block, owner, nearness)
                    count, nearness = count + 1, at(surface, block[1] - 0.5, block[2] - 0.5)
                else:
                    ids, each = _samples_of(samples, row, column, size, is_full)
                    count, nearness = add_patches(patches, count, scene, block, ids, each), each[0]
                if is_full and not is_layer:
                    stride = canvas.nearness.shape[1]
                    corner = (4 * row + canvas.margin) * stride + 4 * column + canvas.margin
                    store_block(canvas.nearness, corner, stride, nearness)
                if count == before and not is_layer:
                    store_block(canvas.colours, pixel, width, ints(0))
            if count >= BATCH or (row == bottom - 1 and column == right - 1):
                _light(patches, count, materials, lights, view, is_full)
                if is_full:
                    _shadow(patches, count, lights)
                _texture(patches, count, materials, textures, is_full)
                _blend(canvas, patches, count, materials, is_layer)
                count = 0


@inlined
def _of_faces(samples: Samples, faces: Ints, row: int, column: int) -> Lanes:
    owner = samples.owners.flat[row * samples.owners.shape[1] + column]
    if owner == SPLIT:
        return gather(faces, load(samples.ids, 16 * (row * samples.ids.shape[1] + column)) + 16)
    return repeat(faces, owner + 16)


@inlined
def _owner(samples: Samples, row: int, column: int, is_full: bool) -> int:
    """The triangle at every sample of a block of pixels, or a negative number."""
    if not is_full:
        return _only_id(samples, row, column)
    owner = _only_id(samples, 2 * row, 2 * column)
    for quarter in range(1, 4):
        below, beside = 2 * row + (quarter >> 1), 2 * column + (quarter & 1)
        if owner < 0 or _only_id(samples, below, beside) != owner:
            return SPLIT
    return owner


@inlined
def _only_id(samples: Samples, row: int, column: int) -> int:
    """Hidden triangles can split a block, or not, by their order, so look at what it shows."""
    owner = samples.owners.flat[row * samples.owners.shape[1] + column]
    if owner != SPLIT:
        return owner
    start = 16 * (row * samples.ids.shape[1] + column)
    is_alone = bits(load(samples.ids, start) == repeat(samples.ids, start)) == 2**16 - 1
    return samples.ids.flat[start] if is_alone else SPLIT


@inlined
def _samples_of(
    samples: Samples, row: int, column: int, size: int, is_full: bool
) -> tuple[Four, Four]:
    """The ids and nearness of the four samples of each pixel of a block."""
    factor = 2 if is_full else 1
    for part in range(factor * factor):
        below, beside = factor * row + (part >> 1), factor * column + (part & 1)
        split(samples, below, beside, (size * factor - 1) / 2)
    stride = 16 * samples.ids.shape[1]
    start = factor * (row * stride + 16 * column)
    if is_full:
        nearness = load_samples(samples.nearness, start, stride)
        return load_samples(samples.ids, start, stride), nearness
    ids, unused = load(samples.ids, start), floats(0.0)  # one sample stands for all four
    return (ids, ids, ids, ids), (unused, unused, unused, unused)


@inlined
def _light(
    patches: Patches, count: int, materials: Floats, lights: Lights, view: View, is_full: bool
) -> None:
    values, lowest = patches.values, load(view.lowest, 0)
    last_geom = -1
    last = normal = matt = matt_sun = lowest, lowest, lowest
    for patch in range(count):
        geom, start = patches.geoms[patch], PATCH_SIZE * patch
        share, own = load(values, start + SHARE), load_vector(values, start + NORMAL, 16)
        is_same = (own[0] == last[0]) & (own[1] == last[1]) & (own[2] == last[2])
        if geom != last_geom or bits(is_same) != 2**16 - 1:  # most patches continue a flat face
            last_geom, last, normal = geom, own, rotated(view.poses, 12 * geom, own)
            matt, matt_sun = diffuse(lights, materials, geom, normal)
        shade, sun = matt, matt_sun
        if not is_full:
            store_vector(values, start + COLOUR, _clamped(plus(shade, sun)), 16)
            continue
        right, down, nearness = load_vector(values, start + POINT, 16)
        scale = 0.5 / view.camera[12]
        ray = rotated(view.camera, 0, (right * scale, down * -scale, 0 - share))
        point = plus(vector_at(view.camera, 9), scaled(ray, 1 / nearness))
        lowest = where(share > 0, minimum(point[2], lowest), lowest)
        if materials.flat[MATERIAL_SIZE * geom + SPECULAR] > 0:
            shine, sunshine = highlights(lights, materials, geom, normal, ray)
            shade, sun = plus(shade, shine), plus(sun, sunshine)
        store_vector(values, start + POINT, plus(point, scaled(normal, floats(SHADOW_OFFSET))), 16)
        store_vector(values, start + COLOUR, _clamped(shade), 16)
        store_vector(values, start + SUNLIGHT, sun, 16)
    store(view.lowest, 0, lowest)


@inlined
def _shadow(patches: Patches, count: int, lights: Lights) -> None:
    values = patches.values
    for patch in range(count):
        start = PATCH_SIZE * patch + POINT
        spot, patches.notes[patch] = shadow_spot(lights, load_vector(values, start, 16))
        store_vector(values, start, spot, 16)
    for patch in range(count):
        start = PATCH_SIZE * patch
        sun = load_vector(values, start + SUNLIGHT, 16)
        if patches.notes[patch]:
            sun = scaled(sun, unshadowed(lights, load_vector(values, start + POINT, 16)))
        store_vector(values, start + COLOUR, plus(load_vector(values, start + COLOUR, 16), sun), 16)


@inlined
def _texture(
    patches: Patches, count: int, materials: Floats, textures: Textures, is_full: bool
) -> None:
    values, blur = patches.values, _SMOOTH_DETAIL * is_full
    for patch in range(count):
        row, start = MATERIAL_SIZE * patches.geoms[patch], PATCH_SIZE * patch
        texture, patches.notes[patch] = int(materials.flat[row + TEXTURE]), -1
        if texture >= 0:
            u, v, rate = load_vector(values, start + SPOT, 16)
            repeats, used = repeat(materials, row + REPEAT), load(values, start + SHARE) > 0
            u, v = u * repeats, v * repeats
            level, share = level_of(textures, texture, rate * (repeats * repeats), blur, used)
            patches.notes[patch] = level
            store_vector(values, start + SPOT, (u - floor(u), v - floor(v), share), 16)
    for patch in range(count if is_full else 0):  # whose textures do not fit in the cache
        if patches.notes[patch] >= 0:
            spot = load_vector(values, PATCH_SIZE * patch + SPOT, 16)
            fetch_early(textures, patches.notes[patch], spot)
    for patch in range(count):
        if patches.notes[patch] >= 0:
            start = PATCH_SIZE * patch
            texel = sample(textures, patches.notes[patch], load_vector(values, start + SPOT, 16))
            colour = times(load_vector(values, start + COLOUR, 16), texel)
            store_vector(values, start + COLOUR, colour, 16)


@inlined
def _blend(canvas: Canvas, patches: Patches, count: int, materials: Floats, is_layer: bool) -> None:
    """Add up each block's patches, which follow one another, and write it to the canvas."""
    width, covered = canvas.colours.shape[1], floats(0.0)
    total = covered, covered, covered
    for patch in range(count):
        start, pixel = PATCH_SIZE * patch, patches.pixels[patch]
        opacity = repeat(materials, MATERIAL_SIZE * patches.geoms[patch] + OPACITY)
        share = load(patches.values, start + SHARE) * opacity
        colour = _clamped(load_vector(patches.values, start + COLOUR, 16))
        total, covered = plus(total, scaled(colour, share)), covered + share
        if patch == count - 1 or patches.pixels[patch + 1] != pixel:
            if is_layer:
                lanes = lane_numbers()
                old = gather(canvas.colours, (lanes >> 2) * width + (lanes & 3) + pixel)
                behind = floats(old & 255), floats(old >> 8 & 255), floats(old >> 16)
                total = plus(total, scaled(behind, (1 - covered) * (1 / 255)))
            store_block(canvas.colours, pixel, width, _packed(total))
            covered = floats(0.0)
            total = covered, covered, covered


@inlined
def _clamped(colour: Vector) -> Vector:
    """This also clears the NaNs of pixels in which a patch has no share."""
    return clamp(colour[0], 0.0, 1.0), clamp(colour[1], 0.0, 1.0), clamp(colour[2], 0.0, 1.0)


@inlined
def _packed(colour: Vector) -> Lanes:
    red, green, blue = colour
    return ints(red * 255 + 0.5) | ints(green * 255 + 0.5) << 8 | ints(blue * 255 + 0.5) << 16
