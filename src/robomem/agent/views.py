"""What each part asks to see, and how it is given that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, get_args

import numpy as np
import PIL.Image

from robomem.core.conventions import STATE_KEY, SUBTASKS_KEY, Observation
from robomem.core.errors import InputError, unknown_choice
from robomem.core.observations import cameras_in, image_of, observation_key
from robomem.core.rotation import ROBOMEMARENA_ROTATION, Rotation, with_rotation
from robomem.core.sensors import checked_sensors

IMAGE_SIZE = 256  # at which the simulator draws for a part that asks for none


@dataclass(frozen=True)
class View:
    cameras: tuple[str, ...] | None = None  # None: all
    image_size: int | None = None
    resizes: bool = True  # if not, the size is only for drawing, and other images stay as they are
    state: bool = True
    subtasks: bool = False
    adapter_keys: bool = False  # those of RoboMemArena's evaluator, where the driver has them
    rotation: Rotation | None = None  # None: the state's rotation vector stays as it is
    sensors: tuple[str, ...] = ()  # which a `SensorBuffer` adds to the observation

    @classmethod
    def of(
        cls, part: Any, there: Sequence[str] | None = None, sensors: Sequence[str] | None = None
    ) -> Self:
        """The view that a part's optional attributes ask for.

        Args:
            there: The robot's cameras, if they are known.
            sensors: The robot's other sensors, if they are known.
        """
        name = type(part).__name__
        size, cameras = getattr(part, "image_size", None), getattr(part, "cameras", None)
        is_number = isinstance(size, int | np.integer) and not isinstance(size, bool)
        if size is not None and not (is_number and size >= 1):
            raise InputError(f"{name}'s image_size must be a number of pixels, not {size!r}.")
        if cameras is not None and not isinstance(cameras, tuple | list):
            raise InputError(f"{name}'s cameras must be a tuple like ('scene',), not {cameras!r}.")
        for camera in cameras or ():
            if there is not None and camera not in there:
                raise unknown_choice("camera", camera, there)
        if (rotation := getattr(part, "state_rotation", None)) not in (None, *get_args(Rotation)):
            raise unknown_choice("state_rotation", rotation, get_args(Rotation))
        is_adapter = hasattr(part, "infer_actions")
        return cls(
            cameras=None if cameras is None else tuple(cameras),
            image_size=int(size) if size else IMAGE_SIZE if is_adapter else None,
            resizes=not getattr(part, "resizes_images", False),
            state=getattr(part, "reads_state", True),
            subtasks=getattr(part, "reads_subtasks", False),
            adapter_keys=is_adapter,
            rotation=rotation,
            sensors=checked_sensors(getattr(part, "sensors", ()), sensors, name),
        )

    def converted(self, seen: Observation, is_simulated: bool = False) -> Observation:
        """With the state's rotation vector written as the part asks.

        An adapter gets RoboMemArena's by default, if the state is known to hold such a vector.
        """
        usual = ROBOMEMARENA_ROTATION if self.adapter_keys and is_simulated else None
        if (rotation := self.rotation or usual) is None or STATE_KEY not in seen:
            return seen
        return seen | {STATE_KEY: with_rotation(np.asarray(seen[STATE_KEY]), rotation)}


class Senses(Protocol):
    """The present step. Asking for a view lets the simulator draw only what is looked at."""

    @property
    def action_size(self) -> int | None:
        """None if any size will do."""

    def observe(self, view: View) -> Observation: ...

    def readings(self, names: Iterable[str]) -> Observation:
        """These sensors' readings, which cover the time since the step before."""


@dataclass(frozen=True)
class GivenObservation:
    """The senses of a robot, a client or a recording, whose images have already been taken."""

    observation: Observation
    action_size: int | None = None
    is_simulated: bool = False  # whether the state is that of one of robomem's simulated robots

    def readings(self, names: Iterable[str]) -> Observation:
        return self.observation

    def observe(self, view: View) -> Observation:
        """With arrays of its own, which a part may keep or alter."""
        present = cameras_in(self.observation)
        images = set(map(observation_key, present))
        seen = {
            key: value.copy() if isinstance(value, np.ndarray) else value
            for key, value in view.converted(self.observation, self.is_simulated).items()
            if key not in images
        }
        subtasks = seen.pop(SUBTASKS_KEY, ())
        for camera in present if view.cameras is None else view.cameras:
            seen[observation_key(camera)] = self._image(camera, view)
        return seen | {SUBTASKS_KEY: tuple(subtasks)} if view.subtasks else seen

    def _image(self, camera: str, view: View) -> np.ndarray:
        if view.cameras is None and view.image_size is None:  # in whatever form the part expects
            return np.array(self.observation[observation_key(camera)])
        image = image_of(self.observation, camera)
        if view.image_size and view.resizes:
            return np.array(PIL.Image.fromarray(image).resize((view.image_size, view.image_size)))
        return image
