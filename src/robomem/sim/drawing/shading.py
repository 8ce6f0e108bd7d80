"""What full detail does to a frame after OpenGL: ambient occlusion, and smoothing of edges."""

import math

import numpy as np
from PIL import Image as Picture
from PIL import ImageChops, ImageFilter

from robomem.core.conventions import Array, Image

_REACH = 0.06  # of the frame's side: how far away something can shade a pixel from
_SAMPLES, _DARKEST = 20, 0.6
_MOST_PIXELS = 512  # occlusion is smooth, so a larger frame's is enlarged from this size
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def finish_frame(pixels: Image, depth: Array, field_of_view: float, factor: int) -> Image:
    """Darken the creases of a frame, and shrink it by a whole factor."""
    frame = Picture.fromarray(pixels).reduce(factor)
    stride = factor * math.ceil(frame.width / _MOST_PIXELS)
    sampled = depth[(stride - 1) // 2 :: stride, (stride - 1) // 2 :: stride]
    shade = _DARKEST * _occlusion(1 / sampled.astype(np.float32), field_of_view)
    light = Picture.fromarray((255 * (1 - shade)).astype(np.uint8)).filter(ImageFilter.SMOOTH)
    light = light.resize(frame.size, Picture.Resampling.BILINEAR).convert("RGB")
    return np.array(ImageChops.multiply(frame, light))


def _occlusion(nearness: Array, field_of_view: float) -> Array:
    """From 0 to 1, for an image of inverse depth.

    That is linear over a plane, so a pixel lies in a crease if two on opposite sides of it are
    nearer on average. Pairs that span a gap in depth say nothing.
    """
    side = len(nearness)
    reach = math.ceil(_REACH * side)
    padded = np.pad(nearness, reach, "reflect", reflect_type="odd")  # which continues a plane
    pixel_angle = 2 * math.tan(math.radians(field_of_view) / 2) / side
    total, depth = np.zeros_like(nearness), 1 / nearness
    for number in range(_SAMPLES):
        radius = 1 + (reach - 1) * ((number + 1) / _SAMPLES) ** 1.5
        down, right = (round(radius * f(_GOLDEN_ANGLE * number)) for f in (math.sin, math.cos))
        first, second = (
            padded[reach + way * down :, reach + way * right :][:side, :side] * depth - 1
            for way in (1, -1)
        )
        crease = np.clip((first + second) / (2 * radius * pixel_angle), 0, 1)
        gap = np.maximum(first, second) / (1.8 * reach * pixel_angle)
        total += crease * np.clip(1 - gap, 0, 1)
    return np.minimum(total * (3 / _SAMPLES), 1)
