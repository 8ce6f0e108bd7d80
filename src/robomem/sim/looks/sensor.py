"""What a real camera adds to a drawn frame: a wrong exposure, blur and noise.

Pixels go through whole numbers alone, so every processor gives the same ones.
"""

import zlib
from functools import lru_cache

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageFilter

from robomem.core.conventions import Image
from robomem.sim.looks.look import Sensor

_STARTS = 1 << 20  # each frame's noise is a stretch of one table, from one of this many starts
_TERMS, _DEVIATION = 4, 147.8  # the sum of four random bytes is nearly normal


def exposed_and_blurred(frame: Image, sensor: Sensor) -> Image:
    """The frame as it reaches the sensor, before noise."""
    picture = PIL.Image.fromarray(frame)
    if sensor.blur:
        picture = picture.filter(ImageFilter.BoxBlur(sensor.blur / 100 * len(frame)))
    if sensor.exposure != 1:
        levels = np.minimum(np.arange(256) * sensor.exposure + 0.5, 255).astype(np.uint8)
        picture = picture.point(3 * levels.tolist())
    return np.asarray(picture)


def with_noise(frame: Image, sensor: Sensor, camera: str, step: int) -> Image:
    """The noise depends on the sensor's seed, the camera and the step, and not on the scene."""
    start = zlib.crc32(f"{sensor.seed} {camera} {step}".encode()) % _STARTS
    sums = _table(frame.size)[start : start + frame.size].reshape(frame.shape)
    noisy = sums * np.int32(round(sensor.noise / _DEVIATION * 2**16))
    noisy += 2**15
    noisy >>= 16
    noisy += frame
    result: Image = noisy.clip(0, 255, out=noisy).astype(np.uint8)
    result.flags.writeable = False
    return result


@lru_cache(maxsize=4)
def _table(values: int) -> NDArray[np.int16]:
    terms = np.random.default_rng(0).bytes(_TERMS * (_STARTS + values))
    rows = np.frombuffer(terms, np.uint8).reshape(_TERMS, -1)
    return np.asarray(rows.sum(axis=0, dtype=np.int16) - np.int16(_TERMS * 255 // 2))
