"""Reading an observation that a user's program made."""

from typing import Any

import numpy as np

from robomem.core.conventions import CAMERA_KEYS, CAMERA_PREFIX, Image, Observation
from robomem.core.errors import InputError


def observation_key(camera: str) -> str:
    return CAMERA_KEYS.get(camera, CAMERA_PREFIX + camera)


def cameras_in(observation: Observation) -> list[str]:
    named = [camera for camera, key in CAMERA_KEYS.items() if key in observation]
    others = [key for key in observation if key.startswith(CAMERA_PREFIX)]
    others = [key.removeprefix(CAMERA_PREFIX) for key in others]
    return named + [camera for camera in others if camera not in CAMERA_KEYS]


def images_in(observation: Observation) -> dict[str, Image]:
    return {camera: observation[observation_key(camera)] for camera in cameras_in(observation)}


def entry_of(observation: Observation, key: str) -> Any:
    if key not in observation:
        raise InputError(f"The observation lacks {key!r}. It has: {', '.join(observation)}.")
    return observation[key]


def image_of(observation: Observation, camera: str) -> Image:
    key = observation_key(camera)
    return checked_image(entry_of(observation, key), key)


def checked_image(given: Any, name: str) -> Image:
    """A copy of an image, because a camera may reuse its buffer."""
    image = np.array(given)
    if image.dtype != np.uint8 or image.shape[2:] != (3,):
        raise InputError(
            f"{name} must be uint8 of shape (height, width, 3), not {image.dtype} of {image.shape}."
        )
    if not image.size:
        raise InputError(f"{name} is an empty image, of shape {image.shape}.")
    return image
