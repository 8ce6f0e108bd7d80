"""One arm's controller and sensors."""

import math

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.geometry import length, limited, rotation_by, rotation_vector
from robomem.sim.panda import FINGER_TRAVEL, REST_JOINTS

# What an action of 1 moves in a step: as far as robosuite's Panda really gets.
METRES_PER_ACTION = 0.0128
RADIANS_PER_ACTION = 0.1
_FINGER_STEP = 0.005
# The goal stays this close to the hand, which bounds the force against an obstacle.
_LEASH_METRES, _LEASH_RADIANS = 0.035, 0.4
_DAMPING = 1e-4 * np.eye(6)
# The spare freedom draws joint 3 to zero, so the elbow does not record where the hand has been.
# Drawing every joint to its rest angle would not do: that has a second, twisted, stable posture.
_POSTURE_GAINS = np.array([0, 0, 1.0, 0, 0, 0, 0])
_REST_JITTER_METRES, _REST_JITTER_RADIANS = 0.003, 0.015


class Arm:
    """Turns 7-number actions into targets for the joint servos, once a control step.

    `position`, `rotation` and the other array attributes are live views of the simulation.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, prefix: str) -> None:
        self._model, self._data = model, data
        first = model.joint(f"{prefix}/joint1")
        qpos, dof = first.qposadr[0], first.dofadr[0]
        servo = model.actuator(f"{prefix}/joint1").id
        self._dofs = slice(dof, dof + 7)
        self._limits = model.jnt_range[first.id : first.id + 7].T.copy()
        self._joint_targets = data.ctrl[servo : servo + 7]
        self._finger_targets = data.ctrl[servo + 7 : servo + 9]
        self.site = model.site(f"{prefix}/grip").id
        self._jacobian = np.zeros((6, model.nv))

        self.camera = f"{prefix}/wrist"
        self.root: int = model.body(f"{prefix}/link0").id
        self.base: Array = model.body_pos[self.root]
        self.pads = tuple(model.geom(f"{prefix}/finger{side}").id for side in (1, 2))
        self.joints: Array = data.qpos[qpos : qpos + 7]
        self.joint_velocities: Array = data.qvel[self._dofs]
        self.fingers: Array = data.qpos[qpos + 7 : qpos + 9]
        self.finger_velocities: Array = data.qvel[dof + 7 : dof + 9]
        self.position: Array = data.site_xpos[self.site]
        self.rotation: Array = data.site_xmat[self.site].reshape(3, 3)
        self.quaternion: Array = data.xquat[model.body(f"{prefix}/hand").id]

        self.reset()
        self.rest_position, self.rest_rotation = self.position.copy(), self.rotation.copy()

    def reset(self) -> None:
        self.joints[:] = self._joint_targets[:] = REST_JOINTS
        self.fingers[:] = self._finger_targets[:] = FINGER_TRAVEL
        mujoco.mj_kinematics(self._model, self._data)
        self._goal_position, self._goal_rotation = self.position.copy(), self.rotation.copy()

    def near_rest(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """A pose within millimetres of the rest pose.

        Episodes start at one and skills end at one, so the exact pose tells nothing of the past.
        """
        shift, turn = rng.uniform(-1, 1, (2, 3))
        return (
            self.rest_position + _REST_JITTER_METRES * shift,
            rotation_by(_REST_JITTER_RADIANS * turn) @ self.rest_rotation,
        )

    def aim(self, position: Array, rotation: Array) -> None:
        """Head for a pose nearby, as actions would."""
        self._goal_position, self._goal_rotation = position, rotation

    def command(self, action: Array) -> None:
        """Take an action that is already clipped to [-1, 1]."""
        shift = self._goal_position + METRES_PER_ACTION * action[:3] - self.position
        shift = np.minimum(np.maximum(shift, -_LEASH_METRES), _LEASH_METRES)
        goal_rotation = rotation_by(RADIANS_PER_ACTION * action[3:6]) @ self._goal_rotation
        turn = limited(rotation_vector(goal_rotation @ self.rotation.T), _LEASH_RADIANS)
        self._goal_position = self.position + shift
        self._goal_rotation = rotation_by(turn) @ self.rotation

        mujoco.mj_jacSite(
            self._model, self._data, self._jacobian[:3], self._jacobian[3:], self.site
        )
        jacobian = self._jacobian[:, self._dofs]
        posture = limited(-_POSTURE_GAINS * self.joints, 0.3)
        inverse = np.linalg.solve(jacobian @ jacobian.T + _DAMPING, jacobian).T
        step = inverse @ (np.concatenate((shift, turn)) - jacobian @ posture) + posture
        targets = self.joints + limited(step, 0.6)
        self._joint_targets[:] = np.minimum(np.maximum(targets, self._limits[0]), self._limits[1])

        if action[6]:
            opening = self._finger_targets[0] - math.copysign(_FINGER_STEP, action[6])
            self._finger_targets[:] = min(max(opening, 0.0), FINGER_TRAVEL)

    def state(self) -> Array:
        """Position, rotation vector and the two finger joints, the second negated as in LIBERO."""
        # At rest w is about 0, so the usual w >= 0 would flip the vector there. x is about 1.
        quaternion = self.quaternion if self.quaternion[1] >= 0 else -self.quaternion
        sine = length(quaternion[1:])
        turn = quaternion[1:] * (2 * math.atan2(sine, quaternion[0]) / max(sine, 1e-12))
        return np.concatenate((self.position, turn, (self.fingers[0], -self.fingers[1])))

    @property
    def distance_from_rest(self) -> float:
        return length(self.position - self.rest_position)
