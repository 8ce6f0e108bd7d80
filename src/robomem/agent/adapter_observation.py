"""The observation that RoboMemArena's evaluator gives an adapter.

An adapter's `observe` is called at every step, and `infer_actions` when no action is queued. Beside
`observation/state` and `prompt`, it gets:

- `observation/image` and `base_0_rgb`: the scene camera, at 256 pixels.
- `observation/wrist_image` and `right_wrist_0_rgb`: the wrist camera. `left_wrist_0_rgb` is zeros.
- `agentview_image` and `robot0_eye_in_hand_image`: the same views, upside down and stretched to 480
  x 640.
- `robot0_eef_pos` and `robot0_eef_quat` (x, y, z, w); `robot0_gripper_qpos` and
  `robot0_gripper_qvel`; `robot0_joint_pos`, `robot0_joint_pos_cos`, `robot0_joint_pos_sin` and
  `robot0_joint_vel`.
- `_raw_obs`: a dict of the `agentview_` and `robot0_` keys.

The true poses of objects are left out, since they give away what is hidden.
"""

from collections.abc import Sequence

import numpy as np
import PIL.Image

from robomem.core.conventions import Image, Observation
from robomem.core.observations import observation_key
from robomem.sim.arm import FINGER_DECIMALS
from robomem.tasks.env import TaskEnv

OPENPI_CAMERAS = ("base_0_rgb", "left_wrist_0_rgb", "right_wrist_0_rgb")
_RAW_WIDTH_AND_HEIGHT = (640, 480)
_FINGER_SIGNS = np.array([1.0, -1.0])  # there, the two fingers slide along one axis


def adapter_observation(env: TaskEnv, size: int, cameras: Sequence[str]) -> Observation:
    """Every key that the evaluator gives, except the true poses of objects.

    An adapter expects all of them, so a camera that is not in `cameras` is black.
    """
    keys = [observation_key(camera) for camera in env.robot.cameras]
    black = {key: np.zeros((size, size, 3), np.uint8) for key in keys}
    observation = black | env.observe(size, cameras)
    views = [observation[key] for key in keys]
    if len(env.robot.arms) > 1:  # that evaluator has one arm, so only openpi's names carry over
        return observation | dict(zip(OPENPI_CAMERAS, views, strict=False))
    scene, wrist = views[0], observation[observation_key(env.robot.arms[0].camera)]
    arm = env.sim.arm
    raw = {
        "agentview_image": _raw_image(scene),
        "robot0_eye_in_hand_image": _raw_image(wrist),
        "robot0_eef_pos": np.array(arm.position),
        "robot0_eef_quat": np.roll(arm.quaternion, -1),  # x, y, z, w
        "robot0_gripper_qpos": arm.finger_readings() * _FINGER_SIGNS,
        "robot0_gripper_qvel": arm.finger_velocities.round(FINGER_DECIMALS) * _FINGER_SIGNS,
        "robot0_joint_pos": np.array(arm.joints),
        "robot0_joint_pos_cos": np.cos(arm.joints),
        "robot0_joint_pos_sin": np.sin(arm.joints),
        "robot0_joint_vel": np.array(arm.joint_velocities),
    }
    return {
        **raw,
        **observation,
        "base_0_rgb": scene,
        "right_wrist_0_rgb": wrist,
        "left_wrist_0_rgb": np.zeros_like(wrist),
        "_raw_obs": raw,
    }


def _raw_image(image: Image) -> Image:
    """Undo the evaluator's flip and squeeze, so that an adapter which redoes them sees `image`."""
    upside_down = PIL.Image.fromarray(image[::-1])
    return np.array(upside_down.resize(_RAW_WIDTH_AND_HEIGHT, PIL.Image.Resampling.BILINEAR))
