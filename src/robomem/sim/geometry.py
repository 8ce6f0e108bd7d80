"""Rotations as 3 x 3 matrices. MuJoCo's C helpers are used because these run on every step."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robomem.core.conventions import Array

TABLE_HEIGHT = 0.41
WALL_X = -0.72
UP = np.array([0.0, 0.0, 1.0])
_CORNER_SIGNS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def length(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def limited(vector: Array, most: float) -> Array:
    """The vector, shortened to `most` if it is longer."""
    size = length(vector)
    return vector if size <= most else vector * (most / size)


def quaternion_of(rotation: Array) -> Array:
    """In w, x, y, z order."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, rotation.ravel())
    return quaternion


def rotation_vector(rotation: Array) -> Array:
    """The axis times the angle, which is at most pi."""
    vector = np.empty(3)
    mujoco.mju_quat2Vel(vector, quaternion_of(rotation), 1.0)
    return vector


def rotation_by(vector: ArrayLike) -> Array:
    """The rotation about `vector` by its length."""
    quaternion, matrix = np.array([1.0, 0.0, 0.0, 0.0]), np.empty(9)
    mujoco.mju_quatIntegrate(quaternion, np.asarray(vector, dtype=float), 1.0)
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def yaw_of(direction: Array) -> float:
    return math.atan2(direction[1], direction[0])


def box_corners(half_size: ArrayLike) -> Array:
    return _CORNER_SIGNS * np.asarray(half_size, dtype=float)
