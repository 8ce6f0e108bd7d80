"""Images at each halving of their size, packed for the renderer to filter."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

LEVELS = 16


class Mipmaps(NamedTuple):
    """An image at each halving of its size, in one channel if it is grey and else in three.

    A texel's two bytes are its own value and the one below it, and each row ends with its first
    texel again. So one read of four bytes is enough to filter a channel.
    """

    texels: memoryview  # unlike an array, it cannot be copied or pickled away from its address
    address: int
    levels: NDArray[np.int32]  # (16, 4): where each starts, its width, its height and its channels


def mipmaps_of(image: Image.Image) -> Mipmaps:
    texels: list[NDArray[np.uint16]] = []
    levels: list[tuple[int, ...]] = []
    start = 0
    while not levels or levels[-1][1:3] != (1, 1):
        planes = np.stack([np.asarray(band) for band in image.split()]).astype(np.uint16)
        planes = np.concatenate((planes, planes[..., :1]), axis=2)
        planes |= np.concatenate((planes[:, 1:], planes[:, :1]), axis=1) << 8
        texels.append(planes.ravel())
        levels.append((start, *image.size, len(planes)))
        start += planes.size
        half = max(image.width // 2, 1), max(image.height // 2, 1)
        image = image.resize(half, Image.Resampling.BOX)
    levels += levels[-1:] * (LEVELS - len(levels))
    packed = np.concatenate(texels)
    return Mipmaps(packed.data, packed.ctypes.data, np.array(levels, np.int32))
