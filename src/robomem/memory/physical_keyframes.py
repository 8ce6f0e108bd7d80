"""RoboMemArena's keyframe rule, which reads the hand's motion."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from robomem.core.errors import InputError
from robomem.memory.keyframe_filter import KeyframeFilter


def extract_keyframes(
    gripper_closed: ArrayLike, velocity: ArrayLike, min_speed: float, max_turn: float
) -> list[int]:
    """Find RoboMemArena's keyframes: where the gripper changes, the hand is slow or turns sharply.

    Args:
        gripper_closed: Booleans of shape (T,).
        velocity: The hand's, of shape (T, 3), in the units of `min_speed`.
        min_speed: A step is slow below this.
        max_turn: A turn between two steps is sharp above this, in radians.

    Returns:
        The steps, sorted. Nothing is thinned.
    """
    closed = np.asarray(gripper_closed)
    motion = np.asarray(velocity, dtype=np.float64)
    if closed.shape == (0,) and motion.size == 0:
        return []
    if closed.ndim != 1 or motion.ndim != 2 or len(closed) != len(motion):
        raise InputError(
            "gripper_closed must have shape (T,) and velocity (T, 3), "
            f"not {closed.shape} and {motion.shape}."
        )
    if not np.isfinite(motion).all():
        raise InputError("velocity holds NaN or infinity.")
    if len(np.unique(closed)) > 2:
        raise InputError("gripper_closed must be true or false at each step, not a finger width.")
    if not min_speed >= 0:
        raise InputError(f"min_speed must be 0 or more, not {min_speed}.")
    if not 0 <= max_turn <= np.pi:
        raise InputError(f"max_turn is in radians, from 0 to pi, not {max_turn}.")

    speed = np.linalg.norm(motion, axis=1)
    # The cosine test, multiplied out so that a hand at rest, which has no direction, never turns.
    # The margin keeps rounding from making a turn of a straight line when max_turn is 0.
    threshold = (np.cos(max_turn) - 1e-12) * speed[1:] * speed[:-1]
    turned = np.sum(motion[1:] * motion[:-1], axis=1) < threshold
    chosen = speed < min_speed
    chosen[1:] |= turned | (closed[1:] != closed[:-1])
    return np.flatnonzero(chosen).tolist()


def thin_keyframes(steps: Iterable[int], gap: int) -> list[int]:
    """Keep the middle of each run of steps at most `gap` apart, so that a pause gives one."""
    runs = KeyframeFilter(merge_distance=gap)
    runs.nominate(steps)
    return runs.keyframes()
