"""Images at each halving of their size, packed for the renderer to filter."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

LEVELS = 16


class Mipmaps(NamedTuple):
    """An image at each halving of its size, in one channel if it is grey and else in three.

    A texel's four bytes are its own value and those to its right, below it, and below that, so one
    read is enough to filter a channel.
    """

    texels: NDArray[np.int32]
    levels: NDArray[np.int32]  # (16, 4): where each starts, its width, its height and its channels


def mipmaps_of(image: Image.Image) -> Mipmaps:
    texels: list[NDArray[np.int32]] = []
    levels, start = [], 0
    while not levels or levels[-1][1:3] != (1, 1):
        planes = np.stack([np.asarray(band) for band in image.split()]).astype(np.int32)
        planes |= np.roll(planes, -1, axis=2) << 8
        planes |= np.roll(planes, -1, axis=1) << 16
        texels.append(planes.ravel())
        levels.append((start, *image.size, len(planes)))
        start += planes.size
        half = max(image.width // 2, 1), max(image.height // 2, 1)
        image = image.resize(half, Image.Resampling.BOX)
    levels += levels[-1:] * (LEVELS - len(levels))
    return Mipmaps(np.concatenate(texels), np.array(levels, np.int32))
