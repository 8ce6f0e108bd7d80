"""One arm's controller and sensors."""

import math
from typing import Any

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.core.robot_spec import PANDA_REST_JOINTS
from robomem.sim.geometry import (
    Floats,
    limited,
    product,
    quaternion_of,
    rotation_by,
    turn_to,
    turned,
)
from robomem.sim.panda import FINGER_TRAVEL

# What an action of 1 moves in a step: as far as robosuite's Panda really gets.
METRES_PER_ACTION = 0.0128
RADIANS_PER_ACTION = 0.1
_FINGER_STEP = 0.005
# The goal stays this close to the hand, which bounds the force against an obstacle.
_LEAD_METRES, _LEAD_RADIANS = 0.035, 0.4
_DAMPING, _MOST_JOINT_STEP = 1e-4, 0.6
# The null space draws joint 3 to zero, so the elbow does not record where the hand has been.
# Drawing every joint to its rest angle would not do: that has a second, twisted, stable posture.
_ELBOW, _MOST_ELBOW_STEP = 2, 0.3
_REST_JITTER_METRES, _REST_JITTER_RADIANS = 0.003, 0.015
# Open fingers keep a few nanometres of their last motion, which would tell what they last did.
FINGER_DECIMALS = 6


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
        self._limits: list[list[float]] = model.jnt_range[first.id : first.id + 7].tolist()
        self._joint_targets = data.ctrl[servo : servo + 7]
        self._finger_targets = data.ctrl[servo + 7 : servo + 9].data
        self.site = model.site(f"{prefix}/grip").id
        self._jacobian = np.zeros((6, model.nv))
        self._jacobian_halves = self._jacobian[:3], self._jacobian[3:]
        self._elbow_column = self._jacobian[:, dof + _ELBOW].data
        self._normal, self._solution, self._step = np.empty((6, 6)), np.empty(6), np.empty(model.nv)
        # Python reads and writes a few numbers faster through a memoryview than through NumPy.
        self._entries: Any = self._normal.ravel().data
        self._own_step: Any = self._step[self._dofs].data
        self._wanted: Any = self._solution.data
        self._targets: Any = self._joint_targets.data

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
        self._rest: Floats = self.rest_position.tolist()

    def reset(self) -> None:
        self.joints[:] = self._joint_targets[:] = PANDA_REST_JOINTS
        self.fingers[:] = self._finger_targets[0] = self._finger_targets[1] = FINGER_TRAVEL
        mujoco.mj_kinematics(self._model, self._data)
        self.aim(self.position.copy(), self.rotation.copy())

    def near_rest(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """A pose within millimetres of the rest pose.

        Episodes start at one and skills end at one, so the exact pose tells nothing of the past.
        """
        shift, turn = rng.uniform(-1, 1, (2, 3))
        return (
            self.rest_position + _REST_JITTER_METRES * shift,
            product(rotation_by(_REST_JITTER_RADIANS * turn), self.rest_rotation),
        )

    def aim(self, position: Array, rotation: Array) -> None:
        """Head for a pose nearby, as actions would."""
        self._goal: tuple[Floats, Floats] = position.tolist(), quaternion_of(rotation).tolist()

    def command(self, action: Floats) -> None:
        """Take an action that is already clipped to [-1, 1]."""
        self._steer(action)
        if action[6]:
            targets = self._finger_targets
            opening = targets[0] - math.copysign(_FINGER_STEP, action[6])
            targets[0] = targets[1] = 0.0 if opening < 0 else _clipped(opening, FINGER_TRAVEL)

    def state(self) -> list[float]:
        """Position, rotation vector and the two finger joints, the second negated as in LIBERO."""
        (w, x, y, z), (first, second) = self.quaternion.tolist(), self.finger_readings()
        # At rest w is about 0, so the usual w >= 0 would flip the vector there. x is about 1.
        sign, sine = math.copysign(1, x), math.sqrt(x * x + y * y + z * z)
        scale = sign * 2 * math.atan2(sine, sign * w) / max(sine, 1e-12)
        return [*self.position.tolist(), x * scale, y * scale, z * scale, first, -second]

    def finger_readings(self) -> list[float]:
        """The finger joints as the robot senses them, to a micrometre."""
        return [round(finger, FINGER_DECIMALS) for finger in self.fingers.tolist()]

    @property
    def in_own_frame(self) -> "Arm":
        """The arm, with its poses in the coordinates of its actions, even if its base moves."""
        return self

    @property
    def distance_from_rest(self) -> float:
        return math.dist(self.position.tolist(), self._rest)

    def _steer(self, action: Floats) -> None:
        """Move the goal by an action, and set the joints' targets for it."""
        (x, y, z), present = self.position.tolist(), self.quaternion.tolist()
        (goal_x, goal_y, goal_z), goal = self._goal
        dx, dy, dz, rx, ry, rz, _ = action
        dx = _clipped(goal_x + METRES_PER_ACTION * dx - x, _LEAD_METRES)
        dy = _clipped(goal_y + METRES_PER_ACTION * dy - y, _LEAD_METRES)
        dz = _clipped(goal_z + METRES_PER_ACTION * dz - z, _LEAD_METRES)
        goal = turned(
            goal, RADIANS_PER_ACTION * rx, RADIANS_PER_ACTION * ry, RADIANS_PER_ACTION * rz
        )
        wanted = turn_to(goal, present)
        turn = limited(*wanted, _LEAD_RADIANS)
        self._goal = (x + dx, y + dy, z + dz), goal if turn == wanted else turned(present, *turn)
        self._solve_joints((dx, dy, dz, *turn))

    def _solve_joints(self, error: Floats) -> None:
        """One step of damped least squares, for an error of the hand's position and rotation."""
        jacobian, normal, joints = self._jacobian, self._normal, self.joints.tolist()
        mujoco.mj_jacSite(self._model, self._data, *self._jacobian_halves, self.site)
        mujoco.mju_mulMatMatT(normal, jacobian, jacobian)
        for diagonal in (0, 7, 14, 21, 28, 35):
            self._entries[diagonal] += _DAMPING
        mujoco.mju_cholFactor(normal, 0)
        elbow = _clipped(-joints[_ELBOW], _MOST_ELBOW_STEP)
        for row in range(6):
            self._wanted[row] = error[row] - elbow * self._elbow_column[row]
        mujoco.mju_cholSolve(self._solution, normal, self._solution)
        mujoco.mju_mulMatTVec(self._step, jacobian, self._solution)
        a, b, c, d, e, f, g = self._own_step.tolist()
        c += elbow
        size = math.sqrt(a * a + b * b + c * c + d * d + e * e + f * f + g * g)
        scale = 1.0 if size <= _MOST_JOINT_STEP else _MOST_JOINT_STEP / size
        for joint, step in enumerate((a, b, c, d, e, f, g)):
            target, (low, high) = joints[joint] + scale * step, self._limits[joint]
            self._targets[joint] = low if target < low else high if target > high else target


def _clipped(value: float, most: float) -> float:
    return most if value > most else -most if value < -most else value
