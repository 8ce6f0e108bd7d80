"""The two ways of writing the hand's rotation vector in a state."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.core.robot_spec import SIMULATED_ROBOTS, robot_with

Rotation: TypeAlias = Literal["canonical", "continuous"]
ROBOMEMARENA_ROTATION: Rotation = "canonical"  # of its adapters' observations and its HDF5 files


def with_rotation(states: NDArray[np.floating], rotation: Rotation) -> NDArray[np.float32]:
    """Return a simulated robot's states, shape (..., n), with each rotation written that way.

    `canonical` is RoboMemArena's evaluator's: the angle is at most pi, so the vector changes sign
    about the rest pose. `continuous` is robomem's: its x is never negative, so it does not.
    """
    robot = robot_with(width := states.shape[-1])
    if robot is None:
        sizes = " or ".join(str(known.state_size) for known in SIMULATED_ROBOTS)
        raise InputError(f"A rotation is converted in states of {sizes} numbers, not {width}.")
    rows = states.astype(np.float64).reshape(-1, width)
    for arm in robot.arms:
        turns = rows[:, arm.rotation]
        angles = np.linalg.norm(turns, axis=1)
        flip = angles > np.pi if rotation == "canonical" else turns[:, 0] < 0
        turns[flip] *= (1 - 2 * np.pi / angles[flip])[:, None]
    return rows.reshape(states.shape).astype(np.float32)
