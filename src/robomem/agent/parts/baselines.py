"""Policies that know nothing. Whatever they score, the scorer gave away."""

import numpy as np

from robomem.core.conventions import ACTION_SIZE, STATE_KEY, STATE_SIZE, Array, Observation

_CHUNK = 20


class IdlePolicy:
    """Holds still with the gripper open."""

    cameras, is_steady = (), True

    def act(self, observation: Observation) -> Array:
        return np.tile([0.0] * (ACTION_SIZE - 1) + [-1.0], (_CHUNK, _arms(observation)))


class RandomPolicy:
    """Draws every action uniformly."""

    cameras = ()

    def act(self, observation: Observation) -> Array:
        return np.random.uniform(-1.0, 1.0, (_CHUNK, ACTION_SIZE * _arms(observation)))


def _arms(observation: Observation) -> int:
    return len(observation[STATE_KEY]) // STATE_SIZE
