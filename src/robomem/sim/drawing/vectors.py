"""Three-dimensional vectors for compiled code, as tuples of lanes or of plain numbers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from robomem.sim.compiled import inlined
from robomem.sim.drawing.lanes import Lanes, load, repeat, store

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int32]


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An array of 32-bit zeros that starts on a cache line, as every lanes' worth then does."""
    count = int(np.prod(shape))
    spare = np.zeros(count + 16, dtype)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + count].reshape(shape)


@inlined
def vector_at(array: Floats | Ints, index: int) -> Vector:
    """Three numbers in a row, each in every lane."""
    return repeat(array, index), repeat(array, index + 1), repeat(array, index + 2)


@inlined
def load_vector(array: Floats, index: int, stride: int) -> Vector:
    return load(array, index), load(array, index + stride), load(array, index + 2 * stride)


@inlined
def store_vector(array: Floats, index: int, a: Vector, stride: int) -> None:
    store(array, index, a[0])
    store(array, index + stride, a[1])
    store(array, index + 2 * stride, a[2])


@inlined
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def scaled(a: Vector, factor: Lanes) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def rotated(matrix: Floats, index: int, a: Vector) -> Vector:
    """The product of a 3 x 3 matrix, which starts at an index, and a vector."""
    return (
        dot(vector_at(matrix, index), a),
        dot(vector_at(matrix, index + 3), a),
        dot(vector_at(matrix, index + 6), a),
    )


@inlined
def transformed(matrix: Floats, index: int, a: Vector) -> Vector:
    """As `rotated`, and then shifted by the three numbers that follow the matrix."""
    return plus(rotated(matrix, index, a), vector_at(matrix, index + 9))
