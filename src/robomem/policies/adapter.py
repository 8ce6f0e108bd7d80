"""Drive a RoboMemArena adapter: an object with `infer_actions(obs, prompt, resize_size)`."""

from typing import Any

import numpy as np
import PIL.Image

from robomem.core.conventions import CAMERA_KEYS, PROMPT_KEY, Array, Image, Observation
from robomem.policies.user_policy import IMAGE_SIZE, UserPolicy
from robomem.tasks.env import TaskEnv

REPLAN = 10
OPENPI_CAMERAS = ("base_0_rgb", "left_wrist_0_rgb", "right_wrist_0_rgb")
_RAW_WIDTH_AND_HEIGHT = (640, 480)
_FINGER_SIGNS = np.array([1.0, -1.0])  # there, the two fingers slide along one axis


class AdapterPolicy(UserPolicy):
    def __init__(self, adapter: Any, replan: int | None) -> None:
        super().__init__(adapter, replan or REPLAN)

    def act(self) -> Array:
        self._seen: Observation | None = None
        if hasattr(self._policy, "observe"):
            self._seen = self._observe()
            self._policy.observe(self._seen, self._prompt, IMAGE_SIZE)
        return super().act()

    def _ask(self) -> Any:
        return self._policy.infer_actions(self._seen or self._observe(), self._prompt, IMAGE_SIZE)

    def _observe(self) -> Observation:
        return adapter_observation(self._env) | {PROMPT_KEY: self._prompt}


def adapter_observation(env: TaskEnv) -> Observation:
    """Every key that RoboMemArena's evaluator gives, except the true poses of objects."""
    observation = env.observe(IMAGE_SIZE, env.sim.cameras.names)
    if env.task.arms == 2:  # that evaluator has one arm, so only openpi's names carry over
        views = (observation[CAMERA_KEYS[camera]] for camera in env.sim.cameras.names)
        return observation | dict(zip(OPENPI_CAMERAS, views, strict=True))
    scene, wrist = observation[CAMERA_KEYS["scene"]], observation[CAMERA_KEYS["wrist"]]
    arm = env.sim.arm
    raw = {
        "agentview_image": _raw_image(scene),
        "robot0_eye_in_hand_image": _raw_image(wrist),
        "robot0_eef_pos": np.array(arm.position),
        "robot0_eef_quat": np.roll(arm.quaternion, -1),  # x, y, z, w
        "robot0_gripper_qpos": arm.fingers * _FINGER_SIGNS,
        "robot0_gripper_qvel": arm.finger_velocities * _FINGER_SIGNS,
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
