"""Colours the pixels of an image whose samples have been rasterised."""

from typing import TYPE_CHECKING, NamedTuple

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    floats,
    gather,
    ints,
    lane_numbers,
    load,
    load_samples,
    maximum,
    minimum,
    repeat,
    store,
    store_block,
    where,
)
from robomem.sim.drawing.lighting import SHADOW_OFFSET, Lights, diffuse, highlights, unshadowed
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
)
from robomem.sim.drawing.projection import View, Window
from robomem.sim.drawing.samples import EMPTY, SPLIT, Samples, at, block_plane, positions, split
from robomem.sim.drawing.textures import Textures, sample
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
    """Without shadows and highlights, a flat face with no texture is of one colour. Store that
    for each triangle in view, or -1 if it has none. The first 16 entries are the background's."""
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
    for row in range(top, bottom):
        for column in range(left, right):
            pixel = 4 * (row * width + column)
            colours = ints(-1) if is_full or is_layer else _of_faces(samples, faces, row, column)
            if not bits(colours < 0):
                store_block(canvas.colours, pixel, width, colours)
            else:
                x, y = positions(row, column, (size - 1) / 2)
                x, y = x * factor, y * factor
                owner, ids, nearness = _samples_of(samples, row, column, x, y, size, is_full)
                if is_full and not is_layer:
                    stride = canvas.nearness.shape[1]
                    corner = (4 * row + canvas.margin) * stride + 4 * column + canvas.margin
                    store_block(canvas.nearness, corner, stride, nearness[0])
                before, block = count, (pixel, owner, x, y)
                count = add_patches(
                    patches, count, triangles, planes, materials, block, ids, nearness, is_full
                )
                if count == before and not is_layer:
                    store_block(canvas.colours, pixel, width, ints(0))
            if count >= BATCH or (row == bottom - 1 and column == right - 1):
                _light(patches, count, materials, lights, view, is_full)
                if is_full:
                    _shadow(patches, count, lights)
                _texture(patches, count, materials, textures, _SMOOTH_DETAIL * is_full)
                _blend(canvas, patches, count, materials, is_layer)
                count = 0


@inlined
def _of_faces(samples: Samples, faces: Ints, row: int, column: int) -> Lanes:
    owner = samples.owners.flat[row * samples.owners.shape[1] + column]
    if owner == SPLIT:
        return gather(faces, load(samples.ids, 16 * (row * samples.ids.shape[1] + column)) + 16)
    return repeat(faces, owner + 16)


@inlined
def _samples_of(
    samples: Samples, row: int, column: int, x: Lanes, y: Lanes, size: int, is_full: bool
) -> tuple[int, Four, Four]:
    """The owner of a block of pixels, and the ids and nearness of each pixel's four samples."""
    columns, stride = samples.owners.shape[1], 16 * samples.ids.shape[1]
    if not is_full:  # one sample stands for all four, and its nearness is not needed
        owner = samples.owners.flat[row * columns + column]
        ids = load(samples.ids, row * stride + 16 * column) if owner == SPLIT else ints(owner)
        return owner, (ids, ids, ids, ids), (x, x, x, x)
    index, owners = 2 * (row * columns + column), samples.owners.flat
    owner = owners[index]
    others = owners[index + 1] ^ owner | owners[index + columns] ^ owner
    if owner >= EMPTY and others | owners[index + columns + 1] ^ owner == 0:
        plane, ids = block_plane(samples, 2 * row, 2 * column), ints(owner)
        a, b = at(plane, x - 0.5, y - 0.5), at(plane, x + 0.5, y - 0.5)
        c, d = at(plane, x - 0.5, y + 0.5), at(plane, x + 0.5, y + 0.5)
        return owner, (ids, ids, ids, ids), (a, b, c, d)
    for quarter in range(4):
        split(samples, 2 * row + (quarter >> 1), 2 * column + (quarter & 1), size - 0.5)
    start = 2 * (row * stride + 16 * column)
    nearness = load_samples(samples.nearness, start, stride)
    return SPLIT, load_samples(samples.ids, start, stride), nearness


@inlined
def _light(
    patches: Patches, count: int, materials: Floats, lights: Lights, view: View, is_full: bool
) -> None:
    values, lowest = patches.values, load(view.lowest, 0)
    for patch in range(count):
        geom, start = patches.geoms[patch], PATCH_SIZE * patch
        share, normal = load(values, start + SHARE), load_vector(values, start + NORMAL, 16)
        normal = rotated(view.poses, 12 * geom, scaled(normal, 1 / maximum(share, 0.25)))
        shade, sun = diffuse(lights, materials, geom, normal)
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
    for start in range(0, PATCH_SIZE * count, PATCH_SIZE):
        share = unshadowed(lights, load_vector(values, start + POINT, 16))
        sun = scaled(load_vector(values, start + SUNLIGHT, 16), share)
        store_vector(values, start + COLOUR, plus(load_vector(values, start + COLOUR, 16), sun), 16)


@inlined
def _texture(
    patches: Patches, count: int, materials: Floats, textures: Textures, blur: float
) -> None:
    values = patches.values
    for patch in range(count):
        row, start = MATERIAL_SIZE * patches.geoms[patch], PATCH_SIZE * patch
        texture = int(materials.flat[row + TEXTURE])
        if texture >= 0:
            (u, v, rate), repeats = (
                load_vector(values, start + SPOT, 16),
                repeat(materials, row + REPEAT),
            )
            spot = u * repeats, v * repeats, rate * (repeats * repeats)
            texel = sample(textures, texture, spot, blur, load(values, start + SHARE) > 0)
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
