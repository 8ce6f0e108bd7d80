"""Writing RoboMemArena's HDF5 segments: one file for each subtask of each episode."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import h5py
import numpy as np

from robomem.core.conventions import ACTION_SIZE, STATE_SIZE, Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.hdf5.layout import CAMERA_ARRAYS, segment_path
from robomem.data.keyframes import KeyframeRule
from robomem.data.writer import Writer
from robomem.memory.subtask_rules import Segment


class Hdf5Writer(Writer):
    def __init__(
        self, dataset: Dataset, out: Path, cameras: Sequence[str], keyframes: KeyframeRule
    ) -> None:
        # Other camera names do not say which view is which, so they must be given in order.
        known = set(CAMERA_ARRAYS) <= set(dataset.cameras)
        if len(cameras) != len(CAMERA_ARRAYS) and (cameras or not known):
            raise InputError(
                "HDF5 holds a scene camera and a wrist camera. Name them, in that order, "
                f"with --cameras. Choose from: {', '.join(dataset.cameras) or 'none'}."
            )
        super().__init__(dataset, out, cameras or list(CAMERA_ARRAYS), keyframes)
        self._names: set[str] = set()

    def _admit(self, index: int, episode: Episode) -> None:
        widths = episode.states.shape[1], episode.actions.shape[1]
        if widths != (STATE_SIZE, ACTION_SIZE):
            raise InputError(
                f"HDF5 holds states of {STATE_SIZE} numbers and actions of {ACTION_SIZE}, "
                f"but {episode.name} has {widths[0]} and {widths[1]}."
            )
        name = segment_path(episode, 0, "").name
        if name in self._names:
            raise InputError(f"Two episodes would have the file names of {episode.name}.")
        self._names.add(name)

    def write(self, number: int) -> list[Path]:
        episode = self.episode(number)
        streams = [self.dataset.frames(self.indices[number], name) for name in self.cameras]
        segments = episode.segments
        paths = []
        for order, segment in enumerate(segments):
            path = self.out / segment_path(episode, order, segment.label)
            with atomic_path(path) as scratch, h5py.File(scratch, "w") as file:
                demo = file.create_group("data/demo_0")
                # Not in the published files. With these, a lost last segment can be noticed.
                demo.attrs.update(num_segments=len(segments), subtask=segment.label)
                demo.attrs.update(fps=self.dataset.fps)
                _write_arrays(demo, episode, segment)
                for key, stream in zip(CAMERA_ARRAYS.values(), streams, strict=True):
                    _write_images(demo, key, stream, segment.stop - segment.start)
            paths.append(path)
        return paths


def _write_arrays(demo: h5py.Group, episode: Episode, segment: Segment) -> None:
    _, start, stop = segment
    demo.attrs.update(language_instruction=episode.prompt_at(start), num_samples=stop - start)
    states = episode.states[start:stop].astype(np.float64)
    demo["actions"] = episode.actions[start:stop].astype(np.float64)
    demo["obs/ee_states"] = states[:, :6]
    demo["obs/ee_pos"] = states[:, :3]
    demo["obs/ee_ori"] = states[:, 3:6]
    demo["obs/gripper_states"] = states[:, 6:]
    if episode.joints.size:
        demo["obs/joint_states"] = episode.joints[start:stop].astype(np.float64)
    keyframes = [step - start for step in episode.keyframes if start <= step < stop]
    demo["keyframe_indices"] = np.array(keyframes, np.int64)
    demo["dones"] = demo["rewards"] = (np.arange(start, stop) == stop - 1).astype(np.uint8)


def _write_images(demo: h5py.Group, key: str, stream: Iterator[Image], count: int) -> None:
    for row, image in enumerate(islice(stream, count)):
        if row == 0:
            images = demo.create_dataset(
                key, (count, *image.shape), np.uint8, chunks=(1, *image.shape), compression=1
            )
        images[row] = image
