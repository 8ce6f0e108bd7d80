"""An image's samples, in blocks of 4 x 4: which triangle each shows, and how near that is.

Nearness is the inverse of depth, which is linear across the image of a triangle. Most blocks show
one triangle alone. They hold only its id and its plane, until a second triangle splits them.
"""

from typing import NamedTuple

import numpy as np

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import Lanes, lane_numbers, repeat, store
from robomem.sim.drawing.vectors import Floats, Ints, Vector, aligned

EMPTY, SPLIT = -1, -2


class Samples(NamedTuple):
    """A shadow map has no `ids`. Rows of `owners` and `planes` have 16 columns to spare."""

    owners: Ints  # (rows, columns): the triangle that a whole block shows, or EMPTY, or SPLIT
    planes: Floats  # (rows, 3, columns): its nearness. In a split block, nothing is further
    ids: Ints  # (rows, columns, 16): of split blocks
    nearness: Floats  # (rows, columns, 16): of split blocks


def blank_samples(blocks: int, with_ids: bool = True) -> Samples:
    return Samples(
        aligned((blocks, blocks + 16), np.int32),
        aligned((blocks, 3, blocks + 16)),
        aligned((blocks * with_ids, blocks, 16), np.int32),
        aligned((blocks, blocks, 16)),
    )


@inlined
def at(plane: Vector, x: Lanes, y: Lanes) -> Lanes:
    """The value of a linear function of the image, at some offsets from the image's centre."""
    return plane[0] * x + (plane[1] * y + plane[2])


@inlined
def plane_at(planes: Floats, index: int, stride: int) -> Vector:
    return repeat(planes, index), repeat(planes, index + stride), repeat(planes, index + 2 * stride)


@inlined
def block_plane(samples: Samples, row: int, column: int) -> Vector:
    stride = samples.owners.shape[1]
    return plane_at(samples.planes, 3 * row * stride + column, stride)


@inlined
def positions(row: int, column: int, centre: float) -> tuple[Lanes, Lanes]:
    """How far right and down of the image's centre each sample of a block lies."""
    across, down = (lane_numbers() & 3) - centre, (lane_numbers() >> 2) - centre
    return across + 4 * column, down + 4 * row


@inlined
def split(samples: Samples, row: int, column: int, centre: float) -> int:
    """Give a block samples of its own, if it has none yet. Returns where they start."""
    start = 16 * (row * samples.nearness.shape[1] + column)
    owner = samples.owners.flat[row * samples.owners.shape[1] + column]
    if owner != SPLIT:
        x, y = positions(row, column, centre)
        store(samples.nearness, start, at(block_plane(samples, row, column), x, y))
        if len(samples.ids):
            store(samples.ids, start, owner)
        samples.owners[row, column] = SPLIT
    return start
