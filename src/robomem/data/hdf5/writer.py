"""Writing RoboMemArena's HDF5 segments: one file for each subtask of each episode."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import h5py
import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.core.rotation import Rotation
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.hdf5.layout import CAMERA_ARRAYS, check_one_arm, scene_and_wrist, segment_path
from robomem.data.keyframes import KeyframeRule
from robomem.data.writer import Writer, encoded
from robomem.memory.subtask_rules import Segment

_GZIP = 1


class Hdf5Writer(Writer):
    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        cameras: Sequence[str],
        keyframes: KeyframeRule,
        rotation: Rotation | None = None,
    ) -> None:
        super().__init__(dataset, out, scene_and_wrist(dataset, cameras), keyframes, rotation)
        self._names: set[str] = set()

    def _admit(self, index: int, episode: Episode) -> None:
        check_one_arm(episode)
        name = segment_path(episode, 0, "").name
        if name in self._names:
            raise InputError(f"Two episodes would have the file names of {episode.name}.")
        self._names.add(name)

    def _caveats_of(self, index: int, episode: Episode) -> Iterator[str]:
        yield from super()._caveats_of(index, episode)
        if {step for step, _ in episode.requests} - {start for _, start, _ in episode.segments}:
            yield "A segment holds one instruction, so a change of it waits for the next segment"

    def write(self, number: int) -> list[Path]:
        episode = self.episode(number)
        index = self.indices[number]
        streams = {name: encoded(self.dataset.frames(index, name), _gzip) for name in self.cameras}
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
                for key, camera in zip(CAMERA_ARRAYS.values(), self.cameras, strict=True):
                    shape = segment.stop - segment.start, *self.image_shapes[camera]
                    _write_images(demo, key, streams[camera], shape)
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


def _write_images(
    demo: h5py.Group, key: str, chunks: Iterator[bytes], shape: tuple[int, ...]
) -> None:
    images = demo.create_dataset(key, shape, np.uint8, chunks=(1, *shape[1:]), compression=_GZIP)
    for row, chunk in enumerate(islice(chunks, shape[0])):
        images.id.write_direct_chunk((row, 0, 0, 0), chunk)


def _gzip(image: Image) -> bytes:
    return zlib.compress(image.tobytes(), _GZIP)
