"""Vectors and rotations, with the same bits on every processor.

NumPy's `@`, `dot` and `linalg` call BLAS, and its `sin` and the like choose code by the processor,
so nothing that moves a scene or an arm may use them. These functions use Python's floats, which are
also the fastest for three numbers, and MuJoCo's helpers, which are compiled one way for all.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robomem.core.conventions import Array

Floats: TypeAlias = Sequence[float]  # x, y, z, or a quaternion's w, x, y, z

TABLE_HEIGHT = 0.41
WALL_X = -0.72
UP = np.array([0.0, 0.0, 1.0])


def length(vector: Array) -> float:
    return math.hypot(*vector.tolist())


def dot(first: Array, second: Array) -> float:
    return math.fsum((first * second).tolist())


def limited(x: float, y: float, z: float, most: float) -> tuple[float, float, float]:
    """The vector, shortened to `most` if it is longer."""
    size = math.sqrt(x * x + y * y + z * z)
    return (x, y, z) if size <= most else (x * most / size, y * most / size, z * most / size)


def rotated(rotation: Array, vector: Array | Floats) -> Array:
    """`rotation @ vector`. Give the rotation's transpose to get a vector in its frame."""
    x, y, z = vector.tolist() if isinstance(vector, np.ndarray) else vector
    return np.array([a * x + b * y + c * z for a, b, c in rotation.tolist()])


def product(*matrices: Array) -> Array:
    """The matrix product."""
    return reduce(_product_of_two, matrices)


def quaternion_of(rotation: Array) -> Array:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, rotation.ravel())
    return quaternion


def rotation_by(vector: ArrayLike) -> Array:
    """The rotation about `vector` by its length."""
    quaternion, matrix = np.array([1.0, 0.0, 0.0, 0.0]), np.empty(9)
    mujoco.mju_quatIntegrate(quaternion, np.asarray(vector, dtype=float), 1.0)
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def turned(quaternion: Floats, x: float, y: float, z: float) -> Floats:
    """A quaternion, turned further by a rotation vector in the world's frame."""
    if not (angle := math.sqrt(x * x + y * y + z * z)):
        return quaternion
    scale = math.sin(angle / 2) / angle
    w, x, y, z = math.cos(angle / 2), x * scale, y * scale, z * scale
    a, b, c, d = quaternion
    return (
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    )


def turn_to(goal: Floats, start: Floats) -> tuple[float, float, float]:
    """The rotation vector, of at most pi, that turns the quaternion `start` into `goal`."""
    (w, x, y, z), (a, b, c, d) = goal, start
    cosine = w * a + x * b + y * c + z * d
    x, y, z = (
        x * a - w * b - y * d + z * c,
        y * a - w * c + x * d - z * b,
        z * a - w * d - x * c + y * b,
    )
    if not (sine := math.sqrt(x * x + y * y + z * z)):
        return 0.0, 0.0, 0.0
    scale = math.copysign(2 * math.atan2(sine, abs(cosine)) / sine, cosine)
    return x * scale, y * scale, z * scale


def turn_between(goal: Array, start: Array) -> tuple[float, float, float]:
    """`turn_to`, for rotation matrices."""
    return turn_to(quaternion_of(goal).tolist(), quaternion_of(start).tolist())


def yaw_of(direction: Array) -> float:
    return math.atan2(direction[1], direction[0])


def _product_of_two(left: Array, right: Array) -> Array:
    result = np.empty((len(left), right.shape[1]))
    left, right = np.ascontiguousarray(left, float), np.ascontiguousarray(right, float)
    mujoco.mju_mulMatMat(result, left, right)
    return result
