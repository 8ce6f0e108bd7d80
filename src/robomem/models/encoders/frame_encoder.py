"""The features of a frame: what it alone foretells of the subtasks, the state and the sensors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.models.description import StackDescription
from robomem.models.encoders.convolutional import ConvolutionalEncoder
from robomem.models.encoders.forecaster import Forecaster
from robomem.models.encoders.sensors import Factories, Readings, SensorEncoders
from robomem.models.small_models import stack_views

_FRAMES_AT_ONCE = 32


class FrameEncoder(nn.Module):
    """Gives the features that a memory sees. `robomem.load_encoder` returns one.

    With several folds, it has a forecaster for each fold of the training episodes, trained without
    that fold, and averages them. The reader learns from each episode as the forecaster that never
    saw it does, so it meets the mistakes that it will meet in new episodes.

    Attributes:
        cameras: The cameras that it reads.
        image_size: The side of the images that it learnt from. It scales any others.
        feature_size: The length of a frame's features.
        phrases: The names and templates of the subtasks. The features begin with four rows of a
            probability for each: that it is part of the present subtask, that it comes soon, that
            it is still to come, and that it will come with the present subtask's first name. The
            standardised state follows, then a few numbers for what matters only under some
            instructions, and last the features of the sensors.
        sensors: The other sensors that it reads, such as `audio`.
        frame_hz: A frame's readings cover the time since the one before, at this rate.
    """

    state_mean: Tensor
    state_scale: Tensor

    def __init__(
        self,
        description: StackDescription,
        factory: Callable[..., Any] | None = None,
        sensor_factories: Factories | None = None,
    ) -> None:
        super().__init__()
        self.sensors, self.frame_hz = tuple(description.sensors), description.memory.frame_hz
        self.sensor_encoders = SensorEncoders(description.sensors, sensor_factories)
        self.cameras, self.image_size = description.cameras, description.image_size
        self.feature_size, self.phrases = description.feature_size, description.grammar.phrases
        self._sizes, self._state_size = description.camera_sizes, description.state_size
        self._robots = {robot.state_size: robot.cameras for robot in description.robots}
        self.folds = nn.ModuleList(
            Forecaster(description, factory or ConvolutionalEncoder)
            for _ in range(description.architecture.folds)
        )
        shape = len(self._robots), description.state_width
        self.register_buffer("state_mean", torch.zeros(shape))
        self.register_buffer("state_scale", torch.ones(shape))

    @torch.inference_mode()
    def forward(
        self,
        images: Mapping[str, Image],
        states: ArrayLike | None,
        prompts: Sequence[str] = (),
        fold: int | None = None,
        sensors: Readings | None = None,
    ) -> NDArray[np.float32]:
        """Encode a batch of frames.

        Args:
            images: By camera, uint8 of shape (n, height, width, 3).
            states: The robot's, of shape (n, state size), or None if the encoder reads none.
            prompts: Each frame's instruction, on which these features do not depend.
            fold: Use only this fold's forecaster.
            sensors: For each of its `sensors`, each frame's reading since the frame before.

        Returns:
            float32 of shape (n, `feature_size`).
        """
        cameras = self._robots[self._size_of(states)]
        if lacking := [camera for camera in cameras if camera not in images]:
            raise InputError(f"The encoder needs the camera {lacking[0]}, but has {list(images)}.")
        count, *others = {len(images[camera]) for camera in cameras}
        if others:
            raise InputError("The encoder needs as many images from one camera as from another.")
        standardised = self.standardise(states, count)
        forecasters = self.folds if fold is None else [self.folds[fold]]
        features = [np.empty((0, self.feature_size), np.float32)]
        for start in range(0, count, _FRAMES_AT_ONCE):
            rows = slice(start, start + _FRAMES_AT_ONCE)
            views = self._views({camera: images[camera][rows] for camera in cameras})
            readings = {name: given[rows] for name, given in (sensors or {}).items()}
            numbers = self.with_sensors(standardised[rows], readings)
            outputs = [network(views, numbers) for network in forecasters]
            logits, gists = map(torch.stack, zip(*outputs, strict=True))
            forecast = logits.float().sigmoid().mean(0).flatten(1)
            state, sensed = numbers.tensor_split([standardised.shape[1]], 1)
            features.append(torch.cat([forecast, state, gists.mean(0), sensed], 1).cpu().numpy())
        return np.concatenate(features)

    def with_sensors(self, standardised: Tensor, readings: Readings) -> Tensor:
        """The state, and then the features of the sensors."""
        sensed = self.sensor_encoders(readings, len(standardised))
        return torch.cat([standardised, sensed.to(standardised)], 1)

    def learn_scales(self, states: Sequence[NDArray[np.float32]]) -> None:
        """Note how each number of each robot's state varies in some episodes."""
        for row, size in enumerate(self._robots):
            own = np.concatenate([rows for rows in states if rows.shape[1] == size], dtype=float)
            self.state_mean[row, :size] = torch.from_numpy(own.mean(0))
            self.state_scale[row, :size] = torch.from_numpy(own.std(0) + 1e-3)

    def standardise(self, states: ArrayLike | None, count: int) -> Tensor:
        """Check `count` states of one robot, and scale each number as it varied in training."""
        size = self._size_of(states)
        given = np.array(states if size else np.empty((count, 0)), np.float32)
        if given.shape != (count, size) or not np.isfinite(given).all():
            raise InputError(
                f"This planner learnt from a state of {' or '.join(map(str, self._robots))} finite "
                f"numbers, but was given {states!r:.120}."
            )
        mean, scale = (rows[list(self._robots).index(size)] for rows in self.buffers(False))
        padded = nn.functional.pad(torch.from_numpy(given), (0, len(mean) - size))
        return (padded.to(mean) - mean) / scale

    def _size_of(self, states: Any) -> int:
        """The size of the state tells the robot."""
        size = np.shape(states)[-1] if np.ndim(states) else 0
        return size if size in self._robots else self._state_size

    def _views(self, images: Mapping[str, Image]) -> dict[str, Tensor]:
        """Each camera's images at its own size. Those of another robot's cameras are black."""
        count, views = len(next(iter(images.values()))), {}
        for camera, side in self._sizes.items():
            pixels = images[camera] if camera in images else np.zeros((count, side, side, 3), "u1")
            views[camera] = torch.tensor(scaled(pixels, side), device=self.state_mean.device)
        return views


def scaled(images: Image, side: int) -> Image:
    return images if images.shape[1:3] == (side, side) else stack_views(list(images), side)
