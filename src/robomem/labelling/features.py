"""What the labelling model sees of an episode: motion, and a little of each camera's picture."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode

Rows: TypeAlias = NDArray[np.float32]  # one for each frame

IMAGE_SIZE = 36  # at which the dataset must be opened
FRAME_HZ = 5.0
_THUMBNAIL = 12
_COLOUR_LEVELS = 5
_COMPONENTS = 16  # that are kept of each thumbnail and of each histogram
_NEIGHBOURS = 2  # frames, to each side
_MOST_ROWS_FITTED = 4000
_MOST_DEVIATIONS = 4.0


class Recording(NamedTuple):
    """An episode at every `stride_of(fps)` steps."""

    numbers: Rows  # the state and the action
    velocities: Rows  # of the state
    pictures: NDArray[np.uint8]  # (frames, cameras, a thumbnail and then a histogram)


def stride_of(fps: float) -> int:
    return max(1, round(fps / FRAME_HZ))


def recording_of(episode: Episode, fps: float, pictures: NDArray[np.uint8]) -> Recording:
    starts = np.arange(0, len(episode), stride_of(fps))
    counts = np.diff(starts, append=len(episode))[:, None]

    def averaged(rows: Rows) -> Rows:
        """Up to the next frame. A sensor's dropouts count as 0."""
        sums = np.add.reduceat(np.nan_to_num(rows, posinf=0, neginf=0), starts)
        return (sums / counts).astype(np.float32)

    states = episode.states if episode.states.size else episode.joints
    velocities = np.diff(states, axis=0, append=states[-1:])
    return Recording(averaged(np.hstack([states, episode.actions])), averaged(velocities), pictures)


def pictures_of(dataset: Dataset, index: int) -> NDArray[np.uint8]:
    steps = range(0, len(dataset.episode(index)), stride_of(dataset.fps))
    views = dataset.views(index, dataset.cameras, steps).values()
    described = [_described(images) for images in views]
    return np.stack(described, 1) if described else np.zeros((len(steps), 0, 0), np.uint8)


def _described(images: Image) -> NDArray[np.uint8]:
    """A thumbnail tells where things are. A histogram of colours tells which, wherever they are."""
    count, cell, bins = len(images), IMAGE_SIZE // _THUMBNAIL, _COLOUR_LEVELS**3
    cells = images.reshape(count, _THUMBNAIL, cell, _THUMBNAIL, cell, 3)
    levels = images.reshape(count, -1, 3).astype(np.int64) * _COLOUR_LEVELS // 256
    colours = levels @ _COLOUR_LEVELS ** np.arange(3) + bins * np.arange(count)[:, None]
    shares = np.bincount(colours.ravel(), minlength=count * bins) / IMAGE_SIZE**2
    histograms = 255 * np.sqrt(shares).reshape(count, bins)
    return np.hstack([cells.mean((2, 4)).reshape(count, -1), histograms]).round().astype(np.uint8)


def embed(recordings: Sequence[Recording]) -> list[Rows]:
    """Each recording's frames as a few dozen numbers, which have unit variance over them all."""
    every = max(1, sum(len(one.numbers) for one in recordings) // _MOST_ROWS_FITTED)
    sample = np.concatenate([one.pictures[::every] for one in recordings])
    axes = [_principal_axes(block) for block in _blocks(sample)]
    usual_speeds = np.concatenate([one.velocities for one in recordings]).std(0) + 1e-9
    rows = [
        np.hstack(
            [
                one.numbers,
                one.velocities,
                _movement_around(one.velocities / usual_speeds),
                *map(np.matmul, _blocks(one.pictures), axes),
            ]
        )
        for one in recordings
    ]
    sampled = np.concatenate([one[::every] for one in rows])
    mean, spread = sampled.mean(0), sampled.std(0)
    varies = spread > 1e-5 * np.abs(mean)
    if not varies.any():
        raise InputError("Nothing in these episodes moves, so labels cannot be carried over.")
    scaled = ((one - mean)[:, varies] / spread[varies] for one in rows)
    return [np.clip(one, -_MOST_DEVIATIONS, _MOST_DEVIATIONS) for one in scaled]


def _movement_around(velocities: Rows) -> Rows:
    """Whether the robot moves just before and after each frame, which tells a pause's two ends."""
    moving = np.tanh(2 * np.linalg.norm(velocities, axis=1))
    return sliding_window_view(np.pad(moving, _NEIGHBOURS, mode="edge"), 2 * _NEIGHBOURS + 1)


def _blocks(pictures: NDArray[np.uint8]) -> list[Rows]:
    cameras = pictures.swapaxes(0, 1).astype(np.float32)
    return [block for one in cameras for block in np.split(one, [3 * _THUMBNAIL**2], axis=1)]


def _principal_axes(rows: Rows) -> Rows:
    centred = rows - rows.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    # An axis that varies by less than one grey level holds only the noise of rounding.
    return axes[:, -_COMPONENTS:][:, variances[-_COMPONENTS:] > 1]
