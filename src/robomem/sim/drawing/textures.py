"""A model's textures, and trilinear sampling of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import (
    Lanes,
    array_at,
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

MID_GREY, _TEXTURES_KEPT = 127, 64


class Textures(NamedTuple):
    """A model's textures. A grey one runs from black through its tint, at `MID_GREY`, to white."""

    addresses: NDArray[np.int64]  # (textures,): of each one's texels
    levels: Ints  # (textures, 16, 4)
    tints: Floats  # (textures, 3)


class TextureTable:
    """Lends texels to compiled code without copying them, so that all scenes share a pattern's."""

    def __init__(self, images: Sequence[NDArray[np.uint8]]) -> None:
        count = len(images)
        levels, tints = np.zeros((count, LEVELS, 4), np.int32), np.zeros((count, 3), np.float32)
        self.textures = Textures(np.zeros(count, np.int64), levels, tints)
        self._lent: dict[int, memoryview] = {}  # which keeps them alive
        for texture, image in enumerate(images):
            # A surface is black until a look covers it, and one texel will do for that.
            shown = image if image.any() else image[:1, :1]
            self.put(texture, _shared_mipmaps(shown.tobytes(), shown.shape))

    def put(self, texture: int, mipmaps: Mipmaps, tint: Sequence[float] | None = None) -> None:
        addresses, levels, tints = self.textures
        self._lent[texture] = mipmaps.texels
        addresses[texture], levels[texture] = mipmaps.address, mipmaps.levels
        tints[texture] = MID_GREY / 255 if tint is None else tint


@lru_cache(maxsize=_TEXTURES_KEPT)
def _shared_mipmaps(pixels: bytes, shape: tuple[int, ...]) -> Mipmaps:
    """The next scene mostly has the same labels and materials."""
    picture = Image.fromarray(np.frombuffer(pixels, np.uint8).reshape(shape))
    red, green, blue = picture.split()
    return mipmaps_of(red if red == green == blue else picture)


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
    prefetch(array_at(textures.addresses[level // LEVELS]), _texels(textures, level, spot)[0])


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
    texels = array_at(textures.addresses[level // LEVELS])
    red = _filtered(gather(texels, index), across, down)
    if textures.levels.flat[4 * level + 3] == 1:
        return red, red, red
    channel = (textures.levels.flat[4 * level + 1] + 1) * textures.levels.flat[4 * level + 2]
    green = _filtered(gather(texels, index + channel), across, down)
    return red, green, _filtered(gather(texels, index + 2 * channel), across, down)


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
