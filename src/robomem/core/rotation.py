"""The two ways of writing the hand's rotation vector in a state."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import STATE_SIZE
from robomem.core.errors import InputError

Rotation: TypeAlias = Literal["canonical", "continuous"]


def with_rotation(states: NDArray[np.floating], rotation: Rotation) -> NDArray[np.float32]:
    """Return (..., 8 * arms) states whose rotation vectors mean the same, written that way.

    `canonical` is RoboMemArena's evaluator's: the angle is at most pi, so the vector changes sign
    about the rest pose. `continuous` is robomem's: its x is never negative, so it does not.
    """
    width = states.shape[-1]
    if not width or width % STATE_SIZE:
        raise InputError(
            f"A rotation is converted in states of {STATE_SIZE} numbers an arm, not {width}."
        )
    arms = states.astype(np.float64).reshape(-1, STATE_SIZE)
    turns = arms[:, 3:6]
    angles = np.linalg.norm(turns, axis=1)
    flip = angles > np.pi if rotation == "canonical" else turns[:, 0] < 0
    turns[flip] *= (1 - 2 * np.pi / angles[flip])[:, None]
    return arms.reshape(states.shape).astype(np.float32)
