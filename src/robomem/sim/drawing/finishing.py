"""From a canvas to a frame of RGB bytes, with ambient occlusion at full detail."""

import math

import numpy as np
from numpy.typing import NDArray

from robomem.sim.compiled import inlined, kernel
from robomem.sim.drawing.lanes import (
    Lanes,
    clamp,
    floats,
    ints,
    load,
    maximum,
    minimum,
    repeat,
    store,
    store_rgb,
)
from robomem.sim.drawing.projection import Window
from robomem.sim.drawing.shading import Canvas
from robomem.sim.drawing.vectors import Floats, Ints

_REACH = 0.06  # of the frame's side: how far away something can shade a pixel from
_PAIRS, _DARKEST = 20, 0.6
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def occlusion_reach(size: int) -> int:
    return math.ceil(_REACH * size)


def occlusion_pattern(canvas: Canvas) -> tuple[Ints, Floats]:
    """A spiral of offsets into a canvas's nearness, and for each, 1 over twice its length."""
    offsets, weights = [], []
    for number in range(_PAIRS):
        share = (number + 1) / _PAIRS
        radius = 1 + max(canvas.margin - 1, 0) * share * math.sqrt(share)
        down, right = (round(radius * f(_GOLDEN_ANGLE * number)) for f in (math.sin, math.cos))
        offsets.append(down * canvas.nearness.shape[1] + right)
        weights.append(0.5 / radius)
    return np.array(offsets, np.int32), np.array(weights, np.float32)


@kernel
def occlude(
    light: Floats,
    canvas: Canvas,
    offsets: Ints,
    weights: Floats,
    window: Window,
    size: int,
    focal: float,
) -> None:
    """Update the share of light at each pixel that a change in a window could darken.

    Nearness is linear over a plane, so a pixel lies in a crease if two on opposite sides of it are
    nearer on average. Pairs that span a gap in depth say nothing. Rows take turns with the pairs,
    and `finish` blurs them together. `light` has a margin of 1.
    """
    nearness, reach = canvas.nearness, canvas.margin
    _continue_planes(nearness, reach, size)
    left, right = max(4 * window[0] - reach, 0), min(4 * window[2] + reach, size)
    for row in range(max(4 * window[1] - reach, 0), min(4 * window[3] + reach, size)):
        for column in range(left, right, 16):
            index = (row + reach) * nearness.shape[1] + column + reach
            own = load(nearness, index)
            slope, twice = focal / own, own + own
            fade = slope * (1 / (1.8 * reach))
            clear, total = 1 + own * fade, floats(0.0)
            for pair in range(row & 1, _PAIRS, 2):
                first, second = (
                    load(nearness, index + offsets[pair]),
                    load(nearness, index - offsets[pair]),
                )
                crease = clamp((first + second - twice) * slope * repeat(weights, pair), 0.0, 1.0)
                total += crease * clamp(clear - maximum(first, second) * fade, 0.0, 1.0)
            shade = _DARKEST * minimum(total * (6 / _PAIRS), 1.0)
            store(light, (row + 1) * light.shape[1] + column + 1, 1 - shade)
    for index in range(1, size + 1):
        light[index, 0], light[index, size + 1] = light[index, 1], light[index, size]
    for index in range(size + 2):
        light[0, index], light[size + 1, index] = light[1, index], light[size, index]


@inlined
def _continue_planes(nearness: Floats, margin: int, size: int) -> None:
    """Fill the margin by reflecting the image through its border, which leaves no crease there."""
    first, last, width = margin, margin + size - 1, nearness.shape[1]
    for row in range(first, last + 1):
        for step in range(1, margin + 1):
            inside = min(step, size - 1)
            nearness[row, first - step] = 2 * nearness[row, first] - nearness[row, first + inside]
            nearness[row, last + step] = 2 * nearness[row, last] - nearness[row, last - inside]
    for edge, way in ((first, -1), (last, 1)):
        for step in range(1, margin + 1):
            for column in range(0, size + 2 * margin, 16):
                border = load(nearness, edge * width + column)
                mirrored = load(nearness, (edge - way * min(step, size - 1)) * width + column)
                store(nearness, (edge + way * step) * width + column, border + border - mirrored)


@kernel
def finish(frame: NDArray[np.uint8], colours: Ints, light: Floats, size: int) -> None:
    """Write a frame, darkened by `light` unless that is empty. It needs 48 bytes to spare."""
    for row in range(size):
        for column in range(0, size, 16):
            packed = load(colours, row * colours.shape[1] + column)
            if len(light):
                share = _blurred(light, row * light.shape[1] + column)
                red, green = ints((packed & 255) * share), ints((packed >> 8 & 255) * share)
                packed = red | green << 8 | ints((packed >> 16) * share) << 16
            store_rgb(frame, 3 * (row * size + column), packed)


@inlined
def _blurred(light: Floats, corner: int) -> Lanes:
    """The mean of 3 x 3 pixels, of which the middle one counts five times."""
    total = 4 * load(light, corner + light.shape[1] + 1)
    for index in range(corner, corner + 3 * light.shape[1], light.shape[1]):
        total += load(light, index) + load(light, index + 1) + load(light, index + 2)
    return minimum(total * (1.0001 / 13), 1.0)
