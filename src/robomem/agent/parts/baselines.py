"""Policies that know nothing. Whatever they score, the scorer gave away."""

import numpy as np

from robomem.core.conventions import STATE_KEY, Array, Observation
from robomem.core.errors import InputError
from robomem.core.robot_spec import RobotSpec, robot_with

_CHUNK = 20


class IdlePolicy:
    """Holds still with the gripper open."""

    cameras, is_steady = (), True

    def act(self, observation: Observation) -> Array:
        return np.tile(_robot(observation).still_action(), (_CHUNK, 1))


class RandomPolicy:
    """Draws every action uniformly."""

    cameras = ()

    def act(self, observation: Observation) -> Array:
        return np.random.uniform(-1.0, 1.0, (_CHUNK, _robot(observation).action_size))


def _robot(observation: Observation) -> RobotSpec:
    if robot := robot_with(len(observation[STATE_KEY])):
        return robot
    raise InputError("The policies idle and random are for robomem's simulated robots.")
