"""The keys, images and actions of openpi's LIBERO and DROID checkpoints, beside robomem's own."""

from typing import Literal, TypeAlias

import numpy as np
import PIL.Image
import PIL.ImageOps

from robomem.core.conventions import CAMERA_KEYS, PROMPT_KEY, STATE_KEY, Array, Image, Observation
from robomem.core.errors import InputError

Preset: TypeAlias = Literal["robomem", "libero", "droid"]

OPENPI_IMAGE_SIZE = 224
DROID_HZ = 15
REPLANS = {"libero": 5, "droid": 8}  # as openpi's example loops
_SCENE, _WRIST = CAMERA_KEYS["scene"], CAMERA_KEYS["wrist"]
_IMAGE_KEYS = {
    "libero": {_SCENE: _SCENE, _WRIST: _WRIST},
    "droid": {_SCENE: "observation/exterior_image_1_left", _WRIST: "observation/wrist_image_left"},
}
DROID_JOINTS, DROID_GRIPPER_KEY = 7, "observation/gripper_position"


def to_preset(preset: Preset, observation: Observation) -> Observation:
    if preset == "robomem":
        return observation
    message = {PROMPT_KEY: observation[PROMPT_KEY]}
    for ours, theirs in _IMAGE_KEYS[preset].items():
        if ours not in observation:
            raise InputError(f"The preset {preset} needs the cameras scene and wrist.")
        image = PIL.Image.fromarray(_mirrored(preset, observation[ours]))
        size = (OPENPI_IMAGE_SIZE, OPENPI_IMAGE_SIZE)
        message[theirs] = np.array(PIL.ImageOps.pad(image, size, PIL.Image.Resampling.BILINEAR))
    state = observation[STATE_KEY]
    if preset == "libero":
        return message | {STATE_KEY: state}
    if len(state) != DROID_JOINTS + 1:
        raise InputError(
            f"The preset droid needs 7 joints and a gripper, not {len(state)} numbers."
        )
    return message | {
        "observation/joint_position": state[:DROID_JOINTS],
        DROID_GRIPPER_KEY: state[DROID_JOINTS:],
    }


def images_from_preset(preset: Preset, message: Observation) -> Observation:
    """The message, with its images also under robomem's keys and the right way round."""
    return message | {
        ours: _mirrored(preset, np.atleast_2d(message[theirs]))
        for ours, theirs in _IMAGE_KEYS.get(preset, {}).items()
        if theirs in message
    }


def actions_from_preset(preset: Preset, chunk: Array) -> Array:
    if preset != "droid":
        return chunk
    return np.column_stack([np.clip(chunk[:, :-1], -1, 1), chunk[:, -1] > 0.5])


def _mirrored(preset: Preset, image: Image) -> Image:
    """LIBERO's upside-down renders were turned half way round, which leaves them mirrored."""
    return image[:, ::-1] if preset == "libero" else image
