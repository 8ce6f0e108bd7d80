"""What full detail does to a frame after OpenGL: ambient occlusion, and smoothing of edges."""

import math

import numpy as np
from PIL import Image as Picture
from PIL import ImageChops
from scipy.ndimage import uniform_filter

from robomem.core.conventions import Array, Image

# Each scale: its width as a share of the frame, and the most that it darkens.
_SCALES = ((0.02, 0.3), (0.06, 0.3), (0.15, 0.22))


def finish_frame(pixels: Image, depth: Array, field_of_view: float, factor: int) -> Image:
    """Darken the creases of a frame, and shrink it by a whole factor."""
    frame = Picture.fromarray(pixels).reduce(factor)
    nearness = np.asarray(Picture.fromarray((1 / depth).astype(np.float32)).reduce(factor))
    light = (255 * _ambient_light(nearness, field_of_view)).astype(np.uint8)
    return np.array(ImageChops.multiply(frame, Picture.fromarray(light).convert("RGB")))


def _ambient_light(nearness: Array, field_of_view: float) -> Array:
    """From 0 to 1. Inverse depth is linear over a plane, so it falls below its local mean only
    where a surface lies in a crease or behind something."""
    light = np.ones_like(nearness)
    for share, most in _SCALES:
        reach = max(1, round(share * len(nearness) / 3))
        # Odd reflection continues a plane past the edge of the frame.
        padded = np.pad(nearness, 2 * reach, "reflect", reflect_type="odd")
        mean = uniform_filter(uniform_filter(padded, 2 * reach + 1), 2 * reach + 1)
        excess = mean[2 * reach : -2 * reach, 2 * reach : -2 * reach] / nearness - 1
        steepness = np.maximum(excess, 0) / (0.3 * share * math.radians(field_of_view))
        # What stands far in front of a surface does not shade it.
        light *= 1 - most * 2 * steepness / (1 + steepness**2)
    return light
