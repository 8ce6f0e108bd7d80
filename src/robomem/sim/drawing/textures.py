"""A model's textures, and trilinear sampling of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import (
    Lanes,
    bits,
    clamp,
    float_bits,
    floats,
    floor,
    gather,
    ints,
    largest,
    maximum,
    minimum,
    prefetch,
    repeat,
    where,
)
from robomem.sim.drawing.mipmaps import LEVELS, Mipmaps, mipmaps_of
from robomem.sim.drawing.vectors import Floats, Ints, Vector, minus, plus, scaled, vector_at

MID_GREY = 127


class Textures(NamedTuple):
    """A model's textures. A grey one runs from black through its tint, at `MID_GREY`, to white."""

    texels: NDArray[np.uint16]
    levels: Ints  # (textures, 16, 4)
    tints: Floats  # (textures, 3)
    starts: Ints  # (textures,): of the room that each has in `texels`

    def put(self, texture: int, mipmaps: Mipmaps, tint: Sequence[float] | None = None) -> None:
        start = self.starts[texture]
        self.texels[start : start + len(mipmaps.texels)] = mipmaps.texels
        self.levels[texture] = mipmaps.levels
        self.levels[texture, :, 0] += start
        self.tints[texture] = MID_GREY / 255 if tint is None else tint


def textures_of(images: Sequence[NDArray[np.uint8]]) -> Textures:
    """Load some RGB images, with room to replace each by another of its size."""
    rooms = [2 * image.size + 6 * len(image) + 64 for image in images]
    starts = np.cumsum([0, *rooms], dtype=np.int32)
    levels, tints = np.zeros((len(images), LEVELS, 4), np.int32), np.zeros((len(images), 3))
    textures = Textures(np.zeros(starts[-1], np.uint16), levels, tints.astype(np.float32), starts)
    for texture, image in enumerate(images):
        # A surface is black until a look covers it, and one texel will do for that.
        picture = Image.fromarray(image if image.any() else image[:1, :1])
        red, green, blue = picture.split()
        textures.put(texture, mipmaps_of(red if red == green == blue else picture))
    return textures


@inlined
def level_of(
    textures: Textures, texture: int, rate: Lanes, blur: float, used: Lanes
) -> tuple[int, Lanes]:
    """The finest level that any used lane wants, and each lane's share of the next one.

    `rate` is the square of how fast the coordinates change, and `blur` is added to the level.
    Levels are numbered through all the textures.
    """
    width = floats(repeat(textures.levels, 4 * LEVELS * texture + 1))
    # A float's bits are nearly its logarithm, and need no library that could differ.
    wanted = float_bits(rate * (width * width)) * 2.0**-24 + (blur - 63.5)
    wanted = where(used, clamp(wanted, 0.0, LEVELS - 3), 0.0)
    # Two levels are mixed only in the middle half of the way between them, which saves reads.
    wanted = floor(wanted) + clamp(2 * (wanted - floor(wanted)) - 0.5, 0.0, 1.0)
    level = -largest(0 - where(used, ints(wanted), LEVELS - 2))
    return LEVELS * texture + level, minimum(wanted - level, 1.0)


@inlined
def fetch_early(textures: Textures, level: int, spot: Vector) -> None:
    prefetch(textures.texels, _texels(textures, level, spot)[0])


@inlined
def sample(textures: Textures, level: int, spot: Vector) -> Vector:
    """The colours at some coordinates, which come with their shares of the next level.

    All of these are from 0 to 1.
    """
    colour = _bilinear(textures, level, spot)
    if bits(spot[2] > 0):
        colour = plus(colour, scaled(minus(_bilinear(textures, level + 1, spot), colour), spot[2]))
    if textures.levels.flat[4 * level + 3] == 3:
        return scaled(colour, floats(1 / 255))
    light = maximum(colour[0] - MID_GREY, 0.0) * (1 / (255 - MID_GREY))
    tinted = minimum(colour[0] * (1 / MID_GREY), 1.0) - light
    tint = vector_at(textures.tints, 3 * (level // LEVELS))
    return plus(scaled(tint, tinted), (light, light, light))


@inlined
def _bilinear(textures: Textures, level: int, spot: Vector) -> Vector:
    index, across, down = _texels(textures, level, spot)
    red = _filtered(gather(textures.texels, index), across, down)
    if textures.levels.flat[4 * level + 3] == 1:
        return red, red, red
    channel = (textures.levels.flat[4 * level + 1] + 1) * textures.levels.flat[4 * level + 2]
    green = _filtered(gather(textures.texels, index + channel), across, down)
    return red, green, _filtered(gather(textures.texels, index + 2 * channel), across, down)


@inlined
def _texels(textures: Textures, level: int, spot: Vector) -> Vector:
    """The texel above and left of each spot, and how far right and down of its centre that is."""
    start, width, height = vector_at(textures.levels, 4 * level)
    (x, across), (y, down) = _texel(spot[0], floats(width)), _texel(spot[1], floats(height))
    return start + y * (width + 1) + x, across, down


@inlined
def _texel(coordinate: Lanes, count: Lanes) -> tuple[Lanes, Lanes]:
    position = coordinate * count - 0.5
    position = where(position < 0, position + count, position)
    texel = ints(clamp(position, 0.0, count - 1))
    return texel, position - texel


@inlined
def _filtered(texels: Lanes, across: Lanes, down: Lanes) -> Lanes:
    top, bottom = floats(texels & 255), floats(texels >> 8 & 255)
    top += ((texels >> 16 & 255) - top) * across
    bottom += ((texels >> 24 & 255) - bottom) * across
    return top + (bottom - top) * down
