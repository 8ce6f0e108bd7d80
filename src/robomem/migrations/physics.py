"""Version 1 of the physics, under which the actions of runs up to robomem 0.1 were taken.

Its arithmetic goes through BLAS, so it repeats a run only on the kind of processor that made it.
Every operation here must stay exactly as it is.
"""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.arm import Arm
from robomem.sim.geometry import Floats, quaternion_of, rotation_by
from robomem.sim.places import Place
from robomem.sim.simulation import Simulation
from robomem.sim.things import Site


class _Arm1(Arm):
    def near_rest(self, rng: np.random.Generator) -> tuple[Array, Array]:
        shift, turn = rng.uniform(-1, 1, (2, 3))
        return self.rest_position + 0.003 * shift, rotation_by(0.015 * turn) @ self.rest_rotation

    def aim(self, position: Array, rotation: Array) -> None:
        self._goal_position, self._goal_rotation = position, rotation

    def finger_readings(self) -> list[float]:
        return list(self.fingers.tolist())

    def _steer(self, action: Floats) -> None:
        values, turn = np.array(action), np.empty(3)
        shift = np.clip(self._goal_position + 0.0128 * values[:3] - self.position, -0.035, 0.035)
        goal_rotation = rotation_by(0.1 * values[3:6]) @ self._goal_rotation
        mujoco.mju_quat2Vel(turn, quaternion_of(goal_rotation @ self.rotation.T), 1.0)
        turn = _limited(turn, 0.4)
        self.aim(self.position + shift, rotation_by(turn) @ self.rotation)

        mujoco.mj_jacSite(self._model, self._data, *self._jacobian_halves, self.site)
        jacobian = self._jacobian[:, self._dofs]
        posture = _limited(-np.array([0, 0, 1.0, 0, 0, 0, 0]) * self.joints, 0.3)
        inverse = np.linalg.solve(jacobian @ jacobian.T + 1e-4 * np.eye(6), jacobian).T
        step = inverse @ (np.concatenate((shift, turn)) - jacobian @ posture) + posture
        self._joint_targets[:] = np.clip(
            self.joints + _limited(step, 0.6), *np.transpose(self._limits)
        )


class _Site1(Site):
    @property
    def floor(self) -> Array:
        return self._origin + self.rotation @ self.place.floor

    def slot(self, index: int) -> Array:
        return self.floor + self.rotation[:, :2] @ self.place.slots[index]


class Simulation1(Simulation):
    """Its fixtures are mocap bodies, on which nothing sleeps."""

    physics_version = 1
    _arm_class, _site_class = _Arm1, _Site1

    def _physics_model(self, spec: mujoco.MjSpec, places: Mapping[str, Place]) -> mujoco.MjModel:
        return spec.compile()

    def _reset_data(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.data.mocap_pos[:] = self.fixture_positions


def _limited(vector: Array, most: float) -> Array:
    size = math.sqrt(vector @ vector)
    return vector if size <= most else vector * (most / size)
