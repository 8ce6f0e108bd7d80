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
    repeat,
    where,
)
from robomem.sim.drawing.mipmaps import LEVELS, Mipmaps, mipmaps_of
from robomem.sim.drawing.vectors import Floats, Ints, Vector, minus, plus, scaled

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
    rooms = [4 * image.size // 3 + 6 * len(image) + 64 for image in images]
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
def sample(textures: Textures, texture: int, spot: Vector, blur: float, used: Lanes) -> Vector:
    """The colours, from 0 to 1, at some coordinates with the square of their rate of change.

    `blur` is added to the mipmap level. The lanes that are `used` share the two levels on either
    side of the finest that any of them wants.
    """
    u, v, rate = spot
    width = floats(repeat(textures.levels, 4 * LEVELS * texture + 1))
    # A float's bits are nearly its logarithm, and need no library that could differ.
    detail = float_bits(rate * (width * width)) * 2.0**-24 + (blur - 63.5)
    detail = where(used, clamp(detail, 0.0, LEVELS - 2), 0.0)
    level = -largest(0 - where(used, ints(detail), LEVELS - 2))
    share = minimum(detail - level, 1.0)
    colour = _bilinear(textures, texture, level, u, v)
    if bits(share > 0):
        coarse = _bilinear(textures, texture, level + 1, u, v)
        colour = plus(colour, scaled(minus(coarse, colour), share))
    if textures.levels.flat[4 * LEVELS * texture + 3] == 3:
        return scaled(colour, floats(1 / 255))
    light = maximum(colour[0] - MID_GREY, 0.0) * (1 / (255 - MID_GREY))
    tinted = minimum(colour[0] * (1 / MID_GREY), 1.0) - light
    return (
        repeat(textures.tints, 3 * texture) * tinted + light,
        repeat(textures.tints, 3 * texture + 1) * tinted + light,
        repeat(textures.tints, 3 * texture + 2) * tinted + light,
    )


@inlined
def _bilinear(textures: Textures, texture: int, level: int, u: Lanes, v: Lanes) -> Vector:
    row = 4 * (LEVELS * texture + level)
    width, height = repeat(textures.levels, row + 1), repeat(textures.levels, row + 2)
    x, across = _texel(u, floats(width))
    y, down = _texel(v, floats(height))
    index = repeat(textures.levels, row) + y * (width + 1) + x
    red = _filtered(gather(textures.texels, index), across, down)
    if textures.levels.flat[4 * LEVELS * texture + 3] == 1:
        return red, red, red
    green = _filtered(gather(textures.texels, index + (width + 1) * height), across, down)
    blue = _filtered(gather(textures.texels, index + 2 * (width + 1) * height), across, down)
    return red, green, blue


@inlined
def _texel(coordinate: Lanes, count: Lanes) -> tuple[Lanes, Lanes]:
    """The texel before a coordinate, which repeats every 1, and how far past its centre it lies."""
    position = (coordinate - floor(coordinate)) * count - 0.5
    position = where(position < 0, position + count, position)
    texel = ints(clamp(position, 0.0, count - 1))
    return texel, position - texel


@inlined
def _filtered(texels: Lanes, across: Lanes, down: Lanes) -> Lanes:
    top, bottom = floats(texels & 255), floats(texels >> 8 & 255)
    top += ((texels >> 16 & 255) - top) * across
    bottom += ((texels >> 24 & 255) - bottom) * across
    return top + (bottom - top) * down
